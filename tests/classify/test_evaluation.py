import json
import tarfile

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.metrics import precision_score, recall_score

import classbook
from classbook.classify.learners import bernoulli as bayes
from classbook.classify.learners import tree
from classbook.classify.output.wording import describe_estimate
from classbook.datasets.newsgroups import ARCHIVE, FOLDERS
from classbook.search.estimates import wilson_interval


def test_the_figures_agree_with_the_confusion_matrix(people, cli):
    people.loc[:11, "label"] = "odd"
    people.to_csv("t.csv", index=False)
    results = json.loads(cli("evaluate", "t.csv", "--model", "bayes", "--json").out)
    truth, guess = np.divmod(np.repeat(np.arange(9), np.ravel(results["confusion"])), 3)
    assert results["interval"][0] < results["accuracy"] == np.mean(truth == guess) < 1
    assert results["baseline"] == 24 / 60
    for name, score in (("precision", precision_score), ("recall", recall_score)):
        expected = score(truth, guess, average=None).tolist()
        assert [row[name] for row in results["per_class"]] == expected
    printed = cli("evaluate", "t.csv", "--model", "bayes").out
    assert f"Accuracy {results['accuracy']:.1%}" in printed
    assert "odd taken for" in printed


@pytest.mark.parametrize("label", ["left", "plan"])
def test_a_test_files_scores_match_scikit_learn(label, customers, cli):
    train, test = customers(400), customers(300, seed=1)
    train.to_csv("train.csv", index=False)
    test.to_csv("test.csv", index=False)
    flags = "--label", label, "--model", "bayes"
    results = json.loads(cli("evaluate", "train.csv", "--test", "test.csv", "--json", *flags).out)
    cli("fit", "train.csv", "-o", "m", *flags)
    saved = json.loads(cli("evaluate", "m", "--test", "test.csv", "--json").out)
    assert saved | {"data": "train.csv"} == results

    model, truth = classbook.load("m"), test[label]
    p, guesses, two = model.predict_proba(test), model.predict(test), label == "left"
    average = {"pos_label": "yes"} if two else {"average": "macro"}
    expected = {
        "accuracy": metrics.accuracy_score(truth, guesses),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, guesses),
        "f1": metrics.f1_score(truth, guesses, **average),
        "auc": metrics.roc_auc_score(truth, p["yes"] if two else p, multi_class="ovr"),
        "log_loss": metrics.log_loss(truth, p),
    }
    assert {key: results[key] for key in expected} == pytest.approx(expected)
    for point in results["ranking"] if two else []:
        top = truth[p["yes"] >= point["threshold"]] == "yes"
        assert point["lift"] == pytest.approx(top.mean() / (truth == "yes").mean())
        assert point["recall"] == pytest.approx(top.sum() / (truth == "yes").sum())


def test_a_test_file_may_have_one_class_or_a_new_one(people, tmp_path, pdf_text):
    model, report = classbook.fit(people, model="tree"), tmp_path / "r.pdf"
    results = classbook.evaluate(model, test=people[people.label == "tall"], report=report)
    assert (results["accuracy"], results["auc"]) == (1, None)
    assert "tested on DataFrame" in pdf_text(report)
    people.loc[:5, "label"] = "giant"
    with pytest.warns(UserWarning, match="giant"):
        results = classbook.evaluate(model, test=people)
    assert results["accuracy"] == 0.9
    json.dumps(results, allow_nan=False)


def test_python_takes_rows_and_labels_apart(people):
    X, y = people.drop(columns="label"), people.label.to_numpy()
    results = classbook.evaluate(X[:40], y[:40], "tree", test=(X[40:], y[40:]))
    assert (results["accuracy"], results["scored"]) == (1, 20)


@pytest.mark.parametrize("flags", [(), ("--test", "t.csv")])
def test_the_errors_are_the_wrong_rows_surest_first(flags, people, cli):
    people.loc[[7, 20], "label"] = ["tall", "short"]
    people.loc[3, "label"] = None
    people.insert(0, "id", [f"{i:03}" for i in range(60)])
    people.rename(columns={"town": "row"}).to_csv("t.csv", index=False)
    cli("evaluate", "t.csv", "--model", "bayes", "--errors", "e.csv", *flags)
    errors = pd.read_csv("e.csv", dtype={"id": str})
    assert list(errors)[:5] == ["(row)", "true", "prediction", "probability", "id"]
    assert errors.probability.is_monotonic_decreasing
    assert (errors.true == errors.label).all() and (errors.true != errors.prediction).all()
    assert {"007", "020"} <= set(errors.id)
    assert (errors["(row)"] == errors.id.astype(int) + 2).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("m", "with --test"),
        ("m --test t.csv --model tree", "a bayes model, not tree"),
        ("m --test t.csv --recall 0.5", "fitting a new model"),
        ("m --test t.csv --time age", "takes the place of folds"),
        ("t.csv --against m", "give a --test FILE"),
        ("t.csv --positive giant", "one of the classes"),
        ("t.csv --precision 90", "such as 0.9"),
        ("t.csv --label town --recall 0.9", "need two classes"),
        ("t.csv --by nobody", "--by: t.csv has no column"),
        ("t.csv --weight town", "row 2"),
        ("t.csv --group town --time age", "not both"),
        ("t.csv --group nobody", "no column 'nobody'"),
        ("t.csv --label nobody --test gone.csv", "gone.csv: No such file"),
        ("t.csv --time-limit 0", "above 0"),
        ("t.csv --errors e.xls", ".xlsx"),
    ],
)
def test_flags_that_cannot_be_honoured_are_refused(arguments, message, people, cli):
    people.to_csv("t.csv", index=False)
    classbook.fit("t.csv", model="bayes", output="m")
    assert message in cli("evaluate", *arguments.split(), status=1).err


@pytest.mark.parametrize("name", ["best", "boost"])
@pytest.mark.parametrize("flags", [(), ("--group", "home")])
def test_fit_evaluate_and_the_leaderboard_give_one_interval(name, flags, customers, cli):
    customers(90).assign(home=np.arange(90) // 3).to_csv("t.csv", index=False)
    asked = "t.csv", "--label", "left", "--model", name, *flags
    results = json.loads(cli("evaluate", *asked, "--json").out)
    assert (
        describe_estimate(results["accuracy"], results["interval"])
        in cli("fit", *asked, "-o", "m").out
    )
    for row in results.get("leaderboard", []) if not flags else []:
        assert row["interval"] == pytest.approx(wilson_interval(row["accuracy"], 40))


def test_best_is_searched_with_the_groups_and_the_metric(people, tmp_path):
    homes = np.arange(60) // 3
    asked = {"group": "home", "metric": "f1", "time_limit": 500, "report": tmp_path / "r.pdf"}
    results = classbook.evaluate(people.assign(home=homes), "label", **asked)
    assert results["f1"] > 0.9 and results["relies_on"]["columns"][0]["name"] == "height"
    assert all("f1" in row for row in results["leaderboard"])
    # Here the label is a coin flip for each home, which its size would give away to plain folds.
    rng = np.random.default_rng(0)
    noise = pd.DataFrame({"size": rng.random(20)[homes] + rng.normal(0, 0.001, 60), "home": homes})
    noise["label"] = (rng.permutation(20) % 2)[homes]
    leaderboard = classbook.evaluate(noise, "label", group="home")["leaderboard"]
    assert max(row["accuracy"] for row in leaderboard) < 0.85


def test_with_a_time_column_the_future_is_not_learned():
    """The label flips with each of many spells, which a neighbour on either side gives away."""
    rng = np.random.default_rng(0)
    day = rng.permutation(600)
    table = pd.DataFrame({"day": day, "meter": day + rng.random(600), "label": day // 40 % 2})
    assert classbook.evaluate(table.drop(columns="day"), model="tree")["accuracy"] > 0.7
    results = classbook.evaluate(table, model="tree", time="day")
    assert results["accuracy"] < 0.65
    assert (results["rows"], results["scored"]) == (600, 500)
    # The depth is chosen by time too. A deep tree that learns each spell gains nothing there.
    by_time = classbook.fit(table, model="tree", time="day", columns={"meter": "number"})
    shuffled = classbook.fit(table.drop(columns="day"), model="tree", independent=True)
    assert len(classbook.explain(by_time)["rules"]) < len(classbook.explain(shuffled)["rules"])


@pytest.mark.parametrize("flag", ["time", "group"])
def test_two_periods_or_groups_are_enough(flag, people):
    table = pd.concat([people.assign(year=2023), people.assign(year=2024)])
    assert classbook.evaluate(table, "label", "tree", **{flag: "year"})["accuracy"] == 1


def test_the_report_keeps_labels_as_text_and_finds_the_telling_column(people, pdf_text, cli):
    odd = {"tall": "#panic()", "short": r"=1+1 $\x$ <b>"}
    people.assign(label=people.label.map(odd)).to_csv("t.csv", index=False)
    printed = cli("evaluate", "t.csv", "--model", "tree", "--report", "r.pdf", "--json").out
    results, text = json.loads(printed), pdf_text("r.pdf")
    assert results["relies_on"]["columns"][0]["name"] == "height"
    assert all(label in text for label in odd.values())
    assert all(words in text for words in ("height > ", "lift", "recall", "AUC"))


def test_the_report_names_a_texts_telling_words(tmp_path):
    texts = [f"{word} and w{i}" for i in range(15) for word in ("goal", "vote")]
    table = pd.DataFrame({"text": texts, "label": ["sport", "news"] * 15})
    found = classbook.evaluate(table, model="bayes", report=tmp_path / "r.pdf")["relies_on"]
    assert [entry["words"][0] for entry in found["words"]] == ["vote", "goal"]


@pytest.mark.parametrize("name", ["bernoulli", "tree"])
def test_selecting_noise_words_earns_nothing(name, monkeypatch):
    monkeypatch.setattr(bayes.Bernoulli, "MAX_FEATURES", 20)
    monkeypatch.setattr(tree, "MAX_FEATURES", 20)
    scores = []
    for rng in map(np.random.default_rng, range(4)):
        texts = [" ".join(f"w{j}" for j in rng.integers(1000, size=300)) for _ in range(40)]
        table = pd.DataFrame({"text": texts, "label": ["a", "b"] * 20})
        scores.append(classbook.evaluate(table, model=name)["accuracy"])
    assert np.mean(scores) == pytest.approx(0.5, abs=0.12)


def test_copies_of_a_row_stay_in_one_fold():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.random((50, 4))).assign(label=["a", "b"] * 25)
    assert classbook.evaluate(pd.concat([noise] * 4), model="boost")["accuracy"] < 0.7


def test_a_real_table_with_blanks_evaluates_above_92_percent(real):
    assert classbook.evaluate(real("tables/votes.csv"))["accuracy"] > 0.92


def test_the_science_newsgroups_as_folders(real, cli):
    with tarfile.open(real(ARCHIVE)) as archive:
        science = (member for member in archive if "/sci." in member.name)
        archive.extractall(members=science, filter="data")
    cli("fit", FOLDERS[0], "-o", "m", "--model", "bayes", "--encoding", "latin-1")
    cli("predict", "m", FOLDERS[1], "-o", "p.csv", "--encoding", "latin-1")
    table = pd.read_csv("p.csv")
    assert np.mean(table.prediction == table.file.str.split("/").str[0]) >= 0.9


def test_a_column_that_is_mostly_zero_still_has_ranges():
    rng = np.random.default_rng(0)
    gain = np.where(rng.random(1000) < 0.85, 0, rng.integers(100, 9000, 1000))
    table = pd.DataFrame({"gain": gain, "x": rng.normal(size=1000)})
    segments = classbook.evaluate(table.assign(y=table.x > 0), model="bayes", by="gain")["segments"]
    sizes = {segment["value"]: segment["rows"] for segment in segments}
    assert len(sizes) == 5 and sizes["0"] == np.sum(gain == 0)
