"""The metrics, and the thresholds that `--metric` stores in a model."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import classbook
from classbook.classify.metrics.measures import choose_classes, measure
from classbook.classify.metrics.thresholds import MIN_SCORE_GAP, ThresholdObjective
from classbook.search.estimates import HeldOut


def choose_thresholds(metric, y, p):
    return ThresholdObjective(metric).thresholds(HeldOut(None, y, p, None))


@given(st.integers(0, 10_000), st.sampled_from(["f1", "balanced"]))
def test_no_other_threshold_does_much_better(seed, metric):
    rng = np.random.default_rng(seed)
    risk = rng.beta(1, 5, 80).round(2).clip(0.01)
    y, p = np.r_[0, 1, rng.random(78) < risk[2:]], np.column_stack([1 - risk, risk])
    guesses = choose_classes(p, choose_thresholds(metric, y, p))
    peer = metrics.f1_score if metric == "f1" else metrics.balanced_accuracy_score
    best = max(peer(y, 1 * (risk >= cut)) for cut in risk)
    assert peer(y, guesses) >= best - MIN_SCORE_GAP - 1e-9


def test_a_threshold_lies_midway_between_classes_that_are_apart():
    risk, y = np.array([0.01, 0.02, 0.1, 0.3, 0.4]), np.array([1, 1, 1, 0, 0])
    assert choose_thresholds("f1", y, np.column_stack([risk, 1 - risk])) == pytest.approx(
        [0.2, 0.8]
    )


def test_rare_classes_among_several_are_found():
    rng = np.random.default_rng(0)
    p = rng.dirichlet([8, 0.6, 0.3], 4000)
    y = (rng.random((4000, 1)) > p.cumsum(axis=1)).sum(axis=1)
    guesses = ThresholdObjective("balanced").guesses(HeldOut(None, y, p, None))
    score = metrics.balanced_accuracy_score
    assert score(y, guesses) > score(y, p.argmax(axis=1)) + 0.2


def test_a_threshold_earns_nothing_on_noise():
    scores = []
    for rng in map(np.random.default_rng, range(30)):
        y, p = rng.permutation(60) % 4 // 3, rng.dirichlet([1, 1], 60)
        guesses = ThresholdObjective("balanced").guesses(HeldOut(None, y, p, None))
        scores.append(measure("balanced", y, p, guesses)[0])
    assert np.mean(scores) == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("name", ["boost", "tree"])
def test_a_stored_threshold_finds_the_rare_class(name, customers, cli):
    customers(600).to_csv("t.csv", index=False)
    new = customers(2000, seed=1)
    printed = cli("fit", "t.csv", "-o", "m", "--model", name, "--metric", "balanced").out
    model = classbook.load("m")
    assert f"'yes' is predicted above a probability of {model.thresholds[1]:.3g}" in printed
    answers = classbook.predict("m", new, probabilities=True)
    assert (answers.prediction == model.predict(new)).all()
    assert ((answers.prediction == "yes") == (answers["p(yes)"] > model.thresholds[1])).all()

    even = pd.DataFrame([[0, 1], [1, 0]], ["no", "yes"], ["no", "yes"])
    plain = classbook.predict("m", new, loss=even).prediction
    assert ((plain == "yes") == (answers["p(yes)"] > 0.5)).all()
    score = metrics.balanced_accuracy_score
    assert score(new.left, answers.prediction) > score(new.left, plain) + 0.05


def test_an_update_keeps_the_threshold_until_a_new_class_comes(customers):
    model = classbook.fit(customers(300), model="bayes", metric="f1")
    thresholds = model.thresholds
    assert model.update(customers(50, seed=1)).thresholds == thresholds
    assert model.metric == "f1"
    with pytest.warns(UserWarning, match="do not cover the new classes"):
        model.update(customers(50, seed=2).assign(left="paused"))
    assert model.thresholds is None
