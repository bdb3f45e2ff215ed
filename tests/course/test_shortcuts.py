"""What makes grading quicker changes no result. The library itself is each shortcut's twin."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from classbook.course.sandbox import shortcuts

# Each is one way in which a student's code may give a tree something else than plain arrays.
TWISTS = {
    "none": lambda X, y, w: (X, y, w),
    "no weights": lambda X, y, w: (X, y, None),
    "integers": lambda X, y, w: ((9 * X).astype(int), y, (9 * w).astype(int) + 1),
    "columns first": lambda X, y, w: (np.asfortranarray(X), y, w.repeat(2)[::2]),
    "lists": lambda X, y, w: (X.tolist(), y.tolist(), w.tolist()),
    "frame": lambda X, y, w: (pd.DataFrame(X, columns=list("abc")), pd.Series(y), w),
    "blank": lambda X, y, w: (np.where(X > 1, np.nan, X), y, w),
    "too large": lambda X, y, w: (X * 1e300, y, w),
    "transposed": lambda X, y, w: (X.T, y, w),
    "one column": lambda X, y, w: (X[:, 0], y, w),
    "label column": lambda X, y, w: (X, y[:, None], w),
    "fractional labels": lambda X, y, w: (X, y + 0.5, w),
    "words": lambda X, y, w: (X, np.array(list("abc"))[y], w),
    "zero weights": lambda X, y, w: (X, y, 0 * w),
    "NaN weights": lambda X, y, w: (X, y, np.where(y, w, np.nan)),
    "infinite weights": lambda X, y, w: (X, y, np.where(y, w, np.inf)),
    "short weights": lambda X, y, w: (X, y, w[1:]),
    "weight column": lambda X, y, w: (X, y, w[:, None]),
}


def behaviour(X, y, weights):
    """Return what a tree gives, or the error that it raises."""
    tree = DecisionTreeClassifier(max_depth=2, random_state=0)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree.fit(X, y, sample_weight=weights)
            return (
                tree.predict(X).tolist(),
                tree.score(X, y, weights),
                tree.tree_.threshold.tolist(),
            )
    except (ValueError, TypeError) as error:
        return type(error), str(error)


@pytest.mark.parametrize("twist", TWISTS)
@given(seed=st.integers(0, 3))
def test_a_tree_acts_the_same_without_its_needless_validation(twist, seed, shipped):
    rng = np.random.default_rng(seed)
    inputs = TWISTS[twist](rng.normal(size=(12, 3)), np.arange(12) % 3, rng.random(12))
    with shipped["hw3"].code["plain_inputs"].skipping_needless_validation():
        quick = behaviour(*inputs)
    assert quick == behaviour(*inputs)


def test_narwhals_still_knows_a_frame_from_an_array(monkeypatch):
    dependencies = pytest.importorskip("narwhals.stable.v2.dependencies")
    values = np.eye(2), pd.DataFrame(np.eye(2)), pd.Series([1]), [1]

    def answers():
        return [getattr(dependencies, name)(v) for name in shortcuts.QUESTIONS for v in values]

    before = answers()
    for name in shortcuts.QUESTIONS:  # This puts the originals back after the test.
        monkeypatch.setattr(dependencies, name, getattr(dependencies, name))
    shortcuts.answer_at_once_for_arrays()
    assert answers() == before and any(before)


def test_seeding_a_block_repeats_its_draws_and_leaves_the_rest_alone(shipped):
    repeatable = shipped["hw3"].code["session"].repeatable
    np.random.seed(5)
    with repeatable():
        first = np.random.rand()
        with repeatable():
            inner = np.random.rand()
        second = np.random.rand()
    assert [first, second] == np.random.RandomState(0).rand(2).tolist() and inner == first
    assert np.random.rand() == np.random.RandomState(5).rand()
