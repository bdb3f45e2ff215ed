"""Released names that a flat module no longer defines. Its `__getattr__` finds them here."""

# ruff: noqa: F401
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from bestClassifier import INVERSE_TEMPERATURES as SHARPNESS
from bestClassifier import _Candidate
from classbook.fast.discriminants import Discriminants, Encoder
from classbook.fast.oblique import WEAK, ObliqueTree
from classbook.fast.word_tree import gain_from_counts
from classbook.homework.bootstrap import bootstrap_accuracy
from classbook.search.candidates import COVARIANCE_COLUMNS, KERNEL_ROWS, KERNEL_SETTINGS
from classbook.search.estimates import wilson_interval
from classbook.search.folds import group_copies, make_folds
from classbook.search.kernels import KernelMachine
from classbook.search.views import Rescale


@dataclass
class Trial:
    """One candidate's record in a search."""

    name: str
    model: BaseEstimator
    probabilities: NDArray | None = None  # n x K, out of fold
    sharpness: float = 1.0
    weight: float = 0.0
    folds: int = 0
    note: str = ""

    def leaderboard_row(self, y: NDArray, worth: int) -> dict:
        """Return its row, with an interval as if it had been measured on `worth` rows."""
        return _Candidate(*vars(self).values()).leaderboard_row(y, worth)


def check_labels(labels: NDArray, shape: tuple[int, int]) -> None:
    if len(labels) != shape[1] or len(labels) == 0:
        raise ValueError(f"Expected d x n data and n > 0 labels, not {shape} and {len(labels)}.")
    if np.any(labels != labels):
        raise ValueError("A label is NaN.")


def check_depth(max_depth: object) -> float:
    if not isinstance(max_depth, Real) or not float(max_depth) >= 0:
        raise ValueError(f'params["max_depth"] must be from 0 to np.inf, not {max_depth!r}.')
    return float(max_depth)
