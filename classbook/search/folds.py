"""Which rows a fit gets: the folds, the rows that must share one, and samples that grow."""

import math
import time
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from classbook.errors import InputError
from classbook.search.plan import Plan
from crossval import assign_folds

Folds = list[tuple[np.ndarray, np.ndarray]]
Seed = int | np.random.Generator

FOLDS = 5
LARGE_TABLE_ROWS = 20_000  # A larger table is cut into ten folds, and only some are tested.
# This many held-out rows outside the commonest class are enough for early stopping, for
# blending and for the estimate.
ENOUGH_TEST_ROWS = 3000
ENOUGH_GROUPS = 300  # Those rows must come from this many groups.
# This many equal rows with different labels are just a common input. Fewer may be copies, of which
# one was mislabelled.
MIN_ROWS_OF_COMMON_INPUT = 10
LEADING_ROWS = 3  # Every sample holds this many rows of each class.
MAX_GROWTH = 4  # The time of a longer leap from one sample to the next is too hard to predict.
MIN_GROWTH = 1.2  # A smaller gain in rows is not worth another fit.


def plan_folds(y: np.ndarray, copies: np.ndarray, plan: Plan, rng: Seed = 0) -> Folds:
    """Return (train, test) index pairs. The fold with the most to learn from comes first.

    No test row is a copy of a training row, by `copies` from `group_copies`. If the plan has groups
    or times, each test row is also of a new group, or of a later period.
    """
    if plan.groups is not None and len(np.unique(plan.groups)) == 1:
        raise InputError("Every row is in the same group, so no group can be held out.")
    n_folds, n_tested = _numbers_of_folds(y)
    if plan.times is not None:
        folds = _without_copied_tests(_time_folds(plan.times, n_folds), copies)[:n_tested]
        groupings = [] if plan.groups is None else [plan.groups]
        return reduce(_with_new_groups, [*groupings, *plan.further_groups], folds)
    folds = make_folds(y, join_groups(copies, plan.groups), n_folds, rng)
    folds = reduce(_with_new_groups, plan.further_groups, folds)
    # A few subjects tell little of the others, however many rows they have.
    if plan.groups is not None:
        n_tested = max(n_tested, math.ceil(n_folds * ENOUGH_GROUPS / len(np.unique(plan.groups))))
    return folds[:n_tested]


def _numbers_of_folds(y: np.ndarray) -> tuple[int, int]:
    """Return how many folds to cut the rows into, and how many of those to test.

    A large table gets ten, of which just enough are tested to have ENOUGH_TEST_ROWS. If that would
    take more than five, it gets ordinary 5-fold cross-validation, as a small table does.
    """
    n_folds = 2 * FOLDS
    n_outside_commonest = max(1, len(y) - np.bincount(y).max())
    n_needed = math.ceil(n_folds * ENOUGH_TEST_ROWS / n_outside_commonest)
    if len(y) <= LARGE_TABLE_ROWS or n_needed > FOLDS:
        return FOLDS, FOLDS
    return n_folds, max(2, n_needed)


def _without_copied_tests(folds: Folds, copies: np.ndarray) -> Folds:
    """Drop each test row that is a copy of a training row, unless that would leave no test row."""
    fresh = [(train, test[~np.isin(copies[test], copies[train])]) for train, test in folds]
    return [(train, test) for train, test in fresh if len(test)] or folds


def _with_new_groups(folds: Folds, groups: np.ndarray) -> Folds:
    """Return smaller folds, in which no test row's group has a training row.

    Groups may run through all the folds, as patients do through time. So each fold tests a third
    of them, and trains on the others. If the table is too small to leave any fold with both
    training and test rows, the folds are returned as they were.
    """
    thirds = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % 3
    stricter = []
    for number, (train, test) in enumerate(folds):
        is_new = ~np.isin(groups[test], groups[train])
        test = test[is_new | (thirds[test] == number % 3)]
        stricter.append((train[~np.isin(groups[train], groups[test])], test))
    return [(train, test) for train, test in stricter if len(train) and len(test)] or folds


def plan_of_part(plan: Plan, part: np.ndarray) -> Plan:
    """Return the plan for some rows, less its groups or times if those rows have only one."""
    inner = plan.of_rows(part)
    groups, times = (
        v if v is not None and np.ptp(v) else None for v in (inner.groups, inner.times)
    )
    return replace(inner, groups=groups, times=times)


def make_folds(y: np.ndarray, groups: np.ndarray, count: int, rng: Seed) -> Folds:
    """Return up to `count` stratified (train, test) index pairs that never divide a group."""
    labels = y[np.unique(groups, return_index=True)[1]]
    if len(labels) == 1:  # A single row leaves nothing to hold out.
        return [(np.arange(len(y)), np.arange(len(y)))]
    fold = assign_folds(labels, count, rng)[groups]
    return [(np.flatnonzero(fold != f), np.flatnonzero(fold == f)) for f in np.unique(fold)]


def _time_folds(times: np.ndarray, count: int) -> Folds:
    """Cut the rows into up to `count` + 1 periods of about equal size, and return their folds.

    Each period but the first is tested after training on all the earlier ones. The latest is first.
    """
    levels = np.arange(1, count + 1) / (count + 1)
    ends = np.unique(np.quantile(times, levels, method="lower"))
    period = np.searchsorted(ends[ends < times.max()], times)
    if period.max() == 0:  # Nearly every row has the last time.
        period = 1 * (times == times.max())
    periods = np.unique(period)[1:][::-1]
    if not len(periods):
        raise InputError("Every row has the same time, so there is no past to train on.")
    return [(np.flatnonzero(period < p), np.flatnonzero(period == p)) for p in periods]


def sample_order(y: np.ndarray, rng: Seed = 0) -> np.ndarray:
    """Return the rows shuffled, with a few of each class first, so any head is a fair sample."""
    order = np.random.default_rng(rng).permutation(len(y))
    rank = ranks_in_class(y[order])
    return order[np.argsort(np.minimum(rank, LEADING_ROWS), kind="stable")]


def growing_samples(
    first: int, total: int, deadline: float, power: float = 2, seconds: float | None = None
) -> Iterator[int]:
    """Yield larger and larger numbers of rows, while the caller's next fit should end in time.

    A fit cannot be interrupted, so each is timed. Time is assumed to grow as rows ** `power`, and
    2 suits a kernel machine. Pass `seconds` if the `first` rows have been fitted already, in that
    time. That size is then skipped.
    """
    rows = first
    while True:
        if seconds is None:
            if MIN_GROWTH * rows > total:
                rows = total
            start = time.time()
            yield rows
            seconds = time.time() - start
        affordable_growth = (max(0, deadline - time.time()) / max(seconds, 1e-6)) ** (1 / power)
        more = min(total, int(rows * min(MAX_GROWTH, affordable_growth)))
        if more <= rows or more < min(total, MIN_GROWTH * rows):
            return
        rows = more
        seconds = None


def ranks_in_class(y: np.ndarray) -> np.ndarray:
    """Number each class's rows from 0."""
    order = np.argsort(y, kind="stable")
    ranks = np.empty(len(y), int)
    ranks[order] = np.arange(len(y)) - np.searchsorted(y[order], y[order])
    return ranks


def group_copies(X: np.ndarray | sparse.sparray | sparse.spmatrix, y: np.ndarray) -> np.ndarray:
    """Number the rows from 0, giving copies of a row one number so that they share a fold.

    Some rows repeat without being copied, and will again in new data: those that independent
    whole-number columns would produce anyway, and frequent ones whose labels differ, such as
    "Where is my order?". And if all of a class's rows are equal, they are not grouped: the fold
    that tested them would have none to learn from.
    """
    n = len(y)
    row_ids = _number(map(np.ndarray.tobytes, X) if isinstance(X, np.ndarray) else _contents(X))
    if row_ids.max() == n - 1:
        return row_ids
    # Equal rows have one ID. Each distinct pair of a class and an ID is coded as one number.
    pairs = np.unique(y.astype(np.int64) * n + row_ids)
    n_distinct_in_class = np.bincount(pairs // n)
    n_labels_of_row = np.bincount(pairs % n)
    is_common_input = (np.bincount(row_ids) >= MIN_ROWS_OF_COMMON_INPUT) & (n_labels_of_row > 1)
    is_no_copy = (n_distinct_in_class[y] == 1) | is_common_input[row_ids]
    if isinstance(X, np.ndarray):
        is_no_copy |= log_chance(X) >= -np.log(n)
    return _number(np.where(is_no_copy, n + np.arange(n), row_ids).tolist())


def _number(keys: Iterable[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _contents(X: sparse.sparray | sparse.spmatrix) -> Iterator[bytes]:
    X = X.tocsr().sorted_indices()
    for start, end in pairwise(X.indptr):
        yield X.indices[start:end].tobytes() + X.data[start:end].tobytes()


def log_chance(X: np.ndarray) -> np.ndarray:
    """Return the log of each row's chance, were the columns drawn independently.

    A value with a fraction is taken never to repeat by chance, so its row gets minus infinity.
    """
    total = np.zeros(len(X))
    for column in X.T:
        _, value, count = np.unique(column, return_inverse=True, return_counts=True)
        total += np.where(column % 1 > 0, -np.inf, np.log(count[value] / len(X)))
    return total


def join_groups(copies: np.ndarray, subjects: np.ndarray | None) -> np.ndarray:
    """Number the groups that no fold may divide: subjects, joined where they share a row.

    A row that many subjects share is a common input, which new subjects will bring too. Where
    such rows would chain the subjects into a group too large to hold out, subjects stay apart.
    """
    if subjects is None:
        return copies
    subjects = np.unique(subjects, return_inverse=True)[1]
    holds = sparse.csr_array((np.ones(len(copies)), (subjects, copies)))
    links = sparse.block_array([[None, holds], [holds.T, None]])
    joined = connected_components(links)[1][subjects]
    largest = max(len(copies) / FOLDS, np.bincount(subjects).max())
    return joined if np.bincount(joined).max() <= largest else subjects
