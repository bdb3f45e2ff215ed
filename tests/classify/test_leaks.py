"""The default estimate is the one that new cases bear out. Labels are coin flips unless noted."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter
from scipy.spatial import KDTree
from scipy.special import expit
from sklearn.datasets import load_iris

import classbook
from classbook.classify import seen
from classbook.classify.options import MODELS
from classbook.classify.recurring import RecurringRows
from classbook.classify.validation import copies, sampling, thinning
from classbook.classify.validation.coded import CodedColumn
from classbook.classify.validation.interpolation import interpolated_rows
from classbook.classify.validation.kinship import classes_of_kin, classes_without_kin
from classbook.classify.validation.off_grid import rows_off_the_grid
from classbook.classify.validation.subjects import subjects_of
from classbook.reading import cells
from classbook.reading.frames import columns_of
from classbook.search.folds import plan_folds
from classbook.search.plan import Plan

NEAR_HALF = 0.68  # Sixty coin flips give under this, 997 times in 1,000.


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def noise(rng, n, d=4):
    return pd.DataFrame(rng.normal(size=(n, d)).round(3)).add_prefix("x")


def coins(rng, n):
    return rng.choice(["no", "yes"], n)


def texts(rng, n, words=10):
    return [" ".join(f"w{k}" for k in row) for row in rng.integers(2000, size=(n, words))]


def dates(rng, n, days=700):
    return pd.Timestamp("2022") + pd.to_timedelta(rng.integers(days, size=n), "D")


def patients(rng, count=60, visits=5, first=1000):
    own = {
        "patient_id": first + np.arange(count),
        "age": rng.integers(20, 80, count),
        "height": rng.integers(150, 195, count),
        "label": coins(rng, count),
    }
    table = pd.DataFrame(own).loc[np.arange(count).repeat(visits)].reset_index(drop=True)
    return noise(rng, len(table), 2).join(table)


def rare(rng):
    return noise(rng, 165).assign(label=["no"] * 150 + ["yes"] * 15)


def interpolated(rng, table, count=135):
    X = table[table.label == "yes"].drop(columns="label")
    first = rng.integers(len(X), size=count)
    second = (first + rng.integers(1, len(X), count)) % len(X)
    ends = X.to_numpy()[[first, second]]
    between = ends[0] + rng.random((count, 1)) * (ends[1] - ends[0])
    return pd.concat([table, pd.DataFrame(between, columns=X.columns).assign(label="yes")])


def walks(rng):
    table = pd.DataFrame(rng.normal(size=(300, 4)).cumsum(axis=0)).add_prefix("price")
    return table.assign(day=pd.date_range("2023", periods=300), label=coins(rng, 60).repeat(5))


def found(results):
    return {finding["kind"]: finding["columns"] for finding in results["findings"]}


@pytest.mark.parametrize("kind", MODELS)
def test_a_new_patients_figure_leads_and_a_known_ones_follows(kind, rng):
    results = classbook.evaluate(patients(rng), model=kind)
    new, known = results["estimates"]
    assert results["accuracy"] == new["accuracy"] < NEAR_HALF
    assert known["accuracy"] > (0.8 if kind == "tree" else 0.9)
    assert (new["case"], known["case"]) == ("a new 'patient_id'", "a known 'patient_id'")
    assert found(results) == {"subject": ["patient_id"]}


def test_columns_that_repeat_together_are_a_subject_and_no_id(rng):
    results = classbook.evaluate(patients(rng).drop(columns="patient_id"), model="boost")
    assert results["accuracy"] < NEAR_HALF
    assert sorted(found(results)["subject"]) == ["age", "height"]
    assert "ID" not in results["findings"][0]["message"]


@pytest.mark.parametrize("flag", ["group", "time"])
def test_other_units_are_still_tested_after_a_flag(flag, rng):
    table = patients(rng, 100).assign(clinic_id=rng.integers(25, size=500), seen=dates(rng, 500))
    named = {"group": "clinic_id", "time": "seen"}[flag]
    results = classbook.evaluate(table, "label", "bayes", **{flag: named})
    assert results["accuracy"] < NEAR_HALF
    assert found(results) == {"subject": ["patient_id"]}


@pytest.mark.parametrize("kind", ["best", "boost", "bayes"])
def test_a_seen_postcode_is_predicted_and_an_unseen_one_gets_the_shares(kind, rng):
    labels = coins(rng, 60)

    def rows(codes):
        return noise(rng, len(codes), 2).assign(postcode=[f"AB{code}" for code in codes])

    codes = np.arange(60).repeat(5)
    classbook.fit(rows(codes).assign(label=labels[codes]), model=kind, output="m")
    model = classbook.load("m")
    assert np.mean(model.predict(rows(np.arange(60))) == labels) > 0.95
    unseen = classbook.predict(model, rows(np.arange(60, 160)), probabilities=True, strict=True)
    assert abs(unseen["p(yes)"] - np.mean(labels == "yes")).mean() < 0.1
    [one] = model.predict([{"x0": 0, "x1": 0, "postcode": "AB7"}])
    assert one == labels[7]


def test_an_update_makes_its_subjects_known(rng):
    model = classbook.fit(patients(rng).astype({"patient_id": "category"}), model="bayes")
    later = patients(rng, 30, first=5000)
    assert np.mean(model.predict(later) == later.label) < 0.75
    assert np.mean(model.update(later).predict(later) == later.label) > 0.9


def test_independent_gives_plain_folds(rng, cli):
    patients(rng).to_csv("t.csv", index=False)
    results = json.loads(
        cli("evaluate", "t.csv", "--model", "boost", "--independent", "--json").out
    )
    assert results["accuracy"] > 0.9
    assert "subject" not in found(results)
    assert (
        "no --group"
        in cli("fit", "t.csv", "-o", "m", "--independent", "--group", "age", status=1).err
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda table, rng: table.assign(x0=table.x0 + 0.001),
        lambda table, rng: table + rng.normal(0, 0.01, table.shape),
        lambda table, rng: table.assign(x2=rng.normal(size=len(table))),
    ],
    ids=["one cell a little", "every cell a little", "one cell wholly"],
)
@pytest.mark.parametrize("n", [150, 3500])
def test_near_copies_share_a_fold(change, n, rng, monkeypatch):
    monkeypatch.setattr(copies, "MAX_ROWS_COMPARED_IN_FULL", 2000)
    table = noise(rng, n, 8)
    twice = pd.concat([table, change(table, rng)]).assign(label=np.tile(coins(rng, n), 2))
    results = classbook.evaluate(twice, model="boost")
    assert results["accuracy"] < (0.62 if n == 150 else 0.54)
    assert "copies" in found(results)


def test_another_export_date_makes_no_new_case_and_a_copied_id_is_left_out(rng):
    table = noise(rng, 150).assign(label=np.sort(coins(rng, 150)))
    twice = pd.concat([table.assign(exported=day) for day in ("2024-01-05", "2024-02-07")])
    assert classbook.evaluate(twice, "label", "boost")["accuracy"] < 0.62
    results = classbook.evaluate(
        pd.concat([table.assign(order_id=range(150))] * 2), "label", "boost"
    )
    assert results["accuracy"] < NEAR_HALF
    assert results["left_out"] == {"order_id": "ID"}


@pytest.mark.parametrize(
    "dress",
    [
        lambda table, rng: table.assign(
            text=table.text + " ref " + rng.integers(10**5, size=450).astype(str)
        ),
        lambda table, rng: table.assign(sent=dates(rng, 450)),
        lambda table, rng: table.assign(
            text=np.repeat(["", "RE: ", "Antw: "], 150)
            + dates(rng, 450).astype(str)
            + " "
            + table.text
        ),
        lambda table, rng: table.assign(
            likes=rng.integers(500, size=450), text=table.text + " " + texts(rng, 450, 1)
        ),
    ],
    ids=["reference", "timestamp", "reply", "other columns"],
)
@pytest.mark.parametrize("kind", ["best", "bayes"])
def test_a_message_three_times_is_one_case(dress, kind, rng):
    table = pd.DataFrame({"text": texts(rng, 150) * 3, "label": np.tile(coins(rng, 150), 3)})
    assert classbook.evaluate(dress(table, rng), "label", kind)["accuracy"] < 0.62


def test_under_time_a_repeat_of_an_earlier_text_is_not_scored(rng):
    table = pd.DataFrame({"text": texts(rng, 400) * 3, "label": np.tile(coins(rng, 400), 3)})
    results = classbook.evaluate(table.assign(sent=dates(rng, 1200)), "label", "bayes", time="sent")
    assert results["accuracy"] < 0.62 and results["scored"] < 400


@pytest.mark.parametrize(
    "oversample",
    [
        interpolated,
        lambda rng, table: interpolated(rng, table).round(3).sample(frac=1, random_state=0),
        lambda rng, table: pd.concat([table, *[table[150:]] * 9]),
        lambda rng, table: pd.concat(
            [table, *(table[150:].assign(x1=table.x1 + rng.normal(0, 0.01)) for _ in range(9))]
        ),
    ],
    ids=["interpolated", "rounded and shuffled", "repeated", "jittered"],
)
@pytest.mark.parametrize("kind", ["boost", "bayes"])
def test_oversampling_counts_neither_in_a_score_nor_in_the_shares(oversample, kind, rng):
    table = oversample(rng, rare(rng))
    results = classbook.evaluate(table, model=kind)
    assert results["auc"] < 0.72 and abs(results["scored"] - 165) <= 3
    fresh = noise(rng, 500)
    assert classbook.fit(table, model=kind).predict_proba(fresh).yes.mean() == pytest.approx(
        0.09, abs=0.03
    )
    assert classbook.evaluate(table, model=kind, independent=True)["scored"] == 300


def smote(rng, table, count, copied=None):
    """Append rows between each "yes" and one of its five nearest, in the columns' own types.

    Each new row takes the further columns in `copied` from the first of its two ends.
    """
    own = table[table.label == "yes"].drop(columns="label")
    X = own.to_numpy(float)
    nearest = KDTree(X).query(X, 6)[1]
    first = rng.integers(len(X), size=count)
    second = nearest[first, rng.integers(1, 6, count)]
    between = pd.DataFrame(X[first] + rng.random((count, 1)) * (X[second] - X[first]))
    made = between.set_axis(own.columns, axis=1).astype(own.dtypes)
    if copied is not None:
        made = made.join(copied.loc[own.index[first]].reset_index(drop=True))
        table = table.join(copied)
    return pd.concat([table, made.assign(label="yes")], ignore_index=True)


@pytest.mark.parametrize(
    "saved",
    [
        lambda table: table,
        lambda table: table.sample(frac=1, random_state=0),
        lambda table: table.round(2),
        lambda table: table.assign(glucose=table.glucose // 1, bmi=table.bmi // 0.25),
    ],
    ids=["as made", "shuffled", "rounded", "whole numbers"],
)
def test_smote_is_undone_in_a_table_of_rounded_measurements(saved, rng):
    columns = {
        "age": rng.integers(18, 83, 1000),
        "pressure": rng.integers(90, 170, 1000),
        "glucose": rng.lognormal(4.6, 0.35, 1000).round(2),
        "bmi": rng.normal(29, 6, 1000).round(1),
        "smokes": rng.integers(2, size=1000),
    }
    table = smote(rng, pd.DataFrame(columns).assign(label=["no"] * 940 + ["yes"] * 60), 880)
    results = classbook.evaluate(saved(table), model="bayes")
    assert abs(results["scored"] - 1000) <= 15 and results["auc"] < 0.65


def test_a_class_with_list_prices_or_a_fixed_rate_is_not_oversampled(rng):
    is_yes = rng.random(2000) < 0.25
    amount = rng.uniform(1, 200, 2000).round(2)
    listed = np.where(is_yes, rng.integers(1, 40, 2000) * 5 - 0.01, amount)
    rate = np.where(is_yes, 0.2, rng.uniform(0, 0.2, 2000))
    rates = rng.choice([0.05, 0.1, 0.2], 2000)
    fever = np.where(is_yes, rng.normal(38.8, 0.9, 2000), rng.normal(36.8, 0.3, 2000)).round(1)
    for columns in (
        {"amount": listed, "country": rng.choice(list("abc"), 2000)},
        {"amount": amount, "tax": (amount * rate).round(2)},
        {"amount": amount, "tax": (amount * np.where(is_yes, rates, rate)).round(2)},
        {"temperature": fever, "sex": rng.choice(list("fm"), 2000)},
        {"temperature": fever},
    ):
        results = classbook.evaluate(pd.DataFrame(columns).assign(label=is_yes), model="bayes")
        assert results["scored"] == 2000 and "oversampling" not in found(results)


def test_a_dozen_near_copies_of_each_long_text_share_a_fold(rng):
    originals = texts(rng, 60, words=30)
    edited = [f"{text} {word}" for text in originals for word in texts(rng, 12, words=1)]
    table = pd.DataFrame({"text": edited, "label": coins(rng, 60).repeat(12)})
    assert classbook.evaluate(table, model="bayes")["accuracy"] < NEAR_HALF


@pytest.mark.parametrize("name, spell", [("mrn", int), ("who", "S{:02}".format)])
def test_a_dozen_subjects_with_many_rows_are_held_out(name, spell, rng):
    table = patients(rng, 12, 50)
    table.insert(0, name, table.pop("patient_id").map(spell))
    results = classbook.evaluate(table, model="bayes")
    assert found(results)["subject"] == [name] and results["interval"][0] < 0.5


@pytest.mark.parametrize("name", ["day", "ts", "day_num"])
def test_a_numbered_time_is_found_with_the_newest_first(name, rng):
    table = walks(rng).drop(columns="day").assign(**{name: np.arange(300) // 2 * 86400})
    results = classbook.evaluate(table[::-1], "label", "boost")
    assert results["time"] == name and results["accuracy"] < NEAR_HALF


def test_flags_that_only_share_a_word_are_no_siblings(rng):
    is_male = rng.integers(2, size=400)
    is_pregnant = (1 - is_male) * rng.integers(2, size=400)
    table = noise(rng, 400).assign(is_male=is_male, is_pregnant=is_pregnant)
    assert not classbook.evaluate(table, model="bayes")["left_out"]
    kind = rng.choice(["cat", "dog", "fox"], 400)
    dummies = {f"is_{each}": np.where(kind == each, "Y", "N") for each in ("cat", "dog", "fox")}
    results = classbook.evaluate(noise(rng, 400).assign(**dummies), model="bayes")
    assert list(results["left_out"]) == ["is_cat", "is_dog"]


@pytest.mark.parametrize("kind", ["boost", "bayes"])
def test_a_hidden_class_need_not_be_small(kind, rng):
    table = noise(rng, 6000, 2)
    table["label"] = rng.random(6000) < expit(0.35 * table.x0 - 0.55)
    assert [each.kind for each in classbook.fit(table, model=kind).findings] == ["rare_class"]


def test_an_update_refuses_to_keep_a_threshold_that_its_metric_disowns(rng):
    table = noise(rng, 2000)
    table["label"] = rng.random(2000) < expit(table.x0 - 3)
    assert classbook.fit(table, model="bayes", output="m").thresholds
    with pytest.raises(classbook.InputError, match="fit a new one for accuracy"):
        classbook.fit(table, output="m", update=True, metric="accuracy")


def test_a_test_file_that_is_not_wholly_new_is_named(rng):
    table = patients(rng).sample(frac=1, random_state=0)
    results = classbook.evaluate(table[:200], model="bayes", test=table[200:])
    assert results["findings"][-1]["columns"] == ["patient_id"]
    assert "do not hold for a new one" in results["findings"][-1]["message"]
    table = rare(rng)
    table = pd.concat([table, *[table[150:]] * 9]).sample(frac=1, random_state=0)
    results = classbook.evaluate(table[:200], model="bayes", test=table[200:])
    assert "Every test row of 'yes' repeats" in results["findings"][-1]["message"]


def test_a_few_repeats_do_not_cost_a_large_model_its_test_rows(rng, monkeypatch):
    monkeypatch.setattr(seen, "MAX_KEYS", 200)
    table = noise(rng, 5000).assign(label=coins(rng, 5000))
    results = classbook.evaluate(table[:4000], model="bayes", test=table[3950:])
    assert 1000 <= results["scored"] < 1050


def test_repeats_that_few_values_or_stock_phrases_explain_stay(rng):
    healthy = pd.DataFrame(rng.integers(2, size=(150, 3))).add_prefix("x").assign(label="no")
    ill = pd.DataFrame(rng.integers(9, size=(200, 3))).add_prefix("x").assign(label="yes")
    phrases = ["thanks a lot", "ok", "please reset my password for me", "see you then"] * 30
    messages = pd.DataFrame({"text": phrases + texts(rng, 200), "label": ["a"] * 120 + ["b"] * 200})
    for table in (pd.concat([healthy, ill]), messages):
        results = classbook.evaluate(table, model="bayes")
        assert "oversampling" not in found(results) and results["scored"] == len(table)


@pytest.mark.parametrize("shuffle", [False, True])
def test_random_walks_are_scored_forwards_in_time(shuffle, rng):
    table = walks(rng)
    model = classbook.fit(table.sample(frac=1, random_state=0) if shuffle else table, model="boost")
    assert model.estimates[0]["accuracy"] < NEAR_HALF < model.estimates[1]["accuracy"]
    assert model.estimates[0]["case"] == "a later 'day'"
    later = table.assign(day=table.day + pd.Timedelta(days=300))
    assert abs(model.predict_proba(later).yes - 0.5).mean() < 0.2


def test_sibling_dummies_are_left_out_with_or_without_their_names(rng):
    dummies = pd.get_dummies(pd.DataFrame({"species": rng.choice(["cat", "dog", "fox"], 300)}))
    table = noise(rng, 300).join(dummies)
    bare = table.rename(columns=lambda name: name.removeprefix("species_")).astype({"cat": int})
    for rows, names in (
        (table, ["species_cat", "species_dog"]),
        (table.drop(columns="species_cat"), ["species_dog"]),
        (bare, ["cat", "dog"]),
    ):
        results = classbook.evaluate(rows, model="bayes")
        assert found(results) == {"restated_label": names}
        assert list(results["left_out"]) == names and results["auc"] < 0.62


@pytest.mark.parametrize(
    "column",
    [
        lambda is_yes, rng: np.where(is_yes, rng.choice(["late", "price"], 300), ""),
        lambda is_yes, rng: np.where(is_yes & (rng.random(300) < 0.85), rng.random(300), np.nan),
        lambda is_yes, rng: pd.Series(dates(rng, 300)).where(is_yes),
        lambda is_yes, rng: np.where(is_yes, "closed", "open"),
        lambda is_yes, rng: np.where(is_yes, rng.random(300), 0),
        lambda is_yes, rng: np.where(is_yes, rng.choice(["late", "torn", "small"], 300), "kept"),
    ],
    ids=["reason", "amount", "date", "recoding", "0 for a blank", "words for a blank"],
)
def test_a_column_that_restates_the_label_is_left_out_unless_it_is_named_or_alone(column, rng):
    labels = coins(rng, 300)
    table = noise(rng, 300).assign(later=column(labels == "yes", rng), label=labels)
    results = classbook.evaluate(table, model="bayes")
    assert found(results) == {"restated_label": ["later"]} and results["accuracy"] < 0.6
    kind = results["findings"][0]["message"].rpartition("=")[2].strip("'.")
    assert classbook.evaluate(table, model="bayes", columns={"later": kind})["accuracy"] > 0.85
    assert classbook.evaluate(table[["later", "label"]], model="bayes")["accuracy"] > 0.85


def test_a_strong_column_stays_and_the_figure_without_it_is_given(rng):
    table = noise(rng, 300)
    results = classbook.evaluate(table.assign(label=table.x0 > 0), model="tree")
    assert found(results) == {"strong_column": ["x0"]} and not results["left_out"]
    assert results["accuracy"] > 0.95 and results["estimates"][1]["accuracy"] < 0.6


def test_a_measurement_that_decides_the_label_is_no_subject(rng):
    hour = rng.integers(24, size=400)
    for column in ({"hour": hour}, {"born": dates(rng, 400, 20_000)}):
        [values] = column.values()
        labels = coins(rng, 24)[hour] if "hour" in column else values < "2050"
        results = classbook.evaluate(
            noise(rng, 400, 2).assign(**column, label=labels), model="boost"
        )
        assert results["accuracy"] > 0.9 and not {"subject", "time"} & found(results).keys()


def test_honest_data_gets_the_figure_of_plain_folds(rng):
    shops = noise(rng, 3000).assign(
        sold=dates(rng, 3000), shop=rng.integers(300, size=3000).astype(str)
    )
    shops = shops.assign(shop="s" + shops.shop, label=rng.normal(shops.x0) > 0)
    for table in (load_iris(as_frame=True).frame, shops):
        results = classbook.evaluate(table, model="bayes")
        plain = classbook.evaluate(table, model="bayes", independent=True)
        assert results["findings"] == [] and not results["left_out"]
        assert results["accuracy"] == pytest.approx(plain["accuracy"], abs=0.015)


@pytest.mark.parametrize("kind", ["best", "bayes"])
def test_a_rare_class_that_can_be_ranked_is_predicted(kind, rng, cli):
    table = noise(rng, 800).assign(risk=rng.choice(["high", "low"], 800, p=[0.25, 0.75]))
    table["label"] = np.where(
        rng.random(800) < np.where(table.risk == "high", 0.22, 0.007), "fraud", "ok"
    )
    table.to_csv("t.csv", index=False)
    printed = cli("fit", "t.csv", "-o", "m", "--model", kind).out
    assert printed.index("precision") < printed.index("accuracy") < printed.index("Baseline")
    assert 0 < np.mean(classbook.load("m").predict(table) == "fraud") < 0.3
    assert cli("evaluate", "t.csv", "--model", kind).out.startswith("Precision")
    assert classbook.fit(table, model=kind, metric="accuracy").thresholds is None
    estimator = classbook.Classifier(kind).fit(table.drop(columns="label"), table.label)
    assert estimator.model_.thresholds is None


def test_a_class_that_is_never_predicted_is_named(rng):
    table = noise(rng, 400)
    labels = np.where(
        rng.random(400) < 0.04, "other", np.where(rng.random(400) < expit(2 * table.x0), "a", "b")
    )
    for kind in ("bayes", "tree", "boost"):
        [finding] = classbook.fit(table.assign(label=labels), model=kind).findings
        assert finding.kind == "never_predicted" and "'other'" in finding.message


def test_findings_stand_in_the_model_the_json_and_the_reports_first_page(rng, cli):
    from pypdf import PdfReader

    patients(rng).to_csv("t.csv", index=False)
    fitted = cli("fit", "t.csv", "-o", "m", "--model", "bayes")
    [finding] = json.loads(cli("explain", "m", "--json").out)["findings"]
    assert set(finding) == {"kind", "columns", "message"} and "--independent" in finding["message"]
    evaluated = cli("evaluate", "t.csv", "--model", "bayes", "--report", "r.pdf").out
    page = PdfReader("r.pdf").pages[0].extract_text()
    for shown in (fitted.out, fitted.err, cli("explain", "m").out, evaluated):
        assert finding["message"] in " ".join(shown.split())
    assert "flatters plain folds" in " ".join(page.split())


def test_the_unseen_test_rows_lead_and_the_others_are_counted(rng, cli):
    table = pd.DataFrame({"text": texts(rng, 200), "label": coins(rng, 200)})
    table[:150].to_csv("train.csv", index=False)
    table[100:].to_csv("test.csv", index=False)
    cli("fit", "train.csv", "-o", "m", "--model", "bernoulli")
    unseen = classbook.evaluate("m", test=table[150:])
    for trained in (["train.csv", "--model", "bernoulli"], ["m"]):
        printed = cli("evaluate", *trained, "--test", "test.csv", "--json")
        results = json.loads(printed.out)
        assert (results["overlap"], results["scored"]) == (50, 50)
        assert results["accuracy"] == unseen["accuracy"] < results["estimates"][1]["accuracy"]
        assert "warning: 50 of the 100 rows in test.csv" in printed.err
    assert classbook.evaluate("m", test="test.csv", independent=True)["scored"] == 100
    assert classbook.evaluate("m", test="train.csv")["scored"] == 150


def test_a_near_copy_in_the_test_file_is_known_again(rng):
    messages = pd.DataFrame(
        {"text": texts(rng, 200), "sent": dates(rng, 200), "label": coins(rng, 200)}
    )
    table = noise(rng, 200).assign(label=coins(rng, 200))
    for rows, changed in (
        (messages, messages.assign(text=messages.text.str.upper() + "!", sent=dates(rng, 200))),
        (messages, messages.assign(text="Re: " + messages.text)),
        (messages, messages.assign(text=messages.text + " ticket 4711")),
        (table, table.assign(x1=table.x1 + 0.001)),
    ):
        assert classbook.evaluate(rows[:150], "label", "bayes", test=changed[100:])["overlap"] == 50


def test_a_large_models_overlap_is_estimated(rng, monkeypatch):
    monkeypatch.setattr(seen, "MAX_KEYS", 1000)
    table = noise(rng, 4000).assign(label=coins(rng, 4000))
    with pytest.warns(UserWarning, match="About"):
        results = classbook.evaluate(table[:3000], model="tree", test=table[2000:])
    assert results["overlap"] == pytest.approx(1000, rel=0.15) and results["scored"] < 500


def test_short_texts_do_not_hide_the_near_copies_from_a_large_model(rng, monkeypatch):
    monkeypatch.setattr(seen, "MAX_KEYS", 1000)
    table = pd.DataFrame({"text": texts(rng, 5000, 20), "label": coins(rng, 5000)})
    edited = table[:600].assign(text=table.text + " thanks")
    short = pd.DataFrame({"text": texts(rng, 1400, 3), "label": coins(rng, 1400)})
    results = classbook.evaluate(table, model="bayes", test=pd.concat([edited, short]))
    assert results["overlap"] == pytest.approx(600, rel=0.25) and results["scored"] < 400


def test_rows_that_repeat_by_nature_are_no_overlap(rng, customers):
    products = np.array(texts(rng, 150, 6))
    orders = customers(1000).assign(product=rng.choice(products, 1000), sold=dates(rng, 1000))
    for columns in (["plan", "town"], ["fee", "age", "product"], ["product", "plan", "sold"]):
        rows = orders[[*columns, "left"]]
        assert classbook.evaluate(rows[:600], model="bayes", test=rows[600:])["overlap"] == 0


@pytest.fixture(params=["t.csv", "-"])
def streamed(monkeypatch, request):
    """Return a function that fits a table in batches of 500 rows, on a sample of as many."""
    monkeypatch.setattr(cells, "CHUNK_ROWS", 500)
    monkeypatch.setattr(cells, "BLOCK_CELLS", 1000)
    monkeypatch.setattr(sampling, "MAX_BYTES", 0)

    def fit(table):
        table.to_csv("t.csv", index=False)
        with Path("t.csv").open() as file:
            monkeypatch.setattr(sys, "stdin", file)
            return classbook.fit(request.param, model="bayes")

    return fit


def test_a_stream_is_validated_on_a_sample_and_knows_all_its_subjects(rng, streamed):
    table = patients(rng, 600)
    table["patient_id"] = "P" + table.patient_id.astype(str)
    model = streamed(table)
    assert model.estimates[0]["accuracy"] < NEAR_HALF
    assert model.typical.rows == 3000 and np.mean(model.predict(table) == table.label) > 0.95
    assert model.fallbacks[0].predictor.learner.class_counts.sum() == 3000


def test_a_streams_oversampling_is_undone_in_full(rng, streamed):
    table = noise(rng, 2000).assign(label=["no"] * 1900 + ["yes"] * 100)
    model = streamed(pd.concat([table, *[table[1900:]] * 18]).sample(frac=1, random_state=0))
    assert model.predictor.learner.class_counts.tolist() == [1900, 100]


def test_a_date_stays_though_the_head_of_a_stream_has_only_one(rng, streamed):
    day = np.arange(4).repeat(1500)
    table = noise(rng, 6000).assign(day=pd.Timestamp("2024") + pd.to_timedelta(day, "D"))
    assert "day" in streamed(table.assign(label=rng.random(6000) < 0.1 + day / 4)).schema.kinds


def test_a_leak_that_the_head_of_a_stream_does_not_show_is_left_out(rng, streamed):
    labels = np.sort(coins(rng, 3000))
    model = streamed(
        noise(rng, 3000).assign(reason=np.where(labels == "yes", "late", ""), label=labels)
    )
    assert model.schema.left_out == {"reason": "restates the label"}
    assert model.typical.rows == 3000


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.integers(12, 60), st.booleans())
def test_no_test_row_shares_any_group_with_a_training_row(seed, n_groups, is_timed):
    rng = np.random.default_rng(seed)
    first, second, times = rng.integers(n_groups, size=(3, 400))
    plan = Plan(groups=first, further_groups=(second,), times=times if is_timed else None)
    for train, test in plan_folds(rng.integers(2, size=400), np.arange(400), plan):
        assert not {*first[train]} & {*first[test]} and not {*second[train]} & {*second[test]}
        assert not is_timed or times[train].max() < times[test].min()


def test_a_column_may_have_the_name_that_a_model_file_gives_its_steps(rng):
    table = pd.DataFrame({"step": coins(rng, 60), "text": texts(rng, 60), "label": coins(rng, 60)})
    model = classbook.fit(table, model="boost", output="m")
    assert classbook.load("m").predict_proba(table).equals(model.predict_proba(table))


def strokes(rng, n_ill=60):
    columns = {
        "age": rng.integers(18, 83, 1000),
        "glucose": rng.lognormal(4.6, 0.35, 1000).round(2),
        "bmi": rng.normal(29, 6, 1000).round(1),
    }
    table = pd.DataFrame(columns | {f"flag{j}": rng.integers(2, size=1000) for j in range(6)})
    return table.assign(label=rng.permutation(["no"] * (1000 - n_ill) + ["yes"] * n_ill))


def with_noise(rng, table, size):
    """Fill up the rare class with its own rows, and add noise to every column, as ROSE does."""
    own = table[table.label == "yes"].drop(columns="label")
    made = own.sample(len(table) - 2 * len(own), replace=True, random_state=rng)
    made = made + rng.normal(0, size * own.std(), made.shape)
    return pd.concat([table, made.assign(label="yes")], ignore_index=True)


def as_measured(table):
    return table.round(dict.fromkeys(table, 0) | {"glucose": 2, "bmi": 1})


@pytest.mark.parametrize(
    "oversample",
    [
        lambda rng, table: with_noise(rng, table, 0.1),
        lambda rng, table: with_noise(rng, table, 0.8).sample(frac=1, random_state=0),
        lambda rng, table: as_measured(with_noise(rng, table, 0.2)),
        lambda rng, table: as_measured(smote(rng, table.drop(columns=["glucose", "bmi"]), 880)),
        lambda rng, table: with_noise(rng, table, 0).drop(columns=["age", "glucose", "bmi"]),
    ],
    ids=["a little noise", "much noise, shuffled", "noise, rounded", "one measurement", "flags"],
)
def test_rows_that_were_appended_or_have_new_decimals_are_known_as_made(oversample, rng):
    results = classbook.evaluate(oversample(rng, strokes(rng)), model="bayes")
    assert abs(results["scored"] - 1000) <= 3 and results["auc"] < 0.65


def test_texts_that_were_reworded_and_appended_are_known_as_made(rng):
    table = pd.DataFrame({"text": texts(rng, 400, 6), "label": ["no"] * 370 + ["yes"] * 30})
    words = [text.split() for text in table.text[370:]] * 11
    made = [" ".join([*rng.permutation(own)[:4], *texts(rng, 1, 2)]) for own in words]
    table = pd.concat([table.sample(frac=1, random_state=0), pd.DataFrame({"text": made})])
    results = classbook.evaluate(table.fillna("yes"), model="bayes")
    assert abs(results["scored"] - 400) <= 3 and results["auc"] < 0.7


def test_real_rows_that_fill_a_quota_at_the_end_of_a_file_stay(rng):
    table = noise(rng, 6000).assign(label=rng.choice(["no", "yes"], 6000, p=[0.9, 0.1]))
    results = classbook.evaluate(table.groupby("label").head(400), model="bayes")
    assert results["scored"] == 800 and not results["findings"]


def test_the_user_is_asked_where_no_row_shows_that_it_was_made(rng):
    table = pd.DataFrame(rng.integers(40, size=(1000, 8))).add_prefix("x")
    table = smote(rng, table.assign(label=["no"] * 920 + ["yes"] * 80), 840)
    table = table.sample(frac=1, random_state=0)
    with pytest.raises(classbook.InputError, match=r"oversampled and then shuffled.*--independent"):
        classbook.fit(table, "label", "bayes")
    assert classbook.evaluate(table, "label", "bayes", independent=True)["scored"] == 1840


def test_rounded_lines_show_in_a_class_that_is_no_round_share_of_another(rng):
    table = pd.DataFrame(rng.integers(30, size=(1000, 16))).add_prefix("x")
    table = smote(rng, table.assign(label=["no"] * 930 + ["yes"] * 70), 140)
    with pytest.raises(classbook.InputError, match=r"'yes' lie in far tighter clumps"):
        classbook.fit(table.sample(frac=0.75, random_state=0), "label", "bayes")


@pytest.mark.parametrize("seed", range(3))
def test_values_between_the_bands_of_a_scale_show_interpolation(seed):
    rng = np.random.default_rng(seed)
    columns = {
        "income": rng.choice([2500, 7500, 15000, 35000, 75000, 125000, 200000], 1000),
        "town": rng.choice([3750, 8750, 25000, 62500, 125000, 250000], 1000),
        "age": rng.integers(18, 70, 1000),
        "score": rng.integers(100, size=1000),
    }
    table = smote(rng, pd.DataFrame(columns).assign(label=["no"] * 930 + ["yes"] * 70), 350)
    table = table.sample(frac=0.75, random_state=0)
    results = classbook.evaluate(table, model="boost")
    assert abs(results["scored"] - sum(table.index < 1000)) <= 30
    assert results["intervals"]["auc"][0] < 0.5  # The label is noise.


def test_a_real_class_that_is_off_the_grid_of_another_stays(rng):
    """Honest orders have list prices, and frauds have any amount."""
    amounts = np.r_[rng.choice(np.arange(5, 200, 5), 500), rng.integers(5, 200, 500)]
    table = pd.DataFrame({"amount": amounts, "age": rng.integers(18, 80, 1000)})
    table["minutes"] = rng.integers(1440, size=1000)
    results = classbook.evaluate(table.assign(label=["no"] * 500 + ["yes"] * 500), model="bayes")
    assert results["scored"] == 1000


@pytest.mark.parametrize("most_items", [5, 30])
@pytest.mark.parametrize("n_prices", [40, 100_000])
def test_a_class_whose_total_is_price_times_quantity_is_not_oversampled(n_prices, most_items, rng):
    is_fraud = rng.random(1500) < 0.3
    price = rng.choice(rng.lognormal(3, 1, n_prices).round(2), 1500)
    quantity = rng.integers(1, most_items + 1, 1500)
    total = price * quantity * np.where(is_fraud, rng.uniform(0.3, 3, 1500), 1)
    columns = {"price": price, "quantity": quantity, "total": total.round(2), "label": is_fraud}
    assert classbook.evaluate(pd.DataFrame(columns), "label", "bayes")["scored"] == 1500


def test_repeats_of_a_few_patients_visits_fill_no_grid(rng):
    table = patients(rng, 100).assign(visit=np.tile(np.arange(5), 100))
    table["label"] = table.patient_id < 1010
    oversampled = pd.concat([table, *[table[table.label]] * 8]).sample(frac=1, random_state=0)
    assert classbook.evaluate(oversampled, "label", "bayes")["scored"] == 500


@pytest.mark.parametrize(("group", "n_scored"), [(None, 880), ("patient_id", 1200)])
def test_the_visits_of_the_ill_all_count_if_their_patients_are_the_groups(group, n_scored, rng):
    patient = np.r_[np.arange(800), np.arange(800, 880).repeat(5)]
    table = noise(rng, 880, 20).loc[patient].reset_index(drop=True) + noise(rng, 1200, 20) / 3
    table = table.assign(patient_id=patient, label=patient >= 800).sample(frac=1, random_state=0)
    results = classbook.evaluate(table, "label", "bayes", group=group)
    assert results["auc"] < 0.65 and results["scored"] == n_scored


def test_a_class_of_equal_size_that_is_crowded_by_nature_is_no_oversampling(rng):
    wide = noise(rng, 400, 5)
    on_a_line = pd.DataFrame(np.outer(rng.normal(size=400), [1, 2, 3, 4, 5]), columns=wide.columns)
    few_values = pd.DataFrame(rng.integers(2, size=(400, 5)), columns=wide.columns)
    for own in (on_a_line, few_values, noise(rng, 400, 5) / 100):
        table = pd.concat([wide.assign(label="no"), own.assign(label="yes")])
        assert classbook.evaluate(table, model="bayes")["scored"] == 800


@pytest.mark.parametrize("kind", ["best", "bayes"])
@pytest.mark.parametrize("ending", [lambda rng: "", lambda rng: f" code {rng.integers(10**6)}"])
def test_a_message_that_recurs_in_one_class_is_known_again(kind, ending, rng):
    campaigns = texts(rng, 25, 12)
    spam = [text + ending(rng) for text in rng.choice(campaigns, 200)]
    table = pd.DataFrame({"text": spam + texts(rng, 500), "label": ["spam"] * 200 + ["ham"] * 500})
    classbook.fit(table.sample(frac=1, random_state=0), model=kind, output="m")
    model = classbook.load("m")
    assert np.mean(model.predict([text + ending(rng) for text in campaigns]) == "spam") > 0.9
    assert model.predict_proba(texts(rng, 200)).spam.mean() < 0.08
    if kind == "bayes":
        again = spam[:1] * 50
        model.update(pd.DataFrame({"text": again, "label": "ham"}))
        assert model.predict(again)[0] == "ham"


@pytest.mark.parametrize("seed", range(4))
def test_a_contradicted_template_does_not_hide_a_row_that_recurs_whole(seed):
    [template] = texts(np.random.default_rng(seed), 1, 20)
    rows = pd.DataFrame({"text": [f"{template} {end}" for end in "aaaaabcd"]})
    kept = RecurringRows.learn(rows, {"text": "text"}, np.full(8, "spam"), np.ones(8, bool))
    kept.forget_contradicted(columns_of(rows[-1:]), np.array(["ham"]))
    p = kept.adjust(np.array([[0.5, 0.5]]), columns_of(rows[:1]), ["ham", "spam"])
    assert p[0, 1] == pytest.approx(5.5 / 6)


def recordings(rng, spread):
    """Each of 60 speakers has a voice of their own, which varies from one recording to the next."""
    voices = rng.normal(size=(60, 10)).repeat(6, axis=0)
    table = pd.DataFrame(voices + rng.normal(0, spread, voices.shape)).add_prefix("x")
    return table.assign(label=coins(rng, 60).repeat(6))


def test_subjects_whose_every_column_varies_a_little_share_a_fold(rng):
    results = classbook.evaluate(recordings(rng, 0.25), model="boost")
    assert results["accuracy"] < NEAR_HALF


def test_the_stem_of_an_id_is_a_subject_only_if_it_tells_something(rng):
    names = [f"phon_R01_S{row // 6:02}_{row % 6 + 1}" for row in range(360)]
    table = recordings(rng, 0.7).assign(name=names)
    model = classbook.fit(table, "label", "boost")
    assert model.estimates[0]["case"] == "a new 'name (stem)'"
    assert model.estimates[0]["accuracy"] < NEAR_HALF
    assert model.predict([table.iloc[0].to_dict()]) == table.label[0]
    with pytest.warns(UserWarning, match="'name' is left out, as it looks like an ID"):
        model = classbook.fit(table.assign(label=coins(rng, 360)), "label", "bayes")
    assert model.schema.left_out == {"name": "ID"}
    files = [f"{kind}_{number:03}.jpg" for kind in "abcdef" for number in range(60)]
    table = table.assign(name=files, label=[file[0] for file in files])
    assert classbook.fit(table, "label", "bayes").schema.left_out == {"name": "ID"}


def test_flags_and_unrounded_numbers_do_not_hide_the_decimals_of_made_rows(rng):
    table = strokes(rng).join(pd.DataFrame(rng.normal(size=(1000, 3))).add_prefix("ratio"))
    noisy = with_noise(rng, table, 0.3)
    flags = noisy.filter(like="flag").round().clip(0, 1)
    shuffled = noisy.assign(**flags).sample(frac=1, random_state=0)
    results = classbook.evaluate(shuffled, "label", "bayes")
    assert results["scored"] == 1000 and results["auc"] < 0.65


def test_a_series_with_no_date_is_scored_forwards(rng):
    table = walks(rng).drop(columns="day")
    model = classbook.fit(table, model="boost")
    assert model.estimates[0]["accuracy"] < NEAR_HALF < model.estimates[1]["accuracy"]
    assert model.estimates[0]["case"] == "a row after the file's last"
    assert classbook.evaluate(table, model="boost")["time"] == "the order of the rows"


@pytest.mark.parametrize("keys", [["x0"], ["label", "x0"], ["region", "x0"], ["region", "label"]])
def test_the_order_of_a_sorted_file_is_no_time(keys, rng):
    table = noise(rng, 600).assign(region=rng.choice(list("abcdefghij"), 600))
    table["label"] = np.sin(6 * table.x0) + rng.normal(0, 0.3, 600) > 0
    assert "time" not in found(classbook.evaluate(table.sort_values(keys), model="boost"))


@pytest.mark.parametrize(
    "oversample", [lambda rng, t: smote(rng, t, 840), lambda rng, t: with_noise(rng, t, 0.2)]
)
def test_made_rows_in_a_test_file_are_not_scored(oversample, rng):
    real = strokes(rng)
    table = oversample(rng, real).reset_index(drop=True)
    table = table.sample(frac=1, random_state=0)
    classbook.fit(table[400:], "label", "boost", output="m.model")
    results = classbook.evaluate("m.model", test=table[:400])
    assert abs(results["scored"] - sum(table.index[:400] < len(real))) <= 3
    assert "oversampled too" in results["findings"][-1]["message"]
    assert classbook.evaluate("m.model", test=table[:400], independent=True)["scored"] == 400
    assert classbook.evaluate("m.model", test=strokes(rng))["scored"] == 1000


def test_a_test_file_whose_made_rows_cannot_be_told_is_refused(rng):
    table = interpolated(rng, rare(rng)).round(3).sample(frac=1, random_state=0)
    with pytest.raises(classbook.InputError, match="split it before you oversample"):
        classbook.evaluate(table[40:], model="bayes", test=table[:40])


@pytest.mark.parametrize("part_rows", [thinning.PART_ROWS, 40])
def test_made_rows_that_show_no_line_are_thinned_out(rng, part_rows, monkeypatch):
    """Rounding hides some of the lines, and the split takes away the ends of others."""
    monkeypatch.setattr(thinning, "PART_ROWS", part_rows)
    real = pd.DataFrame(rng.integers(200, size=(1000, 8))).add_prefix("x")
    table = smote(rng, real.assign(label=["no"] * 950 + ["yes"] * 50), 400)
    table = table.sample(frac=0.75, random_state=0)
    results = classbook.evaluate(table, model="bayes")
    assert abs(results["scored"] - sum(table.index < len(real))) <= 30


def test_real_rows_of_another_class_outlast_the_undoing_of_oversampling(rng):
    table = as_measured(smote(rng, strokes(rng), 880)).sample(frac=0.75, random_state=0)
    assert classbook.evaluate(table, model="bayes")["scored"] >= sum(table.label == "no")


def test_many_columns_that_each_move_roughly_are_a_series(rng):
    steps = noise(rng, 400, 40).to_numpy()
    table = pd.DataFrame(lfilter([1], [1, -0.65], steps, axis=0)).add_prefix("x")
    table["label"] = np.repeat(coins(rng, 50), 8)
    model = classbook.fit(table, model="best")
    assert model.estimates[0]["accuracy"] < NEAR_HALF < model.estimates[1]["accuracy"]


def test_a_model_that_left_out_a_copied_id_can_predict():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(200, 3)).round(3), columns=list("abc"))
    table.insert(0, "customer_id", 1000 + rng.permutation(9000)[:200])
    table["label"] = np.where(table.a + rng.normal(size=200) > 1.3, "yes", "no")
    rare = table[table.label == "yes"]
    padded = pd.concat([table, rare.sample(200 - 2 * len(rare), replace=True, random_state=0)])
    with pytest.warns(UserWarning):
        model = classbook.fit(padded.sample(frac=1, random_state=0), model="bayes")
    assert "customer_id" not in model.schema.kinds
    assert np.mean(model.predict(rare) == "yes") > 0.9


@pytest.mark.parametrize("odd", ["", "guest"])
def test_one_odd_cell_does_not_hide_a_few_numbered_subjects(odd):
    rng = np.random.default_rng(0)
    who = np.arange(12).repeat(80)
    table = pd.DataFrame({"wearer": [f"S{k:02}" for k in who], "x": rng.normal(size=960)})
    table["label"] = np.where(who % 2, "a", "b")
    table.loc[5, "wearer"] = odd
    with pytest.warns(UserWarning):
        assert classbook.evaluate(table, model="bayes")["accuracy"] < NEAR_HALF


def test_a_column_that_is_often_blank_in_a_very_rare_class_stays():
    rng = np.random.default_rng(0)
    is_fraud = rng.random(8000) < 0.014
    score = rng.normal(650 - 120 * is_fraud, 50).round()
    score[rng.random(8000) < np.where(is_fraud, 0.3, 0.05)] = np.nan
    table = pd.DataFrame({"score": score, "x": rng.normal(size=8000), "fraud": is_fraud})
    assert "score" in classbook.fit(table, model="bayes", metric="auc").schema.kinds


def test_one_more_decimal_in_a_balanced_study_is_no_oversampling():
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1], 200)
    X = rng.normal(10, 2, (400, 4)) + y[:, None] / 2
    is_finer = (y == 1) & (rng.random(400) < 0.4)
    table = pd.DataFrame(np.where(is_finer[:, None], X.round(2), X.round(1))).assign(ill=y)
    assert classbook.evaluate(table.sample(frac=1, random_state=0), model="bayes")["scored"] == 400


@pytest.mark.filterwarnings("ignore")
def test_a_streamed_model_knows_a_numbered_subject_as_its_sample_does(monkeypatch):
    monkeypatch.setattr(sampling, "MAX_ROWS", 2000)
    rng = np.random.default_rng(0)
    stores = rng.integers(0, 300, 3000)
    labels = rng.choice(["a", "b"], 300)[stores]
    table = pd.DataFrame({"store_id": stores, "x": rng.normal(size=3000), "label": labels})
    table.to_csv("sales.csv", index=False)
    model = classbook.fit("sales.csv", model="bayes")
    assert np.mean(model.predict(table.assign(x=rng.normal(size=3000))) == labels) > 0.95


@pytest.mark.filterwarnings("ignore")
def test_one_subject_shows_no_difference_between_two_models(cli):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"site": "A", "x": rng.normal(size=600), "z": rng.normal(size=600)})
    table["label"] = np.where(table.x + rng.normal(size=600) > 0, "a", "b")
    classbook.fit(table[:200].drop(columns="site"), model="bayes", output="old.model")
    classbook.fit(table[200:400].drop(columns="site"), model="bayes", output="new.model")
    table[400:].to_csv("test.csv", index=False)
    command = "evaluate new.model --test test.csv --group site --against old.model --metric auc"
    assert "more than noise" not in cli(*command.split(), "--by", "site", "--report", "r.pdf").out
    Path("loss.csv").write_text("action,a,b\na,0,1\nb,3,0\n")
    assert (
        "too few rows or classes to compare cost" in cli(*command.split(), "--loss", "loss.csv").out
    )
    assert json.loads(cli(*command.split(), "--json").out)["difference"]["auc"]["interval"] is None


@pytest.mark.filterwarnings("ignore")
def test_rows_that_only_the_other_model_has_seen_are_set_apart_with_a_finding():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=600), "z": rng.normal(size=600)})
    table["label"] = np.where(table.x + rng.normal(size=600) > 0, "a", "b")
    new = classbook.fit(table[:200], model="bayes")
    old = classbook.fit(table[200:450], model="bayes")
    results = classbook.evaluate(new, test=table[400:], against=old)
    assert results["scored"] == 150
    [finding] = results["findings"]
    assert finding["message"].startswith("50 rows in") and "--against" in finding["message"]


def clinic_with_a_rare_illness(seed):
    rng = np.random.default_rng(seed)
    patients = pd.DataFrame({"patient_id": [f"P{n:04}" for n in range(200)]})
    patients = patients.assign(age=rng.integers(25, 85, 200), town=rng.choice(list("ABCDEF"), 200))
    patients = patients.assign(height=rng.normal(170, 9, 200).round(), kg=rng.normal(75, 12, 200))
    patients["ill"] = np.where(rng.random(200) < 0.15, "yes", "no")
    visits = patients.loc[patients.index.repeat(1 + rng.poisson(3, 200))].reset_index(drop=True)
    visits["kg"] = (visits.kg + rng.normal(size=len(visits))).round(1)
    visits.insert(1, "pulse", rng.integers(55, 100, len(visits)))
    return visits


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("n_copies", [0, 500])
def test_visits_that_are_near_copies_do_not_hide_their_patient(seed, n_copies):
    visits = clinic_with_a_rare_illness(seed)
    repeats = visits[visits.ill == "yes"].sample(n_copies, replace=True, random_state=0)
    table = pd.concat([visits, repeats]).sample(frac=1, random_state=0)
    results = classbook.evaluate(table, model="bayes")
    assert results["intervals"]["auc"][0] < 0.5
    assert results["scored"] == len(visits.drop_duplicates() if n_copies else visits)


@pytest.mark.filterwarnings("ignore")
def test_noisy_copies_that_keep_their_id_are_oversampling():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(900, 4)), columns=list("abcd"))
    table.insert(0, "customer_id", 1000 + rng.permutation(9000)[:900])
    table["label"] = np.where(rng.random(900) < 0.1, "yes", "no")
    made = table[table.label == "yes"].sample(700, replace=True, random_state=0)
    made[["a", "b"]] += rng.normal(0, 0.05, (700, 2))
    results = classbook.evaluate(
        pd.concat([table, made]).sample(frac=1, random_state=0), model="bayes"
    )
    assert results["baseline"] > 0.85 and results["intervals"]["auc"][0] < 0.55


@pytest.mark.filterwarnings("ignore")
def test_near_copies_are_not_left_to_a_subject_that_hardly_shares_its_label():
    rng = np.random.default_rng(0)
    shops = rng.integers(0, 700, 1500)
    table = pd.DataFrame(rng.normal(size=(1500, 8)).round(3)).assign(shop_id=shops)
    table["label"] = rng.random(1500) < 0.5
    nudged = table.copy()
    nudged[0] += 0.001
    results = classbook.evaluate(pd.concat([table, nudged]), model="bayes")
    assert [finding["kind"] for finding in results["findings"]] == ["copies"]


def test_the_interval_holds_for_one_part_of_an_oversampled_table(rng):
    """The part keeps a copy of nearly every rare row, but only 60% of the others."""
    table = pd.DataFrame(rng.normal(size=(6000, 4)).round(3)).add_prefix("x")
    table["label"] = np.where(rng.random(6000) < 0.1, "yes", "no")
    copies = table[table.label == "yes"].sample(4800, replace=True, random_state=0)
    part = pd.concat([table, copies]).sample(frac=0.6, random_state=0)
    results = classbook.evaluate(part, model="bayes")
    low, high = results["interval"]
    assert low < 0.9 < high and results["accuracy"] < 0.87


def test_near_copies_in_every_class_make_no_grid(rng):
    """Every value then recurs, so a class that lies in the other's sparse tail seems off it."""
    X = np.r_[rng.normal(0, 30, (400, 6)), rng.normal(60, 4, (300, 6))].round()
    table = pd.DataFrame(X).add_prefix("x").assign(label=["no"] * 400 + ["yes"] * 300)
    table = pd.concat([table, table.assign(x0=table.x0 + 0.001)])
    results = classbook.evaluate(table.sample(frac=1, random_state=0), model="bayes")
    assert "oversampling" not in [finding["kind"] for finding in results["findings"]]


def test_a_class_that_is_often_at_its_limits_has_no_grid(rng):
    """Noise saturates a sensor at -1, 0 and 1, while real signals lie near a few curves."""
    noise = np.where(
        rng.random((120, 8)) < 0.7, rng.integers(-1, 2, (120, 8)), rng.uniform(-1, 1, (120, 8))
    )
    signals = np.sin(rng.uniform(0, 3, (200, 1)) * np.arange(1, 9)) + rng.normal(0, 0.02, (200, 8))
    columns = coded(np.r_[noise, signals].round(4))
    assert not len(rows_off_the_grid(columns, np.repeat([0, 1], [120, 200])))


@pytest.mark.parametrize("seed", range(3))
def test_made_rows_that_show_no_line_are_known_by_the_answers_that_they_repeat(seed):
    """In a survey, a row's neighbours share its bands, so only its age and opinion are mixed."""
    rng = np.random.default_rng(seed)
    columns = {
        "town": rng.choice([3750, 8750, 25000, 125000, 250000], 1200, p=[0.1, 0.1, 0.1, 0.1, 0.6]),
        "income": rng.choice([2500, 7500, 15000, 35000, 75000], 1200),
        "age": rng.integers(18, 70, 1200),
        "opinion": rng.normal(size=1200),
    }
    table = pd.DataFrame(columns).assign(label=["no"] * 1100 + ["yes"] * 100)
    answers = pd.DataFrame(rng.choice(list("abc"), (1200, 3))).add_prefix("answer")
    table = smote(rng, table, 1000, copied=answers).round(4).sample(frac=0.75, random_state=0)
    try:
        [(_, share)] = classbook.fit(table, "label", "bayes").true_shares
    except classbook.InputError as refusal:  # Too few rows were off the grid to prove any made.
        assert "seems to have been oversampled" in str(refusal)
    else:
        assert 0.6 < share / (100 / 1200) < 1.6  # In the file it is six times too large.


def survey(rng, n):
    """Return independent answers: three small whole numbers, and three categories."""
    numbers = {f"score{most}": rng.integers(most, size=n) for most in (8, 12, 40)}
    return pd.DataFrame(numbers), pd.DataFrame(rng.choice(list("abc"), (n, 3))).add_prefix("answer")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("is_oversampled", [False, True])
def test_made_rows_in_coarse_columns_are_known_by_their_kinship(is_oversampled, seed):
    rng = np.random.default_rng(seed)
    numbers, answers = survey(rng, 1000 if is_oversampled else 1600)
    table = numbers.assign(label=np.where(numbers.index < 900, "no", "yes"))
    table = smote(rng, table, 600 * is_oversampled, copied=answers).sample(
        frac=0.75, random_state=0
    )
    cells = table.drop(columns="label").apply(lambda column: pd.factorize(column, sort=True)[0])
    y = (table.label == "yes").to_numpy(int)
    columns = coded(cells.to_numpy(float))
    assert classes_of_kin(columns, y) == ([1] if is_oversampled else [])
    assert classes_without_kin(columns, y, [1]) == ([] if is_oversampled else [1])


def test_a_real_class_that_seems_to_lie_on_lines_is_cleared_by_its_lack_of_kin(real):
    """In this sample, real salaries and a score out of ten line up by chance in one class."""
    table = pd.read_csv(real("mixed/remote.csv"))
    table = table[["Salary", "CareerSatisfaction", "Hobby", "label"]]
    table = table.groupby("label").sample(575, random_state=2)
    assert classbook.evaluate(table.sample(frac=1, random_state=0), model="bayes")["scored"] == 1150


def test_a_small_third_class_does_not_hide_the_kinship_of_a_large_one(rng):
    sizes = [6000, 600, 50]
    table = noise(rng, sum(sizes), 6).round(1).assign(label=np.repeat(["no", "yes", "odd"], sizes))
    table = smote(rng, table, 5400).round(1)
    y = pd.factorize(table.pop("label"))[0]
    assert classes_of_kin(coded(table.to_numpy()), y) == [1]


@pytest.mark.parametrize("n_columns", [5, 8])
def test_columns_that_one_class_ties_together_show_no_kin(n_columns, rng):
    shape = 600, n_columns
    size = rng.integers(0, 40, (600, 1))
    sums_to_one = rng.dirichlet(np.ones(n_columns), 600)
    factors = rng.uniform(1, 9, (600, n_columns - 1))
    with_product = np.c_[factors, factors[:, 0] * factors[:, 1]]
    in_four_groups = rng.normal(size=(4, n_columns))[size[:, 0] % 4] + rng.normal(0, 0.25, shape)
    for own in (size + (rng.random(shape) < 0.3), sums_to_one, with_product, in_four_groups):
        columns = coded(np.r_[own, rng.permuted(own, axis=0)])
        assert classes_of_kin(columns, np.repeat([0, 1], 600)) == []


def test_a_class_that_lies_in_the_long_tail_of_a_count_is_not_off_its_grid(rng):
    counts = np.r_[rng.lognormal(2, 1.2, 150).repeat(2), rng.lognormal(3.8, 1.2, 300)].round()
    along_a_curve = np.sin(rng.uniform(0, 3, (300, 1)) * np.arange(1, 5))
    others = np.r_[rng.uniform(-1, 1, (300, 4)), along_a_curve + rng.normal(0, 0.05, (300, 4))]
    assert not len(rows_off_the_grid(coded(np.c_[counts, others]), np.repeat([0, 1], 300)))


def test_visits_in_every_class_are_no_oversampling_of_the_smaller(rng):
    """A sample of the larger class has one visit of each patient, and so repeats far less."""
    patients = pd.DataFrame(rng.choice(list("abc"), (500, 8))).add_prefix("answer")
    patients["label"] = ["no"] * 440 + ["yes"] * 60
    visits = patients.loc[patients.index.repeat(4)].reset_index(drop=True)
    table = visits.join(noise(rng, 2000, 3)).sample(frac=1, random_state=0)
    assert classbook.evaluate(table, "label", "bayes")["scored"] == 2000


def coded(X):
    return [
        CodedColumn(f"x{j}", "number", False, *np.unique(values, return_inverse=True)[::-1])
        for j, values in enumerate(X.T)
    ]


def test_a_few_outermost_rows_do_not_explain_a_class_of_whole_numbers():
    """In two coarse columns, the lines between a handful of rows pass close to most others."""
    for seed in range(100, 120):
        rng = np.random.default_rng(seed)
        X = np.c_[rng.normal(35, 9, 480), rng.exponential(6, 480)].round()
        assert not len(interpolated_rows(coded(X), np.arange(480) % 2, np.arange(480)))


def test_a_part_of_a_class_that_lies_elsewhere_is_not_off_the_grid(rng):
    """One machine runs at fixed settings. The other does at times, and else has its own regime."""
    settings = np.r_[rng.choice(np.arange(0, 200, 10), 360), 1 + 2 * rng.integers(100, size=240)]
    regime = rng.normal(8, 1, (12, 4)).repeat(20, axis=0) + rng.normal(0, 0.02, (240, 4))
    X = np.c_[settings, np.r_[rng.normal(size=(360, 4)), regime]]
    assert not len(rows_off_the_grid(coded(X), np.repeat([0, 1], 300)))


def test_a_class_that_is_both_somewhat_crowded_and_often_repeated_stops_the_fit(rng):
    table = pd.DataFrame({"age": rng.integers(18, 70, 1200), "days": rng.integers(60, size=1200)})
    table["label"] = ["no"] * 1100 + ["yes"] * 100
    answers = pd.DataFrame(rng.choice(list("abc"), (1200, 3))).add_prefix("answer")
    table = smote(rng, table, 1000, copied=answers)
    with pytest.raises(classbook.InputError, match="seems to have been oversampled"):
        classbook.fit(table.sample(frac=0.75, random_state=0), "label", "bayes")


def test_a_surveys_whole_weights_are_no_counts(rng):
    table = pd.DataFrame(rng.integers(5, size=(300, 5))).add_prefix("answer")
    table = table.assign(weight=rng.integers(500, 1500, 300), label=coins(rng, 300))
    results = classbook.evaluate(table, model="tree", weight="weight")
    assert results["rows"] == 300 and results["accuracy"] < NEAR_HALF


@pytest.mark.parametrize(
    "calendar", [["year"], ["year", "month"], ["year", "month", "day"], ["year", "week"]]
)
def test_a_few_years_and_their_months_do_not_hide_a_series(calendar, rng):
    days = pd.date_range("2021", periods=900)
    table = pd.DataFrame(rng.normal(size=(900, 4)).cumsum(axis=0)).add_prefix("price")
    parts = {"year": days.year, "month": days.month, "day": days.day}
    parts["week"] = days.isocalendar().week.to_numpy(int)
    table = table.assign(**{part: parts[part] for part in calendar})
    results = classbook.evaluate(table.assign(label=coins(rng, 90).repeat(10)), model="boost")
    assert results["time"] == "the order of the rows" and results["accuracy"] < NEAR_HALF


@pytest.mark.parametrize("order", ["appended", "shuffled"])
def test_follow_up_visits_count_if_their_patients_are_the_groups(order, rng):
    first = noise(rng, 300, 5).assign(patient=np.arange(300), label=np.arange(300) % 5 == 0)
    later = pd.concat([first[first.label]] * 2)
    later.iloc[:, :5] += rng.normal(0, 0.1, (120, 5)).round(3)
    table = pd.concat([first, later])
    table = table.sample(frac=1, random_state=0) if order == "shuffled" else table
    assert classbook.evaluate(table, "label", "bayes", group="patient")["scored"] == 420


@pytest.mark.parametrize("columns", [[0, 2], [2, 3]])
def test_two_rounded_measurements_repeat_by_chance(columns):
    iris = load_iris(as_frame=True)
    results = classbook.evaluate(iris.data.iloc[:, columns], iris.target, "bayes")
    assert results["scored"] == 150


def test_a_flag_with_a_plain_name_is_no_dummy_of_the_label(rng):
    table = noise(rng, 300).assign(label=rng.choice(["bird", "cat", "fish"], 300))
    table.insert(0, "feathers", (table.label == "bird").astype(int))
    assert "restated_label" not in found(classbook.evaluate(table, model="bayes"))


@pytest.mark.parametrize(
    ("common", "others", "is_subject"),
    [("S01", "S{:02}", True), ("guest", "S{:02}", False), ("S00", "S{:02}", False)],
)
def test_a_subject_with_many_rows_is_held_out_whole(common, others, is_subject):
    names = np.array([common] * 40 + [others.format(2 + n // 6) for n in range(60)], object)
    codes, values = pd.factorize(names)
    subjects = subjects_of(CodedColumn("who", "category", False, codes, values))
    assert len(set(subjects[:40])) == (1 if is_subject else 40)


@pytest.mark.parametrize("n_copies", [1, 2])
def test_a_table_of_counts_may_have_nested_columns_and_several_years(n_copies, rng):
    city = rng.integers(12, size=3000)
    table = pd.DataFrame({"city": city, "region": city // 2, "plan": rng.integers(2, size=3000)})
    table["label"] = rng.random(3000) < 0.2 + city / 20
    counts = pd.concat([table.value_counts().reset_index()] * n_copies)
    assert classbook.evaluate(counts, "label", "bayes", weight="count")["rows"] == 3000 * n_copies


@pytest.mark.parametrize("is_seasonal", [True, False])
def test_a_season_is_no_leak_and_a_months_own_luck_is(is_seasonal, rng):
    month = np.sort(rng.integers(36, size=1500))
    table = noise(rng, 1500, 2).assign(year=2020 + month // 12, month=month % 12 + 1)
    effects = np.resize(rng.choice([-2, 2], 12 if is_seasonal else 36), 36)
    table["label"] = rng.random(1500) < expit(effects[month])
    assert ("time" in found(classbook.evaluate(table, model="boost"))) != is_seasonal


def test_a_groups_own_visits_are_no_series(rng):
    first = noise(rng, 200, 5).assign(patient=np.arange(200), label=np.arange(200) % 5 == 0)
    later = first[first.label].loc[lambda ill: ill.index.repeat(14)]
    later.iloc[:, :5] += rng.normal(0, 0.2, (len(later), 5)).round(3)
    results = classbook.evaluate(pd.concat([first, later]), "label", "boost", group="patient")
    assert "time" not in found(results)


@pytest.mark.parametrize("n_flags", [2, 3, 5])
@pytest.mark.parametrize("is_oversampled", [True, False])
def test_repeats_show_among_few_values_by_the_lack_of_rare_rows(n_flags, is_oversampled, rng):
    table = pd.DataFrame(rng.random((2000, n_flags)) < 0.3).add_prefix("flag")
    table["age"] = rng.integers(20, 80, 2000)
    table["label"] = rng.random(2000) < (0.06 if is_oversampled else 0.5)
    ill = table[table.label]
    if is_oversampled:
        table = pd.concat([table, ill.sample(2000 - 2 * len(ill), replace=True, random_state=0)])
    results = classbook.evaluate(table.sample(frac=1, random_state=0), "label", "boost")
    assert ("oversampling" in found(results)) == is_oversampled
    assert results["scored"] == pytest.approx(2000, abs=40) and results["auc"] < 0.62


def ages_and_flags(rng, n_flags, share_ill):
    table = pd.DataFrame(rng.random((2000, n_flags)) < 0.3).add_prefix("flag")
    table["age"] = rng.normal(50, 13, 2000).round()
    return table.assign(label=rng.random(2000) < share_ill * table.age / 50)


@pytest.mark.parametrize("n_flags", [0, 1])
def test_the_user_is_asked_where_repeats_show_only_as_uneven_counts(n_flags, rng):
    table = ages_and_flags(rng, n_flags, share_ill=0.06)
    ill = table[table.label]
    table = pd.concat([table, ill.sample(2000 - 2 * len(ill), replace=True, random_state=0)])
    with pytest.raises(classbook.InputError, match="oversampled and then shuffled"):
        classbook.fit(table.sample(frac=1, random_state=0), "label", "bayes")


@pytest.mark.parametrize("n_flags", [0, 1, 2])
@pytest.mark.parametrize("is_heaped", [False, True])
def test_real_classes_of_one_size_in_a_coarse_table_are_kept_whole(n_flags, is_heaped, rng):
    table = ages_and_flags(rng, n_flags, share_ill=0.5)
    if is_heaped:  # Half of the people give their age to the nearest five years.
        table["age"] = table.age.where(rng.random(2000) < 0.5, (table.age / 5).round() * 5)
    table = table.groupby("label").head(900)
    assert classbook.evaluate(table, "label", "bayes")["scored"] == 1800


def test_a_class_whose_few_values_go_together_is_not_taken_for_copies(rng):
    """Such a class repeats its rows far more often than it would with its columns shuffled."""
    size = rng.integers(0, 40, (300, 1))
    narrow = size + (rng.random((300, 4)) < 0.3)
    table = pd.DataFrame(np.r_[narrow, rng.integers(0, 41, (900, 4))]).add_prefix("x")
    table["label"] = ["yes"] * 300 + ["no"] * 900
    results = classbook.evaluate(table.sample(frac=1, random_state=0), "label", "bayes")
    assert "oversampling" not in found(results)


@pytest.mark.parametrize("is_cut_off", [False, True])
@pytest.mark.parametrize("is_oversampled", [False, True])
def test_mild_smote_shows_in_four_whole_numbers(is_oversampled, is_cut_off, rng):
    table = pd.DataFrame(rng.normal(200, 20, (1500, 4)).round()).add_prefix("x")
    table["label"] = np.where(rng.random(1500) < (0.3 if is_oversampled else 0.5), "yes", "no")
    if is_oversampled:
        table = smote(rng, table, 450)
        numbers = table.columns.drop("label")
        table[numbers] = table[numbers].apply(np.floor if is_cut_off else np.round)
    table = table.sample(frac=0.75, random_state=0)
    if is_oversampled:
        with pytest.raises(classbook.InputError, match="oversampled and then shuffled"):
            classbook.fit(table, "label", "bayes")
    else:
        assert classbook.evaluate(table, "label", "bayes")["scored"] == len(table)


def test_a_test_files_interval_counts_new_subjects_and_not_their_rows(rng):
    model = classbook.fit(patients(rng), model="bayes")
    test = patients(rng, 40, 8, first=5000)
    own, named = (classbook.evaluate(model, test=test, group=g) for g in (None, "patient_id"))
    assert own["interval"] == pytest.approx(named["interval"])


def test_a_class_with_as_many_single_rows_as_the_other_is_not_taken_for_copies(rng):
    """One class repeats by chance. The other has a few common shapes, and many odd ones."""
    shapes = rng.integers(16, size=(120, 6))
    common = shapes[np.minimum(rng.geometric(0.02, 490), 119)]
    rows = np.r_[rng.integers(3, size=(700, 6)), common, rng.integers(16, size=(210, 6))]
    table = pd.DataFrame(rows).add_prefix("x").assign(label=["a"] * 700 + ["b"] * 700)
    results = classbook.evaluate(table.sample(frac=1, random_state=0), "label", "bayes")
    assert results["scored"] == 1400


def test_the_user_is_asked_where_a_class_has_near_copies_of_only_a_few_of_its_rows(rng):
    """Houses of one estate are nearly alike, and so are the noisy copies of mild oversampling."""
    estates = noise(rng, 60, 6).loc[np.arange(60).repeat(4)].reset_index(drop=True)
    own = pd.concat([estates + noise(rng, 240, 6) / 100, noise(rng, 100, 6)]).round(3)
    table = pd.concat([noise(rng, 600, 6).assign(label="old"), own.assign(label="new")])
    table = table.sample(frac=1, random_state=0)
    with pytest.raises(classbook.InputError, match=r"'new' lie in far tighter clumps.*--group"):
        classbook.fit(table, "label", "bayes")
    assert classbook.evaluate(table, "label", "bayes", independent=True)["scored"] == 940
