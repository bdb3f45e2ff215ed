"""What every booster must do, and what makes the textbook's plain."""

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, load_iris, load_wine, make_blobs, make_circles
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import log_loss
from sklearn.tree import DecisionTreeClassifier, export_text

from boostedDT import BoostedDT

NEEDS_NEWER_TREES = pytest.mark.skipif(
    sklearn.__version__.startswith(("1.6.", "1.7.")),
    reason="older trees take a column of one value and blanks to be constant",
)


def column(*values):
    return np.array(values, dtype=float)[:, None]


def test_the_loop_matches_adaboost_round_by_round_on_the_same_trees():
    X, y = load_digits(return_X_y=True)
    peer = AdaBoostClassifier(DecisionTreeClassifier(max_depth=2), n_estimators=30).fit(X, y)
    seeds = iter(tree.random_state for tree in peer.estimators_)

    class Textbook(BoostedDT):
        def make_encoder(self, X):
            return np.asarray

        def grow_tree(self, table, y, weights, rng):
            tree = DecisionTreeClassifier(max_depth=2, random_state=next(seeds))
            return tree, tree.fit(table, y, weights).predict(table)

    ours = Textbook(30, 2).fit(X, y)
    assert_allclose(ours.estimator_errors_, peer.estimator_errors_, rtol=1e-9)
    assert_allclose(2 * ours.estimator_weights_, peer.estimator_weights_, rtol=1e-9)
    assert_array_equal(list(ours.staged_predict(X)), list(peer.staged_predict(X)))


def test_errors_and_votes_follow_from_the_trees(booster):
    X, y = load_digits(return_X_y=True)
    model, weights, votes = booster(8, 3).fit(X, y), np.ones(len(y)), np.zeros((len(y), 10))
    for tree, error, beta in zip(
        model.estimators_, model.estimator_errors_, model.estimator_weights_, strict=True
    ):
        wrong = tree.predict(X) != y
        assert error == pytest.approx(np.average(wrong, weights=weights))
        assert beta == pytest.approx((np.log((1 - error) / error) + np.log(9)) / 2)
        weights *= np.exp(np.where(wrong, beta, -beta))
        votes[np.arange(len(y)), tree.predict(X)] += beta
    assert_array_equal(model.predict(X), votes.argmax(axis=1))
    assert_array_equal(model.predict(X), list(model.staged_predict(X))[-1])


def test_2000_rounds_stay_finite(booster):
    X = column(1, 2, 3, 4, 5, 6)
    model = booster(2000, 1).fit(X, list("aababb"))
    assert np.isfinite([*model.estimator_weights_, *model.predict_proba(X).flat]).all()
    assert "".join(model.predict(X)) == "aababb"


@pytest.mark.parametrize("depth", [1, 3, 10])
@pytest.mark.parametrize(
    "x",
    [
        (1, 2, 3, 4),
        (1, 2, np.nan, np.nan),
        pytest.param((1, 1, np.nan, np.nan), marks=NEEDS_NEWER_TREES),
        (1, 1, 1 + 1e-8, 1 + 1e-8),
        (0, 0, 1e-8, 1e-8),
        (16777216, 16777216, 16777217, 16777217),
        (-1e150, 0, 1e-300, 1e150),
    ],
)
def test_separable_rows_are_told_apart_with_a_finite_vote(booster, x, depth):
    model = booster(20, depth).fit(column(*x), list("aabb"))
    assert "".join(model.predict(column(*x))) == "aabb"
    assert np.isfinite(model.estimator_weights_).all()


def test_a_tree_with_error_above_one_half_is_kept(booster):
    model = booster(1, 1).fit(column(1, 2, 3, 4, 5), list("abcde"))
    assert_allclose([model.estimator_errors_, model.estimator_weights_], [[0.6], [0.4904]], 1e-4)


@pytest.mark.parametrize(("y", "majority"), [("aabb", "a"), ("abbb", "b"), ("abcc", "c")])
def test_a_useless_feature_gives_a_warning_and_the_majority(booster, y, majority):
    with pytest.warns(UserWarning, match="majority class"):
        model = booster(50, 1).fit(np.ones((4, 1)), list(y))
    assert model.predict([[1]]) == next(model.staged_predict([[1]])) == [majority]
    assert model.predict_proba([[1]]).max() == pytest.approx(y.count(majority) / 4)


def test_easy_rows_of_ten_classes_get_high_probabilities(booster):
    X, y = make_blobs(300, centers=20.0 * np.c_[:10, :10], random_state=0)
    model = booster().fit(X, y)
    assert_array_equal(model.predict(X), model.predict_proba(X).argmax(axis=1))
    assert model.predict_proba(X).max(axis=1).min() > 0.9


def test_a_row_of_zero_weight_is_as_if_absent(booster):
    weighted = booster().fit(column(1, 2, 10), list("aab"), sample_weight=[1, 0, 1])
    grid = column(*range(12))
    assert_array_equal(
        weighted.predict_proba(grid), booster().fit(column(1, 10), list("ab")).predict_proba(grid)
    )


def test_heavy_rows_win_a_conflict(booster):
    model = booster(1, 1).fit(column(0, 0, 0, 1), list("aabc"), sample_weight=[1, 1, 5, 3])
    assert model.predict([[0]]) == ["b"]


@pytest.mark.parametrize("depth", [3, 10])
def test_log_loss_is_well_under_adaboosts(booster, depth):
    X, y = load_wine(return_X_y=True)
    peer = AdaBoostClassifier(DecisionTreeClassifier(max_depth=depth), random_state=0)
    ours, theirs = (
        log_loss(y[1::2], model.fit(X[::2], y[::2]).predict_proba(X[1::2]))
        for model in (booster(100, depth), peer)
    )
    assert ours < 0.8 * theirs


def test_one_row_with_two_labels_does_not_spoil_the_model(booster):
    X, y = load_digits(return_X_y=True)
    twice = np.r_[0, 0:1400:2]
    depth = 8 if booster is BoostedDT else 14  # best-cut trees that fit every row are all alike
    model = booster(100, depth).fit(X[twice], np.r_[1, y[twice[1:]]])
    assert model.score(X[1::2], y[1::2]) > 0.92


def test_rows_that_only_repeat_get_their_commonest_label(booster, request):
    if booster is BoostedDT:
        reason = "plain SAMME has no floor under its weights: see docs/learners.md"
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    rng = np.random.default_rng(0)
    cell = np.repeat(np.arange(16), 12)
    y = np.where(np.arange(len(cell)) % 12 < 2 + cell % 4, (cell + 1) % 9, cell % 9)
    y[:4] = 1, 1, 2, 2
    X = rng.permutation(16)[cell, None] >> np.arange(4) & 1
    assert_array_equal(booster(200, 8).fit(X, y).predict(X[::12]), np.arange(16) % 9)


def test_the_trees_are_plain_and_in_the_users_units():
    X = np.c_[[1500.0, 1700, 1900, 2300], [16777216, 16777217, 16777217, 16777216]]
    [tree] = BoostedDT(1, 1).fit(X, list("aabb")).estimators_
    assert type(tree) is DecisionTreeClassifier
    assert "grams <= 1800.00" in export_text(tree, feature_names=["grams", "serial"])
    assert_array_equal(tree.predict_proba(X), [[1, 0], [1, 0], [0, 1], [0, 1]])


def test_a_few_values_that_collide_by_chance_do_not_rescale_their_column():
    X = np.random.default_rng(0).normal(size=(20_000, 1))
    assert len(np.unique(X.astype(np.float32))) < len(X)
    assert_array_equal(BoostedDT().make_encoder(X)(X), X.astype(np.float32))


def test_one_stump_cannot_part_two_circles_but_many_can():
    X, y = make_circles(200, noise=0.05, factor=0.5, random_state=0)
    first, *_, last = BoostedDT(50, 1).fit(X, y).staged_predict(X)
    assert np.mean(first == y) < 0.75
    assert np.mean(last == y) == 1


def test_a_subclass_may_wrap_one_hook(booster):
    class Counting(booster):
        grown = 0

        def grow_tree(self, table, y, weights, rng):
            self.grown += 1
            return super().grow_tree(table, y, weights, rng)

    X, y = load_iris(return_X_y=True)
    wrapped = Counting(5, 2).fit(X, y)
    assert wrapped.grown == 5
    assert_array_equal(wrapped.predict_proba(X), booster(5, 2).fit(X, y).predict_proba(X))


@pytest.mark.parametrize("seed", range(10))
def test_the_handouts_97_percent_on_iris_needs_no_lucky_seed(seed):
    own = np.random.default_rng(seed)

    class Reseeded(BoostedDT):
        def grow_tree(self, table, y, weights, rng):
            return super().grow_tree(table, y, weights, own)

    X, y = load_iris(return_X_y=True)
    train, test = np.split(np.random.RandomState(13).permutation(150), 2)
    assert np.sum(Reseeded(100, 2).fit(X[train], y[train]).predict(X[test]) == y[test]) == 73


def test_each_tree_takes_the_best_cuts_with_a_seed_of_its_own():
    trees = BoostedDT(20, 2).fit(*load_iris(return_X_y=True)).estimators_
    assert {(tree.splitter, tree.max_features) for tree in trees} == {("best", None)}
    assert len({tree.random_state for tree in trees}) == 20
