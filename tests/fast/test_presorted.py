"""The presorted booster against its twin, the textbook's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import StratifiedKFold, cross_val_score

from boostedDT import BoostedDT
from classbook.fast.presorted import COLUMN, PresortedBoostedDT


@given(st.integers(0, 999), st.integers(1, 5), st.integers(2, 4), st.sampled_from([0, 1, 9]))
@pytest.mark.filterwarnings("ignore:No tree beats chance")
def test_it_boosts_as_the_textbook_does_round_by_round(seed, depth, K, digits):
    # Rows of unlike weights leave ties only among cuts that divide a node's rows alike.
    rng = np.random.default_rng(seed)
    X, y, weights = rng.normal(size=(60, 3)).round(digits), rng.integers(K, size=60), rng.random(60)
    ours, twin = (kind(6, depth).fit(X, y, weights) for kind in (PresortedBoostedDT, BoostedDT))
    assert_allclose(ours.estimator_errors_, twin.estimator_errors_)
    assert_array_equal(list(ours.staged_predict(X)), list(twin.staged_predict(X)))


@given(st.integers(0, 999), st.integers(1, 40))
def test_on_one_column_it_cuts_where_the_textbook_does(seed, depth):
    rng = np.random.default_rng(seed)
    X, y, weights = rng.normal(size=(40, 1)), rng.integers(3, size=40), rng.random(40)
    ours, twin = (kind(4, depth).fit(X, y, weights) for kind in (PresortedBoostedDT, BoostedDT))
    queries = rng.normal(size=(200, 1))
    assert_allclose(ours.predict_proba(queries), twin.predict_proba(queries), atol=1e-4)


def test_a_tie_between_columns_goes_either_way():
    X = np.tile(np.c_[:4], 3)
    trees = PresortedBoostedDT(30, 1).fit(X, list("aabb")).estimators_
    assert {nodes[0, COLUMN] for nodes, _ in trees} == {0, 1, 2}


def test_blanks_are_refused():
    with pytest.raises(ValueError, match="NaN"):
        PresortedBoostedDT().fit([[np.nan], [1]], [0, 1])


def test_it_keeps_the_challenges_97_percent(real):
    table = np.loadtxt(real("challengeTrainLabeled.dat"), delimiter=",")
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    scores = cross_val_score(PresortedBoostedDT(100, 9), table[:, :-1], table[:, -1], cv=folds)
    assert scores.mean() == pytest.approx(0.974, abs=0.005)
