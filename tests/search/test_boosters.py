"""The two boosters as candidates, and the calibrated blend of them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.datasets import load_wine, make_classification
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss
from sklearn.utils import estimator_checks

from classbook import CalibratedBoostedDT, FastBoostedDT
from classbook.search import boosters
from classbook.search.fits import FitContext
from classbook.search.plan import Plan

WINE = load_wine(return_X_y=True)


@pytest.fixture(scope="module")
def wine_model():
    return CalibratedBoostedDT(n_jobs=1).fit(*WINE)


@pytest.mark.parametrize("limit", [1, 3])
def test_voting_trees_are_the_fast_boosters(limit):
    X, y = WINE[0].copy(), WINE[1]
    X[np.random.default_rng(0).random(X.shape) < 0.2] = np.nan
    peer = FastBoostedDT(20, limit).fit(X[::2], y[::2])
    votes = np.tensordot(
        peer.estimator_weights_, [np.eye(3)[t.predict(X)] for t in peer.estimators_], 1
    )
    ours = boosters.voting_trees(X[::2], y[::2], FitContext(3), limit, 20)
    assert_allclose(ours(X), votes / sum(peer.estimator_weights_))


@pytest.mark.parametrize("K", [2, 4])
def test_gradient_trees_are_level_with_scikit_learns(K):
    X, y = make_classification(5000, 8, n_informative=6, n_classes=K, random_state=0)
    X[np.random.default_rng(0).random(X.shape) < 0.1] = np.nan
    context = FitContext(K, held_out=(X[2500:3000], y[2500:3000]))
    ours = boosters.gradient_trees(X[:2500], y[:2500], context, depth=6, rate=0.1)
    peer = HistGradientBoostingClassifier(early_stopping=True, random_state=0).fit(
        X[:3000], y[:3000]
    )
    loss = log_loss(y[3000:], softmax(ours(X[3000:]), axis=1))
    assert loss < 1.05 * log_loss(y[3000:], peer.predict_proba(X[3000:]))
    assert len(ours.roots) < boosters.MAX_ROUNDS


def test_a_final_fit_boosts_as_long_as_the_earlier_one_and_time_ends_any():
    earlier = boosters.gradient_trees(*WINE, FitContext(3, (WINE[0], WINE[1][::-1])), 2, 0.1)
    again = boosters.gradient_trees(*WINE, FitContext(3, earlier=earlier), 2, 0.1)
    late = boosters.gradient_trees(*WINE, FitContext(3, deadline=0), 2, 0.1)
    assert (len(earlier.roots), len(again.roots), len(late.roots)) == (11, 11, 1)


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


def test_with_no_time_at_all_there_is_still_a_model():
    model = CalibratedBoostedDT(time_limit=0).fit(*WINE)
    assert model.score(*WINE) > 0.8 and set(model.rounds_.values()) == {1}


def test_the_forest_is_the_model(wine_model):
    assert_allclose(
        wine_model.predict_proba(WINE[0]),
        softmax(wine_model.forest_.compiled_scores(WINE[0]), axis=1),
    )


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
