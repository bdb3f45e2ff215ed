"""Sparing scikit-learn's trees the validation of inputs that are plainly valid.

The checks train about 500 small trees for each student, and validation is most of that time.
Any other input is validated as usual, so a student's mistake still raises scikit-learn's own error.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from inspect import unwrap
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from session import replaced

LARGEST = np.finfo(np.float32).max  # A tree works on 32-bit floats.
VALID_SETTINGS: set[str] = set()  # Trees have been trained with these already.
TAGS: dict[tuple, Any] = {}  # These go by the settings that a tree's tags depend on.


def _is_table(X: Any) -> bool:
    """Say whether this is a NumPy matrix of finite numbers."""
    is_matrix = type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype.kind in "if"
    return is_matrix and np.abs(X).max() < LARGEST


def _are_labels(y: Any, X: Any) -> bool:
    return type(y) is np.ndarray and y.dtype.kind == "i" and y.shape == X.shape[:1]


def _are_weights(weights: Any, X: Any) -> bool:
    is_vector = type(weights) is np.ndarray and weights.shape == X.shape[:1]
    is_usable = is_vector and weights.dtype == np.float64 and weights.flags.c_contiguous
    return is_usable and 0 < weights.sum() < np.inf


def _fit(real: Callable) -> Callable:
    bare = unwrap(real)  # scikit-learn's decorator validates the settings.

    def fit(tree: Any, X: Any, y: Any, sample_weight: Any = None, **options: Any) -> Any:
        if options or hasattr(tree, "tree_") or not (_is_table(X) and _are_labels(y, X)):
            return real(tree, X, y, sample_weight, **options)
        # An untrained tree holds only its settings, and `get_params` is slow.
        settings = repr(vars(tree))
        grow = bare if settings in VALID_SETTINGS else real
        grow(tree, X.astype(np.float32), y, sample_weight, check_input=False)
        VALID_SETTINGS.add(settings)
        return tree

    return fit


def _predict(real: Callable) -> Callable:
    def predict(tree: Any, X: Any, check_input: bool = True) -> Any:
        is_usual = hasattr(tree, "tree_") and tree.n_outputs_ == 1
        if is_usual and _is_table(X) and X.shape[1] == tree.n_features_in_:
            return tree.classes_[tree.tree_.predict(X.astype(np.float32)).argmax(axis=1)]
        return real(tree, X, check_input=check_input)

    return predict


def _score(real: Callable) -> Callable:
    def score(tree: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        is_plain = _is_table(X) and _are_labels(y, X)
        if is_plain and (sample_weight is None or _are_weights(sample_weight, X)):
            predictions = tree.predict(X)
            if _are_labels(predictions, X):
                return float(np.average(predictions == y, weights=sample_weight))
        return real(tree, X, y, sample_weight)

    return score


def _tags(real: Callable) -> Callable:
    """Every call asks for a tree's tags, which are built anew each time."""

    def tags(tree: Any) -> Any:
        if type(tree) is not DecisionTreeClassifier:  # A subclass may change what it is given.
            return real(tree)
        settings = str(tree.criterion), str(tree.splitter), tree.monotonic_cst is None
        if settings not in TAGS:
            TAGS[settings] = real(tree)
        return TAGS[settings]

    return tags


def _check_labels(real: Callable) -> Callable:
    def check(y: np.ndarray) -> None:
        if y.dtype.kind != "i" or y.shape[1:] != (1,):
            real(y)

    return check


def _check_weights(real: Callable) -> Callable:
    def check(weights: Any, X: Any, *args: Any, **options: Any) -> Any:
        return weights if _are_weights(weights, X) else real(weights, X, *args, **options)

    return check


# Whatever `check_input` says, a tree checks its labels and weights by functions of its module.
TREE_MODULE = sys.modules[DecisionTreeClassifier.__module__]
SHORTCUTS = [
    (DecisionTreeClassifier, "fit", _fit),
    (DecisionTreeClassifier, "predict", _predict),
    (DecisionTreeClassifier, "score", _score),
    (DecisionTreeClassifier, "__sklearn_tags__", _tags),
    (TREE_MODULE, "check_classification_targets", _check_labels),
    (TREE_MODULE, "_check_sample_weight", _check_weights),
]


@contextmanager
def skipping_needless_validation() -> Iterator[None]:
    """Take the shortcuts during the block. Where a release lacks a name, it is only slower."""
    with ExitStack() as patches:
        for owner, name, shortcut in SHORTCUTS:
            if real := getattr(owner, name, None):
                patches.enter_context(replaced(owner, name, shortcut(real)))
        yield
