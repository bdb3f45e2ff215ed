"""What the tuned boosters add to the textbook's: options, large tables, threads and the cache."""

import numpy as np
import pytest
from numba.core import caching
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_classification
from sklearn.metrics import recall_score

from classbook import FastBoostedDT, ObliqueBoostedDT
from classbook.fast import oblique, threads
from classbook.fast.compiling import kernel

X, Y = make_classification(1200, 6, weights=[0.9], class_sep=0.6, flip_y=0.05, random_state=0)


@pytest.fixture(params=[FastBoostedDT, ObliqueBoostedDT])
def booster(request):
    return request.param


def test_class_weights_multiply_the_rows_weights(booster):
    labels, weights = np.array(["common", "rare"])[Y], 1 + np.arange(len(Y)) % 2
    by_class = booster(5, 2, class_weight={"rare": 4}).fit(X, labels, weights)
    by_row = booster(5, 2).fit(X, labels, weights * (1 + 3 * Y))
    assert_allclose(by_class.estimator_errors_, by_row.estimator_errors_)


def test_balanced_classes_find_the_rare_one(booster):
    plain, balanced = (
        booster(10, 1, option).fit(X[:800], Y[:800]) for option in (None, "balanced")
    )
    recalls = [recall_score(Y[800:], model.predict(X[800:])) for model in (plain, balanced)]
    assert recalls[1] > recalls[0] + 0.15


@pytest.mark.parametrize(
    "option",
    [
        {"class_weight": "even"},
        {"class_weight": {0: -1}},
        {"class_weight": {0: 0, 1: 0}},
        {"class_weight": {"absent": 2}},
        {"n_iter_no_change": 0},
        {"time_limit": -1},
    ],
)
def test_a_bad_option_is_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        FastBoostedDT(**option).fit(X, Y)


def test_early_stopping_keeps_the_best_round_and_says_why(booster):
    model = booster(500, 2, n_iter_no_change=7).fit(X, Y)
    kept = len(model.estimators_)
    assert kept == len(model.estimator_weights_) == 1 + np.argmin(model.validation_errors_)
    assert len(model.validation_errors_) == kept + 7
    assert "did not fall in the 7 rounds" in model.stop_reason_


def test_early_stopping_keeps_the_best_round_when_no_tree_beats_chance():
    rng = np.random.default_rng(7)
    flags = rng.integers(0, 2, (60, 2))
    model = FastBoostedDT(100, 1, n_iter_no_change=20).fit(flags, rng.integers(0, 2, 60))
    assert model.stop_reason_ == "no tree beats chance"
    assert len(model.estimators_) == 1 + np.argmin(model.validation_errors_) < 5


def test_early_stopping_leaves_a_class_its_only_row():
    model = FastBoostedDT(n_iter_no_change=3).fit([[1], [2], [3]], list("abc"))
    assert model.predict([[1], [2], [3]]).tolist() == list("abc")


def test_the_other_reasons_to_stop(booster):
    assert booster(3).fit(X, Y).stop_reason_ == "all 3 rounds were run"
    hurried = booster(time_limit=0).fit(X, Y)
    assert len(hurried.estimators_) == 1 and "time limit" in hurried.stop_reason_
    with pytest.warns(UserWarning, match="majority class"):
        assert booster().fit(np.ones((4, 1)), list("aabb")).stop_reason_ == "no tree beats chance"


def test_binned_oblique_trees_cut_at_a_slant_as_sorted_ones_do(monkeypatch):
    rows = np.random.default_rng(0).normal(size=(3000, 4))
    y = rows.sum(axis=1) > 0
    exact = ObliqueBoostedDT(20, 1).fit(rows[:1500], y[:1500])
    monkeypatch.setattr(oblique, "MAX_SORTED_ROWS", 1000)
    binned = ObliqueBoostedDT(20, 1).fit(rows[:1500], y[:1500])
    assert isinstance(binned.estimators_[0], oblique.BinnedTree)
    assert binned.score(rows[1500:], y[1500:]) > exact.score(rows[1500:], y[1500:]) - 0.02
    assert_array_equal(binned.estimators_[0].predict(rows), next(binned.staged_predict(rows)))


@pytest.mark.parametrize(("early", "late"), [(0.3, 0.3), (20, 20), (0.3, 20), (3, 0.3)])
def test_threads_are_used_while_they_help(early, late, monkeypatch):
    """One thread takes 1 for a step, and four take `early`, and then `late`."""
    clock = 0.0
    monkeypatch.setattr(threads, "perf_counter", lambda: clock)
    costs = [early] * 1000 + [late] * 1000
    for cost, count in zip(costs, threads.thread_counts(4), strict=False):
        clock += cost if count == 4 else 1
    assert clock < 1.1 * np.minimum(costs, 1).sum()


def test_a_kernel_runs_where_no_cache_can_be_written(monkeypatch):
    def refuse(self):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)

    @kernel()
    def double(x):
        return 2 * x

    assert double(2) == 4 and double.stats.cache_path is None


def test_the_manuals_example(run_examples, tmp_path):
    assert "did not fall in the 20 rounds" in run_examples("learners.md", tmp_path)
