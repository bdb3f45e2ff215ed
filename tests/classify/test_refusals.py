"""A prediction is right or is refused."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import classbook
from classbook import InputError


def clients(n, seed):
    rng = np.random.default_rng(seed)
    region = rng.integers(4, size=n)
    table = pd.DataFrame(
        {
            "age": rng.integers(18, 85, n),
            "income": rng.lognormal(10, 0.6, n).round(2),
            "shoe": rng.integers(35, 50, n),
            "town": np.array(["Graz", "Linz", "Wels", "Wien"])[region],
        }
    )
    odds = (table.age - 50) / 12 + 2 * (np.log(table.income) - 10) + region / 2
    return table.assign(label=np.where(rng.random(n) < expit(odds), "yes", "no"))


@pytest.fixture(scope="module")
def model():
    return classbook.fit(clients(1500, 0), model="bayes")


@pytest.fixture
def new(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return clients(60, 1)


def kinds(table):
    return [(finding["kind"], *finding["columns"]) for finding in table.attrs["findings"]]


@pytest.mark.parametrize("name", ["age", "income"])
@pytest.mark.parametrize(
    "change",
    [
        lambda cells: cells * 12,
        lambda cells: cells * 1000,
        lambda cells: cells / 100,
        lambda cells: cells.mask(cells.index % 3 == 0, -999),
        lambda cells: cells.mask(cells.index % 5 == 0, -1),
        lambda cells: 0,
        lambda cells: cells.median(),
        lambda cells: np.nan,
    ],
    ids=["x12", "x1000", "/100", "-999", "-1", "zero", "constant", "blank"],
)
def test_a_gross_change_is_refused_unless_one_insists(name, change, model, new):
    new[name] = change(new[name])
    with pytest.raises(InputError, match=f"(?s)--anyway.*'{name}'"):
        classbook.predict(model, new, output="p.csv")
    assert not Path("p.csv").exists()
    with pytest.warns(UserWarning, match=name):
        assert kinds(classbook.predict(model, new, anyway=True)) == [("gross_change", name)]
    with pytest.warns(UserWarning, match=name):
        assert len(model.predict(new)) == 60
    assert len(classbook.predict(model, new[:19])) == 19


def test_other_units_show_in_a_column_of_both_signs():
    table, new = (
        each.assign(age=(each.age - 50.3) / 10) for each in (clients(600, 0), clients(40, 1))
    )
    signed = classbook.fit(table, model="bayes")
    for factor in (100, 0.01):
        with pytest.raises(InputError, match="'age' seems to be in other units"):
            classbook.predict(signed, new.assign(age=new.age * factor))


def test_what_is_merely_different_is_predicted(model, new):
    many = clients(3000, 2)
    for rows in (
        new,
        many[many.town == "Graz"],
        many[many.age > 78],
        many[many.income > 60_000],
        many[(many.town == "Wien") & (many.age < 60)].assign(age=40),
        new.assign(income=new.income.mask(new.index == 7, 9e6)),
        new.assign(income=new.income * 1.2),
        new.assign(town="Enns"),
        new.assign(shoe=0),
    ):
        assert classbook.predict(model, rows).prediction.notna().sum() == len(rows)


@pytest.mark.parametrize(
    "before, after, is_gross",
    [
        (np.arange(5, 30, 5), [5, 10, 15, 20, 25, 35], False),
        (np.arange(1, 7), [9], False),
        (np.arange(2015, 2024), [2027], False),
        (np.arange(3, 33), np.arange(-3, 4), False),
        (np.arange(1, 200), np.arange(200, 260), False),
        (np.arange(50, 110), np.arange(50, 110) * 2.2, True),
        ([0, 1], [0, 1, -999], True),
        (np.arange(18, 40), [0, 20, 25, 30], True),
        (np.arange(-2000, 2000, 7), [-999, -1500, 300, 1200], True),
    ],
    ids=["new plan", "month", "cohort", "winter", "days", "pounds", "flag", "zero", "balance"],
)
def test_values_that_move_on_are_told_from_codes_and_units(before, after, is_gross):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.choice(before, 1000), "z": rng.normal(size=1000)})
    fitted = classbook.fit(table, rng.normal(table.x, table.x.std()) > table.x.mean(), "bayes")
    answers = classbook.predict(fitted, table[:60].assign(x=np.resize(after, 60)), anyway=True)
    assert (("gross_change", "x") in kinds(answers)) == is_gross


def test_another_currency_is_refused_unless_training_had_it(new):
    def priced(table, signs):
        return table.assign(income=np.resize(signs, len(table)) + table.income.astype(str))

    dollars = classbook.fit(priced(clients(600, 0), ["$"]), model="bayes")
    with pytest.raises(InputError, match="has € among its"):
        classbook.predict(dollars, priced(new, ["€"]))
    mixed = classbook.fit(priced(clients(600, 0), ["$", "$", "€"]), model="bayes")
    assert kinds(classbook.predict(mixed, priced(new, ["$", "€"]))) == [("drift", "income")]


def test_the_commands_refuse_and_keep_what_was_there(model, new, cli):
    model.save("m")
    before = Path("m").read_bytes()
    new.assign(age=new.age * 12).to_csv("new.csv", index=False)
    with pytest.raises(InputError, match="model is as it was"):
        classbook.fit("new.csv", output="m", update=True)
    assert Path("m").read_bytes() == before
    assert "other units" in cli("predict", "m", "new.csv", "--anyway").err
    assert "other units" in cli("evaluate", "m", "--test", "new.csv").err
    with pytest.raises(InputError, match="one of --strict and --anyway"):
        classbook.predict("m", "new.csv", strict=True, anyway=True)


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet", "jsonl"])
def test_a_files_row_that_is_not_data_gets_a_blank_prediction(ending, model, new):
    lines = new.drop(columns="label")[:30].to_csv(index=False).splitlines()
    lines = [*lines[:11], lines[0], ",,,", *lines[11:], "Total,800000,,"]
    Path("new.csv").write_text("\n".join(lines))
    table = classbook.predict(model, "new.csv", True, why=True, top=5, output=f"p.{ending}")
    assert np.flatnonzero(table.isna().all(axis=1)).tolist() == [10, 11, 32]
    assert table.prediction.value_counts().to_dict() == {"yes": 25, "no": 5}
    assert np.flatnonzero(pd.isna(model.predict(Path("new.csv")))).tolist() == [10, 11, 32]
    assert model.predict_proba(Path("new.csv")).yes.isna().sum() == 3


def test_whole_labels_stay_whole_beside_a_blank(new):
    table = clients(300, 0)
    numbered = classbook.fit(table.assign(label=1 * (table.label == "yes")), model="bayes")
    Path("new.csv").write_text("age,income,shoe,town\n80,90000,40,Wien\n,,,\n20,6000,40,Graz\n")
    classbook.predict(numbered, "new.csv", output="p.dat")
    assert Path("p.dat").read_text().strip() == "1, , 0"


def test_a_string_is_data_and_never_a_file(model, new):
    new.to_csv("new.csv", index=False)
    with pytest.raises(InputError, match=r"pathlib\.Path"):
        model.predict_proba("new.csv")
    texts = ["where is my parcel", "my parcel is late", "send the invoice", "the invoice is wrong"]
    reader = classbook.fit(texts, ["post", "post", "bill", "bill"], "bayes")
    assert reader.predict("where is my parcel").tolist() == ["post"]
    assert len(reader.predict_proba("new.csv")) == len(reader.predict_proba(".")) == 1


def test_a_row_of_nothing_but_blanks_is_a_finding(model):
    blank = dict.fromkeys(["age", "income", "shoe", "town"])
    assert ("all_blank",) in kinds(model.predict_proba([blank]))
    assert ("all_blank",) in kinds(model.predict_proba([{n.upper(): "" for n in blank}]))
    assert ("all_blank",) not in kinds(model.predict_proba([blank | {"age": 40}]))


def test_the_estimator_takes_an_arrays_columns_by_position():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=[2, 0, 1])
    estimator = classbook.Classifier("tree").fit(X, X[2] > 0)
    assert (estimator.predict(X.to_numpy()) == (X[2] > 0)).mean() > 0.98


def test_the_estimator_keeps_every_spelling_of_a_label():
    y = np.resize(["a", "A", "NA"], 60)
    X = np.resize([0.0, 5.0, 10.0], 60)[:, None] + np.linspace(0, 1, 60)[:, None]
    assert classbook.Classifier("tree").fit(X, y).predict(X).tolist() == y.tolist()


@pytest.mark.parametrize("kind", ["bayes", "best"])
def test_texts_that_differ_only_in_an_emoji_are_told_apart(kind):
    things = ["the food", "my order", "this place", "the staff"]
    texts = [f"{thing} {emoji}" for thing in things for emoji in "😍😡"]
    reader = classbook.fit(texts, ["good", "bad"] * 4, kind)
    assert reader.predict([*texts, "a hotel 😍", "a hotel 😡"]).tolist() == ["good", "bad"] * 5


def test_a_floor_area_in_other_units_is_refused_and_a_new_years_month_is_not():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"area": rng.uniform(30, 200, 600).round(1)})
    table["month"] = rng.integers(202301, 202313, 600)
    is_dear = (table.area > 115) ^ (table.month > 202306)
    model = classbook.fit(table, is_dear, model="tree", independent=True)
    with pytest.raises(classbook.InputError, match="other units"):
        classbook.predict(model, table.assign(area=table.area * 10.76))
    with pytest.warns(UserWarning):
        assert len(classbook.predict(model, table.assign(month=202401))) == 600


def test_the_refusal_names_the_column_that_matters_among_many_that_changed():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 15))).add_prefix("c")
    model = classbook.fit(table, table.c13 > 0, model="tree")
    with pytest.raises(classbook.InputError) as refusal:
        classbook.predict(model, table.assign(**{f"c{j}": np.nan for j in range(14)}))
    assert "'c13'" in str(refusal.value) and "'c0'" not in str(refusal.value)


@pytest.mark.parametrize(("name", "n_values", "value"), [("weekday", 7, 0), ("hour", 24, 9)])
def test_a_batch_of_one_weekday_or_one_hour_is_predicted(name, n_values, value):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({name: rng.integers(n_values, size=600), "z": rng.normal(size=600)})
    model = classbook.fit(table, table[name] > n_values / 2, "bayes", independent=True)
    with pytest.warns(UserWarning):
        assert len(classbook.predict(model, table.assign(**{name: value}))) == 600
