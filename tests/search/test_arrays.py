"""Each family of members, scored from its arrays, against the estimator that it came from."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from sklearn.metrics import pairwise_distances
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

from bestClassifier import class_scores, seeded
from classbook.classify.migrations.members import RETIRED
from classbook.fast.thread_pools import one_thread
from classbook.search import candidates
from classbook.search.arrays.export import export, tree_of, weighted_sum
from classbook.search.arrays.steps import AllClasses, Chain, Select, distances, pack, unpack
from classbook.search.fits import FitContext, StepLearner
from classbook.search.kernels import KernelMachine

rng = np.random.default_rng(0)
TABLE = np.c_[rng.normal(size=(160, 3)) * [1, 1e-4, 1e6], rng.integers(2, size=160), np.ones(160)]
RANK = (TABLE[:, 0] + rng.normal(size=160)).argsort().argsort()
TABLE[rng.random(TABLE.shape) < 0.1] = np.nan
COUNTS = sparse.csr_matrix(rng.poisson(0.2, (160, 30)) * (np.arange(160) % 50 > 0)[:, None] * 1.0)

DENSE = candidates.table_pool(*TABLE.shape, 4)
SPARSE = candidates.sparse_pool(COUNTS, 4) | {
    "landmarks": KernelMachine(landmarks=20),
}
CASES = [pytest.param(model, TABLE, {}, id=name) for name, model in DENSE.items()]
# Only a model file of format 1 stored these, so its migration has their exporters.
CASES += [pytest.param(DummyClassifier(), TABLE, RETIRED, id="majority class")]
CASES += [pytest.param(model, COUNTS, RETIRED, id=f"sparse {n}") for n, model in SPARSE.items()]


@pytest.mark.parametrize("classes", [[0, 4], [0, 1, 3, 4]], ids=["two", "four"])
@pytest.mark.parametrize(("model", "X", "exporters"), CASES)
def test_every_candidate_scores_alike_from_its_arrays(model, X, exporters, classes):
    y = np.array(classes)[RANK * len(classes) // len(RANK)]
    with one_thread():
        context = [FitContext(5, (X[100:], y[100:]))] if isinstance(model, StepLearner) else []
        fitted = seeded(clone(model), 0).fit(X[:100], y[:100], *context)
    stored = unpack(pack(export(fitted, 5, exporters)))
    assert_allclose(stored(X), class_scores(fitted, X, 5), atol=1e-5)


@given(st.integers(0, 1000), st.integers(1, 8), st.floats(0, 0.6), st.sampled_from([0.1, 1, 3]))
def test_a_row_reaches_the_leaf_that_scikit_learn_finds(seed, depth, blanks, step):
    rng = np.random.default_rng(seed)
    X = rng.integers(20, size=(90, 3)) * step + [0.0, 2**24, -(2**25)]  # where 32 bits round
    X[rng.random(X.shape) < blanks] = np.nan
    tree = DecisionTreeRegressor(max_depth=depth).fit(X[:30], rng.integers(64, size=30))
    stored = tree_of(tree, tree.tree_.value[:, 0])
    for descent in (stored, stored.compiled_scores):
        assert_array_equal(descent(X)[:, 0], tree.predict(X).astype(np.float32))


def test_a_weighted_sum_joins_its_trees():
    fits = [DecisionTreeRegressor(max_depth=depth).fit(TABLE, RANK) for depth in (1, 5)]
    first, second = (tree_of(tree, tree.tree_.value[:, 0]) for tree in fits)
    total = weighted_sum([(first, 2.0), (Select(np.array([4])), 7.0), (second, -1.0)])
    assert len(total.steps) == 2
    assert_allclose(total(TABLE), 2 * first(TABLE) + 7 * TABLE[:, 4:] - second(TABLE))


@pytest.mark.parametrize(
    ("kernel", "metric"),
    [("RBF", "sqeuclidean"), ("exponential", "euclidean"), ("Laplacian", "cityblock")],
)
def test_distances_match_scikit_learn(kernel, metric):
    table = COUNTS.toarray()
    expected = pairwise_distances(table, metric=metric)
    assert_allclose(distances(table, table, kernel), expected, atol=1e-6)
    assert_allclose(distances(COUNTS[:9], COUNTS, kernel), expected[:9], atol=1e-6)


@pytest.mark.parametrize(
    ("part", "value", "message"),
    [
        ("child", 0, "loop"),
        ("child", 6, "node is out of range"),
        ("child", -2, "node is out of range"),
        ("roots", 10_000, "root is out of range"),
        ("column", -5, "column is out of range"),
        ("column", 5, "column is out of range"),
        ("values", np.nan, "not a number"),
    ],
)
def test_a_tree_that_points_astray_is_refused(part, value, message):
    tree = DecisionTreeRegressor(max_depth=2).fit(TABLE, RANK)
    state = pack(tree_of(tree, tree.tree_.value[:, 0]))
    state[part][0] = value
    with pytest.raises(ValueError, match=message):
        unpack(state).compiled_scores(TABLE)


def test_other_indices_are_checked_too():
    for make in (lambda: Select(np.array([-1])), lambda: AllClasses(np.array([0, 2]), 2)):
        with pytest.raises(ValueError, match="out of range"):
            make()
    with pytest.raises(ValueError, match="unknown step"):
        unpack({"step": "Teleport"})


def test_an_svm_of_format_1_scores_by_scikit_learns_votes():
    X, y = load_iris(return_X_y=True)
    machine = KernelMachine(C=3).fit(X, y)
    peer = SVC(C=3, gamma=machine.rate_).fit(X, y)
    assert_allclose(
        Chain(RETIRED["KernelMachine"](machine))(X), peer.decision_function(X), atol=1e-2
    )
