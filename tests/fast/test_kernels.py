"""The compiled kernels, each against a naive twin."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

from classbook.fast.binning import MISSING, Binner
from classbook.fast.grow import grow
from classbook.fast.tree import CHILD, FlatTree

values = st.one_of(st.floats(allow_infinity=False), st.sampled_from([0, 1, 1 + 2**-52, np.nan]))


def goes_right(node, bins):
    feature, shift, cut = map(int, node[:3])
    return np.where(bins[feature] == MISSING, shift == 0, bins[feature] + shift > cut)


def purity(y, weights, right):
    sides = [np.bincount(y[side], weights[side]) for side in (right, ~right)]
    return sum((side**2).sum() / side.sum() for side in sides)


def every_split(bins):
    for column in bins:
        for cut in np.unique(column):
            for right in (column > cut, (column > cut) & (column != MISSING)):
                if 0 < right.sum() < len(right):
                    yield right


@given(arrays(float, (30, 2), elements=values), st.sampled_from([1, 10]))
def test_few_values_each_get_a_bin_in_order(X, repeats):
    X = np.tile(X, (repeats, 1))
    for column, bins in zip(X.T, Binner.learn(X)(X), strict=True):
        ranks = np.unique(column, return_inverse=True)[1]
        assert_array_equal(bins, np.where(np.isnan(column), MISSING, ranks))


def test_many_values_are_binned_as_searchsorted_would():
    X = np.random.default_rng(0).normal(size=(600_000, 2)).clip(min=[-9, 1])
    binner = Binner.learn(X)
    for column, edges, bins in zip(X.T, binner.edges, binner(X), strict=True):
        assert_array_equal(bins, np.searchsorted(edges, column))
        assert len(np.unique(bins)) > 200  # also where one value fills most of the column


def test_no_bin_joins_two_clusters():
    cluster = np.arange(500) % 10
    X = (10 * cluster + np.random.default_rng(0).random(500))[:, None]
    [bins] = Binner.learn(X)(X)
    assert len(set(zip(bins, cluster, strict=True))) == len(set(bins))


def test_outliers_at_either_end_get_bins_of_their_own():
    X = np.r_[-9, 9, np.random.default_rng(0).normal(size=500)][:, None]
    [bins] = Binner.learn(X)(X)
    assert not set(bins[:2]) & set(bins[2:])


def test_a_rare_value_keeps_its_bin_in_a_large_table():
    X = np.zeros((500_000, 1))
    X[7] = 1
    assert Binner.learn(X)(X).sum() == 1


@given(st.integers(1, 10**6), st.sampled_from([2, 9, 60, 1500]), st.integers(1, 5), st.booleans())
def test_every_node_is_what_brute_force_finds(seed, n, limit, sample_columns):
    rng = np.random.default_rng(seed)
    bins = rng.choice(np.array([0, 1, 7, 100, 253, 254, MISSING], np.uint8), (3, n))
    bins[0] *= rng.random(n) < 0.05  # mostly zeros, which the histogram skips
    y, true_weights = rng.integers(3, size=n), rng.dirichlet(np.ones(n))
    power, tries = (1.0, 0.75, 0.5)[seed % 3], 1 if sample_columns else 3
    weights = true_weights**power
    nodes, depth = grow(bins, y, 3, true_weights, 0.0, power, limit, tries, seed, 2)
    labels, stack = np.empty(n), [(0, 0, np.arange(n))]
    while stack:
        at, level, rows = stack.pop()
        node, here = nodes[at], bins[:, rows].astype(int)
        scores = [purity(y[rows], weights[rows], right) for right in every_split(here)]
        if node[CHILD] == at:
            assert level == limit or len(set(y[rows])) == 1 or not scores
            labels[rows] = np.bincount(y[rows], true_weights[rows]).argmax()
            continue
        if sample_columns:
            scores = [purity(y[rows], weights[rows], r) for r in every_split(here[node[:1]])]
        right = goes_right(node, here)
        assert purity(y[rows], weights[rows], right) == pytest.approx(max(scores), rel=1e-9)
        stack += [(node[CHILD], level + 1, rows[~right]), (node[CHILD] + 1, level + 1, rows[right])]
    assert depth <= limit
    assert_array_equal(FlatTree(nodes, depth, None).vote(bins), labels)


def test_a_tree_matches_scikit_learns():
    X, y = make_classification(250, 6, n_informative=4, n_classes=3, random_state=0)
    weights, binner = np.random.default_rng(0).dirichlet(np.ones(250)), Binner.learn(X)
    tree = FlatTree(*grow(binner(X), y, 3, weights, 0.0, 1.0, 3, 6, 1, 2), binner)
    peer = DecisionTreeClassifier(max_depth=3).fit(X, y, weights)
    assert_array_equal(tree.predict(X), peer.predict(X))


def test_the_model_is_the_same_on_any_threads_and_without_the_compiler():
    script = """
import hashlib, numpy as np, classbook
X = np.random.default_rng(0).normal(size=(300, 5)); y = (X[:, 0] * X[:, 1] > 0) + (X[:, 2] > 1) * 2
X[::7, 2] = np.nan
model = classbook.FastBoostedDT(4, 5).fit(X, y)
print(hashlib.sha256(b"".join(t.nodes.tobytes() for t in model.estimators_)).hexdigest())
print(model.predict_proba(X).round(12).tolist())
"""
    settings = {"NUMBA_NUM_THREADS": "1"}, {"NUMBA_NUM_THREADS": "3"}, {"NUMBA_DISABLE_JIT": "1"}
    outputs = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | setting)
        for setting in settings
    }
    assert len(outputs) == 1


def test_two_threads_may_fit_at_once_on_numbas_plainest_threading_layer():
    script = """
from concurrent.futures import ThreadPoolExecutor
from sklearn.datasets import make_classification
from classbook import FastBoostedDT
X, y = make_classification(3000, random_state=0)
with ThreadPoolExecutor(3) as pool:
    fits = pool.map(lambda _: FastBoostedDT(30, 6).fit(X, y).predict_proba(X).tobytes(), range(9))
    print(len(set(fits)))
"""
    layer = {"NUMBA_THREADING_LAYER": "workqueue", "NUMBA_NUM_THREADS": "2"}
    assert subprocess.check_output([sys.executable, "-c", script], env=os.environ | layer) == b"1\n"
