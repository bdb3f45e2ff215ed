"""The class that matters, and acting within a budget."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import classbook
from classbook.classify.model import positive_number
from classbook.resources import project_file


@pytest.fixture(scope="module")
def churn(customers):
    return classbook.fit(customers(1500), model="bayes")


def test_f1_is_of_the_class_that_was_rare_in_training(churn, customers, tmp_path):
    table = customers(1000, seed=1)
    test = pd.concat([table[table.left == "yes"][:60], table[table.left == "no"][:20]])
    churn.save(tmp_path / "m")
    for named, meant in ((None, "yes"), ("No ", "no")):
        results = classbook.evaluate(tmp_path / "m", test=test, positive=named)
        expected = metrics.f1_score(test.left, churn.predict(test), pos_label=meant)
        assert (results["positive"], results["f1"]) == (meant, pytest.approx(expected))


def test_a_named_class_is_stored_and_an_older_file_finds_its_own(customers, cli):
    customers(300).replace({"yes": "1", "no": "0"}).to_csv("t.csv", index=False)
    cli("fit", "t.csv", "-o", "m", "--model", "bayes", "--positive", "0.0")
    assert classbook.load("m").positive == "0"
    old = classbook.fit("t.csv", model="tree")
    old.positive = None
    with pytest.warns(UserWarning, match="names no --positive"):
        assert positive_number(old) == 1
    assert classbook.load(project_file("tests/fixtures/bayes-2.model")).target is None


@pytest.mark.parametrize("chunk_rows", [40, 50_000])
def test_the_top_rows_are_marked_in_order_with_reasons_to_act(
    chunk_rows, churn, customers, tmp_path, monkeypatch
):
    monkeypatch.setattr("classbook.reading.cells.CHUNK_ROWS", chunk_rows)
    table = customers(600, seed=2).drop(columns="left")
    table = table[churn.predict_proba(table)["yes"] < 0.5]
    table.to_csv(tmp_path / "t.csv", index=False)
    found = classbook.predict(
        churn, tmp_path / "t.csv", top=50, why=True, probabilities=True, keep="age"
    )
    marked = found[found.prediction == "yes"]
    assert found.age.astype(int).tolist() == table.age.tolist()
    assert set(marked.index) == set(found["p(yes)"].nlargest(50).index)
    assert marked.reason_1.str.fullmatch(r"(calls = [3-9]|plan = monthly) \(\+.*").all()


def test_a_threshold_cuts_one_class_among_several(customers):
    table = customers(400)
    model = classbook.fit(table, "plan", "bayes")
    found = classbook.predict(model, table, probabilities=True, threshold=0.32, positive="monthly")
    assert ((found.prediction == "monthly") == (found["p(monthly)"] >= 0.32)).all()
    rest = found[found.prediction != "monthly"]
    assert ((rest.prediction == "family") == (rest["p(family)"] >= rest["p(yearly)"])).all()
    with pytest.raises(classbook.InputError, match="--positive"):
        classbook.predict(model, table, top=3)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"top": 5, "threshold": 0.5}, "one of"),
        ({"top": -1}, "whole number"),
        ({"threshold": 30}, "from 0 to 1"),
        ({"top": 5, "reject_cost": 0.1}, "no --reject-cost"),
        ({"treshold": 0.5}, "Did you mean 'threshold'"),
        ({"encodng": "utf-8"}, "Did you mean 'encoding'"),
    ],
)
def test_a_mistaken_rule_is_refused(asked, message, churn, customers):
    with pytest.raises(classbook.InputError, match=message):
        classbook.predict(churn, customers(5), **asked)


@pytest.mark.parametrize("stored", [True, False])
def test_a_threshold_says_what_rejecting_saves(stored, customers, monkeypatch):
    model, risk = classbook.fit(customers(100), model="bayes"), np.array([0.1, 0.2, 0.5])
    model.thresholds = [0.8, 0.2] if stored else None
    monkeypatch.setattr(model, "score_rows", lambda _: np.c_[1 - risk, risk])
    found = classbook.predict(
        model, customers(3), reject_cost=0.25, threshold=None if stored else 0.2
    )
    assert found.prediction.tolist() == ["no", "reject", "yes"]


@pytest.mark.parametrize(
    ("flag", "score"), [("precision", metrics.precision_score), ("recall", metrics.recall_score)]
)
def test_a_stored_cut_meets_its_target_on_new_rows(flag, score, customers, cli):
    customers(12_000).to_csv("t.csv", index=False)
    printed = cli("fit", "t.csv", "-o", "m", "--model", "bayes", f"--{flag}", 0.8).out
    model, new = classbook.load("m"), customers(20_000, seed=1)
    assert f"For a {flag} of 80%, 'yes' is predicted above" in printed
    assert (
        f"{model.target['precision']:.1%} with a recall of {model.target['recall']:.1%}" in printed
    )
    other = cli("evaluate", "m", "--test", "t.csv", "--positive", "no").out
    assert f"For a {flag} of 80%, 'yes' is predicted above" in other
    assert score(new.left, model.predict(new), pos_label="yes") == pytest.approx(0.8, abs=0.07)


def test_a_precision_is_not_reached_by_luck(customers):
    for seed in range(12):
        table = customers(300, seed)
        table["left"] = np.random.default_rng(100 + seed).choice(["no", "yes"], 300)
        table["w"] = np.random.default_rng(seed).lognormal(0, 2 * (seed % 2), 300)
        with pytest.warns(UserWarning, match="cannot be reached"):
            assert (
                classbook.fit(table, "left", "bayes", weight="w", precision=0.9).thresholds is None
            )


def test_the_cost_stands_beside_the_best_constant_actions(churn, customers, cli, write):
    churn.save("m")
    (test := customers(800, seed=3)).to_csv("t.csv", index=False)
    write("loss.csv", "action,YES,No\nYes,0,1\nno,9,0\ncall first,0.5,0.5\n")
    results = json.loads(
        cli("evaluate", "m", "--test", "t.csv", "--loss", "loss.csv", "--json").out
    )
    actions = classbook.predict(churn, test, loss="loss.csv").prediction
    costs = {("yes", "no"): 1, ("no", "yes"): 9}
    paid = [
        0.5 if a == "call first" else costs.get((a, b), 0)
        for a, b in zip(actions, test.left, strict=True)
    ]
    classbook.fit(test[["age", "left"]], model="bayes", output="old")
    asked = {"test": "t.csv", "loss": "loss.csv"}
    found = classbook.evaluate("m", against="old", **asked)["difference"]["cost"]
    assert found["value"] == pytest.approx(
        results["cost"] - classbook.evaluate("old", **asked)["cost"]
    )
    assert results["cost"] == pytest.approx(np.mean(paid))
    assert (results["constant_cost"], results["constant_action"]) == (0.5, "call first")
    assert (
        "0.5 for always call first"
        in cli("evaluate", "m", "--test", "t.csv", "--loss", "loss.csv").out
    )
