"""The calibrated booster, its resumable runs, and the mix of held-out scores."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.datasets import load_wine, make_classification
from sklearn.metrics import log_loss
from sklearn.utils import estimator_checks

from classbook import FastBoostedDT
from classbook.fast.binning import Binner
from classbook.fast.forest import Forest
from classbook.search import boosting, mixing
from classbook.search.boosting import CalibratedBoostedDT
from classbook.search.boosting.runs import Run
from classbook.search.mixing import Mix, fit_mix
from classbook.search.plan import Plan

WINE = load_wine(return_X_y=True)


@pytest.fixture(scope="module")
def wine_model():
    return CalibratedBoostedDT(n_jobs=1).fit(*WINE)


@pytest.mark.parametrize("seed", range(4))
def test_the_mix_is_the_minimum_that_scipy_finds(seed):
    rng = np.random.default_rng(seed)
    y, counts = rng.integers(3, size=80), rng.random(80)
    scores = rng.normal(size=(4, 80, 3)) + np.multiply.outer([1, -1, 0, 3], np.eye(3)[y])
    guess, penalty = Mix(np.full(4, 0.25), np.zeros(3)), rng.random(4)

    def cost(point):
        weights, bias = point[:4], point[4:]
        p = softmax(np.tensordot(weights, scores, 1) + bias, axis=1)
        pull = penalty @ (weights - 0.25) ** 2 + mixing.BIAS_PENALTY * bias @ bias
        return log_loss(y, p, sample_weight=counts, normalize=False) + pull / 2

    peer = minimize(cost, np.zeros(7), bounds=[(0, None)] * 4 + [(None, None)] * 3, tol=1e-12)
    mix = fit_mix(scores, y, guess, penalty, counts)
    assert_allclose(np.r_[mix.weights, mix.bias], peer.x, atol=1e-4)


def test_a_run_in_stretches_is_one_run_of_the_booster():
    X, y = make_classification(
        200, 1, n_informative=1, n_redundant=0, n_clusters_per_class=1, flip_y=0.3, random_state=0
    )
    binner = Binner.learn(X)
    run = Run(binner, binner(X), y, 2, np.random.default_rng(0))
    for rounds in (1, 4, 7):
        run.extend(rounds)
    assert_allclose(run.betas, FastBoostedDT(12, 2).fit(X, y).estimator_weights_)


def test_the_depth_follows_the_data():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(600, 8)).astype(float)
    parity = X[:, :3].sum(axis=1) % 2
    model = CalibratedBoostedDT().fit(X, parity)
    assert max(model.rounds_) > 1 and model.score(X, parity) == 1


@pytest.mark.parametrize("copies", [1, 4])
def test_noise_gives_about_the_priors(copies):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 10)), rng.integers(2, size=200)
    model = CalibratedBoostedDT().fit(X.repeat(copies, axis=0), y.repeat(copies))
    rows, p = model.held_out_
    assert log_loss(y.repeat(copies)[rows], p) > 0.67
    assert np.abs(model.predict_proba(rng.normal(size=(500, 10))) - 0.5).mean() < 0.1


def test_any_threads_give_one_model(wine_model):
    model = CalibratedBoostedDT(n_jobs=3).fit(*WINE)
    assert_array_equal(model.predict_proba(WINE[0]), wine_model.predict_proba(WINE[0]))
    assert_array_equal(model.held_out_[1], wine_model.held_out_[1])


def test_with_times_the_past_is_never_scored_and_the_latest_rows_are_learnt():
    X = np.c_[np.arange(300) % 2, np.arange(300) >= 270].astype(float)
    y = np.where(X[:, 1], 2, X[:, 0])
    model = CalibratedBoostedDT().fit(X, y, Plan(times=np.arange(300)))
    assert_array_equal(model.held_out_[0], np.arange(50, 300))
    assert_array_equal(model.predict(X), y)


@pytest.mark.parametrize("labels", ["a", "aaa", "ab", "abcde", "aabb", "aaaaabbbbbc"])
def test_a_handful_of_rows_is_learnt(labels):
    X = (
        np.unique(list(labels), return_inverse=True)[1][:, None]
        + np.arange(len(labels))[:, None] / 100
    )
    assert "".join(CalibratedBoostedDT().fit(X, list(labels)).predict(X)) == labels


def test_a_useless_column_gives_the_priors_and_no_warning(recwarn):
    model = CalibratedBoostedDT().fit(np.ones((80, 1)), np.arange(80) % 4 == 0)
    assert_allclose(model.predict_proba([[1]]), [[0.75, 0.25]], atol=0.01)
    assert not recwarn.list


@pytest.mark.parametrize("limit", [0, 40, 150])
def test_a_time_limit_holds_on_a_clock_that_counts_rounds(limit, monkeypatch):
    clock, extend = [0.0], Run.extend

    def timed(run, rounds, deadline=None):
        clock[0] += rounds * run.depth / 25
        extend(run, rounds)

    monkeypatch.setattr(Run, "extend", timed)
    for module in (boosting, boosting.depths):
        monkeypatch.setattr(module, "time", SimpleNamespace(perf_counter=lambda: clock[0]))
    model = CalibratedBoostedDT(n_jobs=1).fit(*WINE, Plan(time_limit=limit))
    assert clock[0] <= max(limit, 2)  # the first few stumps are always grown
    assert model.score(*WINE) > 0.9


def test_an_ally_that_knows_better_takes_the_weight():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 3)), rng.integers(2, size=200)
    model = CalibratedBoostedDT().fit(X, y, allies=[np.eye(2)[y], np.eye(2)[1 - y]])
    rows, p = model.held_out_
    assert model.ally_weights_[0] > 0 == model.ally_weights_[1]
    assert_array_equal(p.argmax(axis=1), y[rows])


def test_a_forest_is_the_sum_of_its_trees_and_survives_as_arrays(wine_model):
    X, forest = WINE[0], Forest.restore(wine_model.forest_.state())
    votes = [np.eye(3)[tree.predict(X)] for tree in forest.trees]
    expected = softmax(np.tensordot(forest.weights, votes, 1) + forest.bias, axis=1)
    assert_allclose(wine_model.predict_proba(X), expected)


@pytest.mark.parametrize(
    ("key", "place", "value"),
    [
        *(("nodes", (0, column), 10**6) for column in (0, 3, 4)),
        ("depths", 0, 10**9),
        ("sizes", 0, 0),
        ("weights", 0, np.nan),
    ],
)
def test_a_forest_that_points_outside_itself_is_refused(wine_model, key, place, value):
    state = {name: array.copy() for name, array in wine_model.forest_.state().items()}
    state[key][place] = value
    with pytest.raises(ValueError, match="tree"):
        Forest.restore(state)


@pytest.mark.parametrize(
    "check",
    [
        "estimators_dtypes",
        "fit_idempotent",
        "classifiers_classes",
        "estimators_pickle",
        "fit2d_1sample",
        "estimators_unfitted",
    ],
)
def test_scikit_learns_main_checks(check):
    getattr(estimator_checks, f"check_{check}")("booster", CalibratedBoostedDT(n_jobs=1))
