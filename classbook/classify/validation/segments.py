"""Which rows lie on the segment between two others: x = start + t (end - start), with 0 < t < 1.

SMOTE makes its rows that way. `interpolation.py` decides from this geometry whether it was used.
"""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

# Up to this many rows are all tried as a segment's ends. If there are more, only a row's neighbours
# are tried. They are sought twice: by the columns as they stand, and by the standardised columns.
MAX_TRIED_IN_FULL = 160
NEIGHBOURS = 30
ROWS_AT_ONCE = 16
MAX_DECIMALS = 6
FLOAT32_ERROR = 2e-7  # Many programs interpolate in 32 bits.
# A number's step is its last decimal. A row may miss the line by this many, as it has been rounded.
MAX_MISS = 1.5
# A column's standard deviation must have this many steps, for it to show a line at all.
MIN_STEPS = 5
SAMPLE_ROWS = 1000
MARGIN = 0.02  # A row that is nearer than this to a segment's end is a near copy of that.
PARALLEL_COSINE = 0.9999
MAX_PARALLEL_SHARE = 0.15  # At most this share of the pairs of SMOTE's lines are parallel.


@dataclass
class Places:
    """Where some rows lie on the segments that pass closest to them."""

    lines: NDArray  # Each line runs from a segment's start to its end, in standard deviations.
    t: NDArray  # A row's place along its segment is NaN if the segment misses it.
    # This bounds the chance that some pair of its neighbours passes as close by luck.
    chance: NDArray


class Points:
    """One class's rows, with each column in units of its step.

    A column's *step* is the place of its last decimal, such as 0.01. Rounding then moves a number
    by at most half a unit in any column, so one tolerance serves for all of them.
    """

    def __init__(self, X: NDArray, is_measurement: NDArray) -> None:
        """X is n x d, and `is_measurement` marks the columns that have many different values.

        Every column says which rows are neighbours, but only those can show lines.
        """
        is_filled = np.isnan(X).mean(axis=0) < 0.5
        X = X[:, is_filled]
        sample = np.nan_to_num(X[:: 1 + len(X) // SAMPLE_ROWS])
        decimals = count_decimals(sample).max(axis=0)
        steps = np.where(decimals > MAX_DECIMALS, 0, 10.0**-decimals)
        steps = np.maximum(steps, FLOAT32_ERROR * np.abs(sample).max(axis=0))
        with np.errstate(all="ignore"):  # A column that overflows shows no line.
            points = np.nan_to_num((X - np.nanmean(X, axis=0)) / steps, posinf=0, neginf=0)
            spreads = np.nan_to_num(points.std(axis=0), posinf=0)
        is_fine = is_measurement[is_filled] & (spreads >= MIN_STEPS)
        self.points = points[:, is_fine]
        self.spreads = spreads[is_fine]
        # SMOTE took its neighbours by the columns either as they stand, or standardised.
        relative_steps = steps / steps.max(initial=1)
        self.spaces = [points * relative_steps, points / np.where(spreads > 0, spreads, np.inf)]

    @property
    def can_show_lines(self) -> bool:
        return self.points.shape[1] >= 2

    def with_decoys(self, rows: NDArray) -> tuple[Self, NDArray]:
        """Return these points with a decoy added for each of some rows, and the decoys' positions.

        Each of a decoy's numbers comes from a random neighbour of the row. So it lies where real
        rows do, and is rounded as they are, but is on a line only by luck.
        """
        everyone = np.arange(len(self.points))
        neighbours = nearest_rows(self.spaces[-1], rows, everyone)
        rng = np.random.default_rng(0)
        donors = rng.choice(neighbours, self.points.shape[1], axis=1)
        extended = copy(self)
        extended.points = np.vstack([self.points, np.take_along_axis(self.points, donors, axis=0)])
        extended.spaces = [np.vstack([space, space[rows]]) for space in self.spaces]
        return extended, len(everyone) + np.arange(len(rows))

    def places(self, rows: NDArray, ends: NDArray) -> Places:
        """Look for segments between two of the `ends`, which may include the rows themselves."""
        if len(ends) <= MAX_TRIED_IN_FULL:
            neighbours = np.tile(ends, (len(rows), 1))
        else:
            neighbours = np.hstack([nearest_rows(space, rows, ends) for space in self.spaces])
        parts = np.array_split(np.arange(len(rows)), 1 + len(rows) // ROWS_AT_ONCE)
        pairs = np.hstack([self._closest_pairs(rows[part], neighbours[part]) for part in parts])
        x = self.points[rows]
        start, end = self.points[pairs]
        line = end - start
        t = np.sum((x - start) * line, axis=1) / np.sum(line**2, axis=1).clip(min=1)
        miss = np.abs(start + t[:, None] * line - x).max(axis=1)
        is_on_line = (t > 0) & (t < 1) & (miss <= MAX_MISS) & (pairs != rows).all(axis=0)
        # Some t always fits the column in which the segment is longest. In each other column, a
        # random row fits with a chance of 2 MAX_MISS over the segment's length there. The product
        # of those chances, times the pairs tried, is how many segments would fit by luck.
        windows = 2 * MAX_MISS / np.abs(line).clip(min=2 * MAX_MISS)
        n_pairs = neighbours.shape[1] ** 2 / 2
        chance = n_pairs * windows.prod(axis=1) / windows.min(axis=1)
        return Places(line / self.spreads, np.where(is_on_line, t, np.nan), chance)

    def _closest_pairs(self, rows: NDArray, neighbours: NDArray) -> NDArray:
        """Return 2 x rows: the neighbours on opposite sides whose line passes closest to each."""
        arrows = self.points[neighbours] - self.points[rows, None]
        products = arrows @ arrows.transpose(0, 2, 1)
        squares = np.einsum("nkk->nk", products)
        a = squares[:, :, None]
        b = squares[:, None]
        # A row and two neighbours form a triangle, whose height is the row's distance from their
        # line. That is twice the area over the base, and these are the heights squared. Two
        # neighbours are on opposite sides of the row if their arrows' product is negative.
        heights = (a * b - products**2) / (a + b - 2 * products).clip(min=1)
        heights[products >= 0] = np.inf
        places = np.divmod(heights.reshape(len(rows), -1).argmin(axis=1), neighbours.shape[1])
        return neighbours[np.arange(len(rows)), np.array(places)]


def run_all_ways(lines: NDArray) -> bool:
    """Say whether some lines, given as an m x d matrix, run in many directions, as SMOTE's do.

    Real rows that follow a few fixed rates, as a tax does, lie on as few lines.
    """
    directions = lines / np.linalg.norm(lines, axis=1, keepdims=True)
    is_parallel = np.abs(directions @ directions.T) > PARALLEL_COSINE
    return bool(is_parallel.mean() <= MAX_PARALLEL_SHARE)


def count_decimals(X: NDArray) -> NDArray:
    """Return each number's decimals, or one more than MAX_DECIMALS. A blank has none."""
    with np.errstate(all="ignore"):
        has_more = [np.abs(X.round(count) - X) > 0 for count in range(MAX_DECIMALS + 1)]
    return np.sum(has_more, axis=0)


def usual_decimals(samples: Iterable[NDArray]) -> NDArray:
    """Return each column's decimals in the class that has the fewest, given a sample of each."""
    return np.min([count_decimals(sample).max(axis=0) for sample in samples], axis=0)


def has_more_decimals(X: NDArray, decimals: NDArray) -> NDArray:
    """Mark the numbers that have more decimals than their column's usual ones."""
    with np.errstate(all="ignore"):
        scales = 10.0**decimals
        return (np.abs(np.rint(X * scales) / scales - X) > 0) & (decimals <= MAX_DECIMALS)


def some_rows(rows: NDArray, count: int) -> NDArray:
    """Return a random few, which are the same each time."""
    return np.random.default_rng(0).permutation(rows)[:count]


def nearest_rows(space: NDArray, rows: NDArray, ends: NDArray, count: int = NEIGHBOURS) -> NDArray:
    """Return rows x count: those of the `ends` that are nearest to each row, the nearest first."""
    tree = KDTree(space[ends], balanced_tree=False, compact_nodes=False)
    # In many columns an exact search is slow, and nearly the nearest serve as well.
    return ends[tree.query(space[rows], min(count, len(ends)), eps=1)[1]]
