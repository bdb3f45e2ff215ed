"""The package's one fold maker, and finding the rows that must share a fold."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from classbook.errors import InputError
from classbook.search.plan import Plan
from crossval import assign_folds

Folds = list[tuple[np.ndarray, np.ndarray]]
Seed = int | np.random.Generator

LARGEST_SHARE = 0.2  # of the rows: one fold in five


def group_copies(X: np.ndarray | sparse.sparray | sparse.spmatrix, y: np.ndarray) -> np.ndarray:
    """Number the rows from 0, giving copies of a row one number so that they share a fold.

    Rows of a few categories also repeat by chance, and will again in new data. Where
    independent whole-number columns would produce a row anyway, its repeats are not copies.
    Nor are those of a class's only row, which no fold could otherwise learn.
    """
    n = len(y)
    kinds = _number(map(np.ndarray.tobytes, X) if isinstance(X, np.ndarray) else _contents(X))
    if kinds.max() == n - 1:
        return kinds
    pairs = np.unique(y.astype(np.int64) * n + kinds)
    variety = np.bincount(pairs // n)  # each class's different rows
    apart = variety[y] == 1
    if isinstance(X, np.ndarray):
        apart |= _log_chance(X) >= -np.log(n)
    return _number(np.where(apart, n + np.arange(n), kinds).tolist())


def _number(keys: Iterable[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _contents(X: sparse.sparray | sparse.spmatrix) -> Iterator[bytes]:
    X = X.tocsr().sorted_indices()
    for start, end in pairwise(X.indptr):
        yield X.indices[start:end].tobytes() + X.data[start:end].tobytes()


def _log_chance(X: np.ndarray) -> np.ndarray:
    """Return the log of each row's chance, were the columns drawn independently."""
    total = np.zeros(len(X))
    for column in X.T:
        _, value, count = np.unique(column, return_inverse=True, return_counts=True)
        total += np.where(column % 1 > 0, -np.inf, np.log(count[value] / len(X)))
    return total


def make_folds(y: np.ndarray, groups: np.ndarray, count: int, rng: Seed) -> Folds:
    """Return up to `count` stratified (train, test) index pairs that never divide a group."""
    labels = y[np.unique(groups, return_index=True)[1]]
    if len(labels) == 1:  # a single row: there is nothing to hold out
        return [(np.arange(len(y)), np.arange(len(y)))]
    fold = assign_folds(labels, count, rng)[groups]
    return [(np.flatnonzero(fold != f), np.flatnonzero(fold == f)) for f in np.unique(fold)]


def plan_folds(y: np.ndarray, copies: np.ndarray, plan: Plan, count: int, rng: Seed) -> Folds:
    """Return (train, test) index pairs in which the test rows are new cases, as the plan means it.

    `copies` comes from `group_copies`. With times, the earliest rows are in no test set.
    """
    if plan.groups is not None and len(np.unique(plan.groups)) == 1:
        raise InputError("Every row is in the same group, so no group can be held out.")
    if plan.times is None:
        return make_folds(y, join_groups(copies, plan.groups), count, rng)
    levels = np.arange(1, count + 1) / (count + 1)
    ends = np.unique(np.quantile(plan.times, levels, method="lower"))
    period = np.searchsorted(ends[ends < plan.times.max()], plan.times)
    if period.max() == 0:  # nearly every row has the last time
        period = 1 * (plan.times == plan.times.max())
    periods = np.unique(period)[1:]
    if not len(periods):
        raise InputError("Every row has the same time, so there is no past to train on.")
    return [(np.flatnonzero(period < p), np.flatnonzero(period == p)) for p in periods]


def join_groups(copies: np.ndarray, subjects: np.ndarray | None) -> np.ndarray:
    """Number the groups that no fold may divide: subjects, joined where they share a row.

    A row that many subjects share is a common case, which new subjects will bring too. Where
    such rows would chain the subjects into a group too large to hold out, subjects stay apart.
    """
    if subjects is None:
        return copies
    subjects = np.unique(subjects, return_inverse=True)[1]
    holds = sparse.csr_array((np.ones(len(copies)), (subjects, copies)))
    links = sparse.block_array([[None, holds], [holds.T, None]])
    joined = connected_components(links)[1][subjects]
    largest = max(LARGEST_SHARE * len(copies), np.bincount(subjects).max())
    return joined if np.bincount(joined).max() <= largest else subjects
