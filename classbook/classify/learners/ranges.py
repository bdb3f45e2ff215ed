"""A column of numbers as counts by range and class, which is all that naive Bayes keeps of it."""

from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray

from classbook.fast.quantiles import capped, quantile_places
from classbook.privacy import min_group_size
from classbook.privacy.numbers import round_between

MAX_VALUES = 1024  # that are counted apart, until they are pooled


class RangeCounts:
    """Row 0 of the counts is the blank's, and the others are the ranges' between the edges.

    Good ranges depend on all the rows. So these are first counted by value, and `pool` then adds
    them to the ranges. Only the ranges are ever stored.
    """

    def __init__(self, edges: NDArray | None = None, counts: NDArray | None = None) -> None:
        self.edges = np.zeros(0) if edges is None else edges
        self.counts = np.zeros((2, 0)) if counts is None else counts
        self._waiting = _ValueCounts()

    def levels(self, x: NDArray) -> NDArray:
        """Return each number's row of the counts."""
        return np.where(np.isnan(x), 0, 1 + np.searchsorted(self.edges, x))

    def add(self, x: NDArray, y: NDArray, n_classes: int) -> None:
        is_blank = np.isnan(x)
        self.counts = padded(self.counts, len(self.counts), n_classes)
        self.counts[0] += np.bincount(y[is_blank], minlength=n_classes)
        self._waiting.add(x[~is_blank], y[~is_blank], n_classes)

    def pool(self, n_ranges: int) -> None:
        """Add the waiting rows. A range that gains several of so many even shares is split."""
        waiting = self._waiting
        self._waiting = _ValueCounts()
        if not len(waiting.values):
            return
        edges = np.union1d(self.edges, self._new_edges(waiting, n_ranges))
        added = np.zeros((len(edges) + 1, self.counts.shape[1]))
        np.add.at(added, np.searchsorted(edges, waiting.values), waiting.counts)
        # Where in a range its earlier rows lay is not known, so they are spread like the new.
        parents = np.searchsorted(self.edges, np.r_[edges, np.inf])
        sizes = added.sum(axis=1).clip(min=1)
        shares = sizes / np.bincount(parents, sizes)[parents]
        self.counts = np.vstack(
            [self.counts[0], added + shares[:, None] * self.counts[1 + parents]]
        )
        self.edges = edges

    def _new_edges(self, waiting: "_ValueCounts", n_ranges: int) -> NDArray:
        sizes = waiting.counts.sum(axis=1)
        n_filled = self.counts[1:].sum() + sizes.sum()
        least = min_group_size(n_filled + self.counts[0].sum())
        levels = self.levels(waiting.values)
        lowest, highest = waiting.bounds()
        gaps = lowest[1:] / 2 - highest[:-1] / 2
        ends: list[int] = []
        for level in np.flatnonzero(np.bincount(levels, sizes) * n_ranges >= 2 * n_filled):
            own = np.flatnonzero(levels == level)
            n_parts = int(n_ranges * sizes[own].sum() // n_filled)
            places = quantile_places(capped(sizes[own], n_parts), n_parts - 1)
            # The widest gaps come first, so that no range joins two clusters.
            places = places[np.argsort(-gaps[own[places]], kind="stable")]
            ends += own[_far_enough_apart(places, sizes[own], least)].tolist()
        return round_between(highest[ends], lowest[1:][ends])


def _far_enough_apart(ends: NDArray, sizes: NDArray, least: int) -> list[int]:
    """Take the ranges' last values in turn, but none that would leave a range too few rows."""
    totals = sizes.cumsum().tolist()
    taken = [0, totals[-1]]  # the rows below each edge
    kept = []
    for end in ends.tolist():
        place = bisect_left(taken, totals[end])
        if taken[place - 1] + least <= totals[end] <= taken[place] - least:
            taken.insert(place, totals[end])
            kept.append(end)
    return kept


class _ValueCounts:
    """Counts by value and class. If the values are too many, all lose as few last bits as will do.

    That number depends only on the set of values, and so not on how they arrived.
    """

    def __init__(self) -> None:
        self.values = np.zeros(0)
        self.counts = np.zeros((0, 0))
        self.lost_bits = 0

    def add(self, x: NDArray, y: NDArray, n_classes: int) -> None:
        values = np.union1d(self.values, without_last_bits(x, self.lost_bits))

        def are_few_enough(bits: int) -> bool:
            cut = without_last_bits(values, bits)
            return bool(np.count_nonzero(cut[1:] != cut[:-1]) < MAX_VALUES)

        self.lost_bits = bisect_left(range(64), True, self.lost_bits, key=are_few_enough)
        earlier = self.values
        self.values = np.unique(without_last_bits(values, self.lost_bits))
        counts = np.zeros((len(self.values), n_classes))
        np.add.at(counts, self._places(earlier), padded(self.counts, len(earlier), n_classes))
        np.add.at(counts, (self._places(x), y), 1)
        self.counts = counts

    def bounds(self) -> tuple[NDArray, NDArray]:
        """Return the least and the greatest number that each value stands for."""
        farthest = (self.values.view(np.int64) | ((1 << self.lost_bits) - 1)).view(float)
        return np.minimum(self.values, farthest), np.maximum(self.values, farthest)

    def _places(self, x: NDArray) -> NDArray:
        return np.searchsorted(self.values, without_last_bits(x, self.lost_bits))


def without_last_bits(x: NDArray, bits: int) -> NDArray:
    """Return the numbers with so many last bits set to 0, which keeps their order."""
    return (x.view(np.int64) & (-1 << bits)).view(float) + 0.0  # + 0.0 turns -0.0 into 0.0


def padded(counts: NDArray, n_rows: int, n_classes: int) -> NDArray:
    wider = np.zeros((n_rows, n_classes))
    wider[: counts.shape[0], : counts.shape[1]] = counts
    return wider
