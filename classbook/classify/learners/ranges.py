"""Columns of numbers as counts by range and class, which is all that naive Bayes keeps of them.

A wide table has many short columns, so several are worked on at once. Each array has a line for
each of the d columns, and a short line is padded: with infinity for numbers, and 0 for counts.
"""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from classbook.columnwise import search_each, take_each
from classbook.privacy import min_group_size
from classbook.privacy.numbers import round_between

MAX_VALUES = 1024  # This many of a column's values are counted apart, until they are pooled.
BATCH_ROWS = 8192  # Rows are counted in batches, which bounds the memory.


class RangeCounts:
    """`edges` is d x edges, and `counts` is d x levels x K.

    Level 0 is the blank, and the others are the ranges between the edges. Good ranges depend on
    all the rows. So these are first counted by value, and `pool` then adds them to the ranges.
    Only the ranges are ever stored.
    """

    def __init__(self, n_columns: int) -> None:
        self.edges = np.zeros((n_columns, 0))
        self.counts = np.zeros((n_columns, 2, 0))
        self._waiting = _ValueCounts(n_columns)

    @classmethod
    def of(cls, edges: Sequence[Sequence[float]], counts: Sequence[NDArray]) -> "RangeCounts":
        """Return the object for which `each_column` gives these."""
        ranges = cls(len(edges))
        n_edges = max(map(len, edges), default=0)
        n_classes = max((each.shape[1] for each in counts), default=0)
        ranges.edges = np.full((len(edges), n_edges), np.inf)
        ranges.counts = np.zeros((len(edges), n_edges + 2, n_classes))
        for j, (own_edges, own_counts) in enumerate(zip(edges, counts, strict=True)):
            ranges.edges[j, : len(own_edges)] = own_edges
            ranges.counts[j, : len(own_edges) + 2] = own_counts
        return ranges

    @property
    def n_edges(self) -> NDArray:
        """Each column's number of edges."""
        return np.sum(self.edges < np.inf, axis=1)

    def each_column(self) -> list[tuple[list[float], NDArray]]:
        """Return each column's edges and its levels x K counts, with no padding."""
        lines = zip(self.edges, self.counts, self.n_edges, strict=True)
        return [(edges[:n].tolist(), counts[: n + 2]) for edges, counts, n in lines]

    def levels(self, X: NDArray) -> NDArray:
        """Return the level of each of d x n numbers."""
        return np.where(np.isnan(X), 0, 1 + search_each(self.edges, X))

    def add(self, X: NDArray, y: NDArray, n_classes: int) -> None:
        """Count d x n numbers, whose rows are of the n classes y."""
        self.counts = _with_classes(self.counts, n_classes)
        columns, rows = np.isnan(X).nonzero()
        np.add.at(self.counts, (columns, 0, y[rows]), 1)
        for start in range(0, len(y), BATCH_ROWS):
            batch = slice(start, start + BATCH_ROWS)
            self._waiting.add(X[:, batch], y[batch], n_classes)

    def pool(self, n_ranges: int) -> None:
        """Move the rows that `add` counted by value into the ranges, cutting new ranges as needed.

        A first fit cuts each column into up to `n_ranges` ranges of about equal numbers of rows. An
        update keeps the old edges, and cuts a range into k parts if its new rows are k / n_ranges
        of all the column's rows so far.
        """
        waiting = self._waiting
        self._waiting = _ValueCounts(len(self.edges))
        if not waiting.values.size:
            return
        edges = _distinct(np.hstack([self.edges, self._new_edges(waiting, n_ranges)]))
        added = _summed(waiting.counts, search_each(edges, waiting.values), edges.shape[1] + 1)
        # Where in a range its earlier rows lay is not known, so they are spread like the new.
        lower_ends = np.pad(edges, [(0, 0), (1, 0)], constant_values=-np.inf)
        upper_ends = np.pad(edges, [(0, 0), (0, 1)], constant_values=np.inf)
        # Each new range lies inside one old range, its parent, and gets a share of its counts.
        parents = search_each(self.edges, upper_ends)
        sizes = added.sum(axis=2).clip(min=1) * (lower_ends < np.inf)
        shares = sizes / _group_totals(sizes, parents)
        earlier = np.take_along_axis(self.counts, 1 + parents[..., None], axis=1)
        self.counts = np.hstack([self.counts[:, :1], added + shares[..., None] * earlier])
        self.edges = edges

    def _new_edges(self, waiting: "_ValueCounts", n_ranges: int) -> NDArray:
        """Return the round numbers that split each range among its waiting values."""
        sizes = waiting.counts.sum(axis=2)  # Each waiting value has its number of rows.
        n_filled = self.counts[:, 1:].sum(axis=(1, 2)) + sizes.sum(axis=1)
        n_rows = round(n_filled[0] + self.counts[0, 0].sum())  # Any column gives the same total.
        min_size = min_group_size(n_rows)
        ranges = search_each(self.edges, waiting.values)  # It lies in this one of the old ranges.
        # Each value gets the number of parts for its own range. A first fit has one range in all.
        n_parts = n_ranges * _group_totals(sizes, ranges) // n_filled.clip(min=1)[:, None]
        is_end = _quantile_ends(sizes, ranges, n_parts)
        lowest, highest = waiting.bounds()
        lowest_next = np.pad(lowest[:, 1:], [(0, 0), (0, 1)], constant_values=np.inf)
        gaps = np.zeros(sizes.shape)
        gaps[is_end] = lowest_next[is_end] / 2 - highest[is_end] / 2
        is_kept = self._private_cuts(sizes, ranges, is_end, gaps, min_size)
        edges = np.full(sizes.shape, np.inf)
        edges[is_kept] = round_between(highest[is_kept], lowest_next[is_kept])
        return edges

    def _private_cuts(
        self, sizes: NDArray, ranges: NDArray, is_end: NDArray, gaps: NDArray, min_size: int
    ) -> NDArray:
        """Mark those of the cuts after `is_end` that leave every range `min_size` rows.

        The cuts at the widest `gaps` are taken first, so that no range joins two clusters.
        """
        order = np.lexsort((-gaps, ~is_end))
        # A cut is given as the number of waiting rows below it, and so is each old edge.
        totals = sizes.cumsum(axis=1)
        range_totals = _summed(sizes[..., None], ranges, self.edges.shape[1] + 1).cumsum(axis=1)
        is_kept = np.zeros(sizes.shape, bool)
        for j, n_ends in enumerate(is_end.sum(axis=1).tolist()):
            ends = order[j, :n_ends]
            taken = [0, *range_totals[j, :, 0].tolist()]
            is_kept[j, ends] = _far_enough_apart(totals[j, ends].tolist(), taken, min_size)
        return is_kept


def _quantile_ends(sizes: NDArray, ranges: NDArray, n_parts: NDArray) -> NDArray:
    """Mark the values after which a range would be cut into its `n_parts` even parts.

    A range with no more values than parts is cut after each. Its last value is never marked.
    """
    is_filled = sizes > 0
    has_next = np.zeros(sizes.shape, bool)
    has_next[:, :-1] = is_filled[:, 1:] & (ranges[:, 1:] == ranges[:, :-1])
    # A value that fills many parts, such as 0, uses up only one.
    capped = np.minimum(sizes, (_group_totals(sizes, ranges) // n_parts.clip(min=1)).clip(min=1))
    # The rows up to each value are counted from the start of its own range.
    running = capped.cumsum(axis=1)
    is_first = np.diff(ranges, axis=1, prepend=-1) != 0
    before_firsts = np.where(is_first, running - capped, 0)
    in_earlier_ranges = np.maximum.accumulate(before_firsts, axis=1)
    up_to = running - in_earlier_ranges
    total = _group_totals(capped, ranges).clip(min=1)
    parts_done = np.minimum(up_to * n_parts // total, n_parts - 1)
    parts_done_before = (up_to - capped) * n_parts // total
    is_quantile = parts_done > parts_done_before
    # A quantile that falls on the last value moves to the one before it.
    is_quantile[:, :-1] |= is_quantile[:, 1:] & ~has_next[:, 1:]
    has_room = _group_totals(is_filled, ranges) <= n_parts
    return has_next & (n_parts >= 2) & (is_quantile | has_room)


def _far_enough_apart(cuts: list[float], taken: list[float], min_size: int) -> list[bool]:
    """Take the cuts in turn, but none that would leave a range too few rows.

    Each cut, and each that is `taken` already, is given as the number of rows below it.
    """
    are_kept = []
    for cut in cuts:
        place = bisect_left(taken, cut)
        are_kept.append(taken[place - 1] + min_size <= cut <= taken[place] - min_size)
        if are_kept[-1]:
            taken.insert(place, cut)
    return are_kept


class _ValueCounts:
    """Counts by value and class. A column with over MAX_VALUES values has them all rounded.

    Rounding zeroes a float's last bits, so that near values merge. As few bits are lost as will do,
    which depends only on the set of values, and not on their order or their batches.
    """

    def __init__(self, n_columns: int) -> None:
        self.values = np.zeros((n_columns, 0))
        self.counts = np.zeros((n_columns, 0, 0))
        self.lost_bits = np.zeros((n_columns, 1), int)

    def add(self, X: NDArray, y: NDArray, n_classes: int) -> None:
        is_blank = np.isnan(X)
        X = np.where(is_blank, np.inf, X)
        values = _distinct(np.hstack([self.values, self._shortened(X)]))
        while (has_too_many := np.sum(values < np.inf, axis=1) > MAX_VALUES).any():
            self.lost_bits[has_too_many] = _bits_to_lose(values[has_too_many])
            values = _distinct(self._shortened(values))
        places = search_each(values, self._shortened(self.values))
        # The last place takes the padding and the blanks, and is then dropped.
        counts = _summed(_with_classes(self.counts, n_classes), places, values.shape[1] + 1)
        places = np.where(is_blank, values.shape[1], search_each(values, self._shortened(X)))
        cells = (np.arange(len(X))[:, None] * counts.shape[1] + places) * n_classes + y
        counts += np.bincount(cells.ravel(), minlength=counts.size).reshape(counts.shape)
        self.values = values
        self.counts = counts[:, :-1]

    def bounds(self) -> tuple[NDArray, NDArray]:
        """Return the least and the greatest number that each value stands for."""
        farthest = (self.values.view(np.int64) | ((1 << self.lost_bits) - 1)).view(float)
        return np.fmin(self.values, farthest), np.fmax(self.values, farthest)

    def _shortened(self, X: NDArray) -> NDArray:
        return np.where(np.inf > X, without_last_bits(X, self.lost_bits), np.inf)


def _bits_to_lose(values: NDArray) -> NDArray:
    """Return the fewest last bits without which each line has at most MAX_VALUES values."""
    # Two neighbours become one value once the highest bit in which they differ is lost.
    bits = values.view(np.uint64)
    differences = np.where(values[:, 1:] < np.inf, bits[:, 1:] ^ bits[:, :-1], 0)
    largest_lost = np.partition(differences, -MAX_VALUES, axis=1)[:, -MAX_VALUES]
    return np.array([[int(each).bit_length()] for each in largest_lost])


def without_last_bits(x: NDArray, bits: int | NDArray) -> NDArray:
    """Return the numbers with this many last bits set to 0, which keeps their order."""
    return (x.view(np.int64) & (-1 << bits)).view(float) + 0.0  # Adding 0.0 turns -0.0 into 0.0.


def _distinct(X: NDArray) -> NDArray:
    """Return each line's distinct numbers, in order."""
    X = np.sort(X, axis=1)
    X[:, 1:][X[:, 1:] == X[:, :-1]] = np.inf
    X.sort(axis=1)
    return X[:, : np.sum(np.inf > X, axis=1).max(initial=0)].copy()


def _summed(counts: NDArray, groups: NDArray, n_groups: int) -> NDArray:
    """Return the d x n_groups x K sums of d x m x K counts, given each one's group."""
    d, _, n_classes = counts.shape
    firsts = (np.arange(d)[:, None] * n_groups + groups) * n_classes
    cells = firsts[..., None] + np.arange(n_classes)
    sums = np.bincount(cells.ravel(), counts.ravel(), d * n_groups * n_classes)
    return sums.astype(float, copy=False).reshape(d, n_groups, n_classes)


def _group_totals(amounts: NDArray, groups: NDArray) -> NDArray:
    """Return for each of d x m amounts the total of its group, in its own line."""
    totals = _summed(amounts[..., None], groups, groups.max() + 1)
    return take_each(totals[..., 0], groups)


def _with_classes(counts: NDArray, n_classes: int) -> NDArray:
    return np.pad(counts, [(0, 0), (0, 0), (0, n_classes - counts.shape[2])])


def padded(counts: NDArray, n_rows: int, n_classes: int) -> NDArray:
    """Return values x classes counts, with zeros for any new ones."""
    wider = np.zeros((n_rows, n_classes))
    wider[: counts.shape[0], : counts.shape[1]] = counts
    return wider
