"""Each family of members, scored from its arrays, against the estimator that it came from."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import pairwise_distances
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor

from bestClassifier import class_scores, one_thread, seeded
from classbook.classify.kinds.selection import DenseSelection
from classbook.search import candidates
from classbook.search.arrays.export import export, tree_of
from classbook.search.arrays.steps import AllClasses, Select, distances, pack, unpack
from classbook.search.arrays.trees import sum_of_trees
from classbook.search.booster import Booster
from classbook.search.kernels import KernelMachine
from classbook.search.views import Rescale

rng = np.random.default_rng(0)
TABLE = np.c_[rng.normal(size=(160, 3)) * [1, 1e-4, 1e6], rng.integers(2, size=160), np.ones(160)]
RANK = (TABLE[:, 0] + rng.normal(size=160)).argsort().argsort()
TABLE[rng.random(TABLE.shape) < 0.1] = np.nan
COUNTS = sparse.csr_matrix(rng.poisson(0.2, (160, 30)) * (np.arange(160) % 50 > 0)[:, None] * 1.0)

DENSE = candidates.table_pool(TABLE, 4) | {
    "majority class": DummyClassifier(),
    "votes": make_pipeline(Rescale(), KernelMachine(C=3)),
}
SPARSE = candidates.text_pool(COUNTS, 4) | {
    "selection": make_pipeline(DenseSelection(5, 1), RidgeClassifier()),
    "landmarks": KernelMachine(landmarks=20),
    "boosted trees": Booster(),
}
CASES = [pytest.param(model, TABLE, id=name) for name, model in DENSE.items()]
CASES += [pytest.param(model, COUNTS, id=f"sparse {name}") for name, model in SPARSE.items()]


@pytest.mark.parametrize("classes", [[0, 4], [0, 1, 3, 4]], ids=["two", "four"])
@pytest.mark.parametrize(("model", "X"), CASES)
def test_every_candidate_scores_alike_from_its_arrays(model, X, classes):
    y = np.array(classes)[RANK * len(classes) // len(RANK)]
    with one_thread():
        fitted = seeded(clone(model), 0).fit(X[:100], y[:100])
    stored = unpack(pack(export(fitted, 5)))
    assert_allclose(stored(X), class_scores(fitted, X, 5), atol=1e-6)


@given(st.integers(0, 1000), st.integers(1, 8), st.floats(0, 0.6))
def test_a_row_reaches_the_leaf_that_scikit_learn_finds(seed, depth, blanks):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(60, 3)).round(1)
    X[rng.random(X.shape) < blanks] = np.nan
    tree = DecisionTreeRegressor(max_depth=depth).fit(X[:30], rng.normal(size=30))
    stored = sum_of_trees([tree_of(tree, tree.tree_.value[:, 0])], "float32")
    assert_array_equal(stored(X)[:, 0], tree.predict(X))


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
        ("children", 0, "loop"),
        ("children", 10_000, "node is out of range"),
        ("children", -2, "node is out of range"),
        ("roots", 10_000, "root is out of range"),
        ("column", -5, "column is out of range"),
    ],
)
def test_a_tree_that_points_astray_is_refused(part, value, message):
    tree = DecisionTreeRegressor(max_depth=2).fit(TABLE, RANK)
    state = pack(sum_of_trees([tree_of(tree, tree.tree_.value[:, 0])], "float32"))
    state["steps"][1][part][0] = value
    with pytest.raises(ValueError, match=message):
        unpack(state)


def test_other_indices_are_checked_too():
    for make in (lambda: Select(np.array([-1])), lambda: AllClasses(np.array([0, 2]), 2)):
        with pytest.raises(ValueError, match="out of range"):
            make()
    with pytest.raises(ValueError, match="unknown step"):
        unpack({"step": "Teleport"})
