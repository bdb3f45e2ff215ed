"""How sure a score is, whether a model is better, and where it is worst."""

import json
import runpy

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import classbook
from classbook.classify.metrics.intervals import Scored
from classbook.classify.metrics.measures import KEYS, measure
from classbook.resources import project_file
from classbook.search.estimates import HeldOut

SIMULATION = runpy.run_path(str(project_file("benchmarks/intervals.py")))


@given(st.integers(0, 10_000), st.integers(2, 4))
def test_weighted_metrics_match_scikit_learn_and_influences_are_their_slopes(seed, K):
    rng = np.random.default_rng(seed)
    y, w = np.r_[np.arange(K), rng.integers(K, size=25)], rng.uniform(0.2, 3, 25 + K)
    p = rng.integers(1, 5, (len(y), K)) * 1.0  # with ties
    p, guesses = p / p.sum(axis=1, keepdims=True), p.argmax(axis=1)
    positive, kind = (1, "binary") if K == 2 else (None, "macro")
    areas = [metrics.roc_auc_score(y == k, p[:, k], sample_weight=w) for k in range(K)]
    expected = {
        "accuracy": metrics.accuracy_score(y, guesses, sample_weight=w),
        "balanced": metrics.balanced_accuracy_score(y, guesses, sample_weight=w),
        "f1": metrics.f1_score(y, guesses, average=kind, sample_weight=w),
        "auc": np.mean(areas[K == 2 :]),
        "log_loss": metrics.log_loss(y, p, sample_weight=w),
    }
    step = 1e-6 * rng.normal(size=len(y))
    for metric, peer in expected.items():
        value, influence = measure(metric, y, p, guesses, w, positive)
        moved = measure(metric, y, p, guesses, w * (1 + step), positive)[0]
        assert value == pytest.approx(peer)
        assert moved - value == pytest.approx(influence @ step, abs=1e-10)


@pytest.mark.parametrize("setting", SIMULATION["SETTINGS"])
def test_intervals_cover_the_truth(setting):
    shares = SIMULATION["coverage"](setting, runs=200)
    assert min(shares.values()) >= 0.88 and np.mean(list(shares.values())) < 0.995, shares


def test_a_test_files_subjects_widen_every_interval(customers):
    model, test = classbook.fit(customers(400), model="bayes"), customers(1000, seed=1)
    test = pd.concat([test.assign(who=np.arange(1000))] * 9, ignore_index=True)
    plain, grouped = (classbook.evaluate(model, test=test, group=g) for g in (None, "who"))
    assert grouped["interval"] == grouped["intervals"]["accuracy"]
    for key in KEYS.values():
        assert 2.5 < np.ptp(grouped["intervals"][key]) / np.ptp(plain["intervals"][key]) < 3.5


def test_two_models_are_compared_on_the_same_rows(customers, cli):
    train = customers(800).replace({"yes": "1", "no": "0"})
    train.to_csv("train.csv", index=False)
    customers(1500, seed=1).replace({"yes": "1", "no": "0"}).to_csv("t.csv", index=False)
    classbook.fit("train.csv", model="bayes", output="new")
    classbook.fit(train[["age", "plan"]], train.left.astype(int), "bayes", output="old")

    def compared(model, other, *flags):
        return cli("evaluate", model, "--test", "t.csv", "--against", other, *flags).out

    same = json.loads(compared("new", "new", "--json"))["difference"]
    assert same == {key: {"value": 0, "interval": [0, 0]} for key in KEYS.values()}
    new, old = json.loads(compared("new", "old", "--json")), classbook.evaluate("old", test="t.csv")
    for key, found in new["difference"].items():
        assert found["value"] == pytest.approx(new[key] - old[key])
    assert "is within noise" in compared("new", "new")
    assert "it is better: the difference in log loss, -" in compared(
        "new", "old", "--metric", "log_loss"
    )
    assert "it is worse" in compared("old", "new", "--metric", "auc")


def test_segments_come_worst_first_and_small_ones_are_marked(customers, cli, pdf_text):
    model, test = classbook.fit(customers(800), model="bayes", output="m"), customers(900, seed=1)
    test["desk"] = np.r_[["#x"] * 300, ["b"] * 590, [""] * 10]
    test.loc[:299, "left"] = np.random.default_rng(0).choice(["no", "yes"], 300)
    test.to_csv("t.csv", index=False)
    asked = "evaluate", "m", "--test", "t.csv", "--by"
    found = json.loads(cli(*asked, "desk", "--json", "--report", "r.pdf").out)["segments"]
    assert (found[0]["value"], found[0]["rows"]) == ("#x", 300)
    assert found[0]["accuracy"] == np.mean(model.predict(test[:300]) == test.left[:300])
    assert [each["value"] for each in found if each["too_small"]] == ["(blank)"]
    assert "too small to judge" in pdf_text("r.pdf") and "too small" in cli(*asked, "desk").out
    ranges = classbook.evaluate("t.csv", "left", "bayes", by="age")["segments"]
    assert len(ranges) == 5 and min(each["value"] for each in ranges).startswith("18 to ")


def test_the_first_line_says_when_nothing_was_learned(customers, cli):
    table = customers(400)
    table.to_csv("real.csv", index=False)
    table.assign(left=np.random.default_rng(7).choice(["a", "b"], 400)).to_csv(
        "coin.csv", index=False
    )
    for name in ("real.csv", "coin.csv"):
        first = cli("evaluate", name, "--model", "bayes").out.splitlines()[0]
        assert ("no better than the class shares" in first) == (name == "coin.csv")


@pytest.mark.parametrize("name", ["boost", "bayes"])
def test_a_seed_repeats_a_run_and_another_has_other_folds(name, customers):
    losses = [classbook.evaluate(customers(150), model=name, seed=s)["log_loss"] for s in (1, 1, 2)]
    assert losses[0] == losses[1] != losses[2]


def test_the_summary_the_leaderboard_and_the_report_follow_the_metric(customers, cli, pdf_text):
    customers(90).to_csv("t.csv", index=False)
    asked = "evaluate", "t.csv", "--metric", "auc"
    results = json.loads(cli(*asked, "--json", "--report", "r.pdf").out)
    areas = [row["auc"] for row in results["leaderboard"]]
    assert areas == sorted(areas, reverse=True) and areas[0] > 0.7
    assert f"predicting left AUC {results['auc']:.3f} (95% interval" in pdf_text("r.pdf")
    assert "out-of-fold AUC" in pdf_text("r.pdf") and cli(*asked).out.startswith("AUC ")
    assert [each["rows"] for each in results["positive_calibration"]] == [9] * 10


@pytest.mark.parametrize("metric", ["accuracy", "f1", "log_loss"])
def test_an_interval_allows_for_a_share_that_is_only_estimated(metric):
    """A class has half as many rows again as it should. Weights give its true score."""
    rng = np.random.default_rng(0)
    y = (rng.random(20_000) < 0.15).astype(int)
    chance = 1 / (1 + np.exp(1 - y - rng.normal(size=len(y))))
    p = np.column_stack([1 - chance, chance])
    rows = np.arange(len(y))
    guesses = p.argmax(axis=1)
    truth = measure(metric, y, p, guesses, np.where(y, 2 / 3, 1), 1)[0]

    def covers(unsure):
        held = HeldOut(rows, y, p, rows, unsure_classes=unsure)
        low, high = Scored(held, guesses, 1).estimate(metric)[1]
        return low <= truth <= high

    assert covers((1,)) and not covers(())
