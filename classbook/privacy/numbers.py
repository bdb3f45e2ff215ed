"""Numbers that a model file may hold in place of training's own: round ones, which lie between."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from classbook.columnwise import search_each, take_each
from classbook.privacy import MIN_HOLDERS

# Such small whole numbers are flags, grades and counts, and tell nobody apart.
DIGITS = np.arange(-9, 10)
LARGEST = np.finfo(float).max


def round_between(low: NDArray, high: NDArray) -> NDArray:
    """Return a round number in the middle half of each gap, or `low` if the gap has no room.

    A midpoint would not do: with one end known, it gives the other away.
    """
    middle = low / 2 + high / 2
    with np.errstate(all="ignore"):
        # The middle is rounded to the largest power of ten that fits in half the gap. That unit
        # is up / down, and both are whole numbers, since a float cannot hold 0.1 exactly.
        power = np.floor(np.log10(high / 2 - low / 2))
        up = 10 ** power.clip(min=0)
        down = 10 ** (-power).clip(min=0)
        rounded = np.rint(middle / up * down) * up / down
    unrounded = np.where(middle < high, middle, low)
    return np.where((low < rounded) & (rounded < high), rounded, unrounded)


def rounded_cuts(cuts: ArrayLike, column: ArrayLike) -> NDArray:
    """Return round cuts that part a column's values as these do. A cut belongs to its left."""
    cuts = np.array(cuts, float)
    values = np.unique(np.asarray(column, float))
    values = values[~np.isnan(values)]
    above = np.searchsorted(values, cuts, side="right")
    is_inner = (above > 0) & (above < len(values))
    cuts[is_inner] = round_between(values[above[is_inner] - 1], values[above[is_inner]])
    return cuts


def blurred(points: ArrayLike, column: NDArray, inward: bool = False) -> NDArray:
    """Move each point that is a rare value of the column into the gap beside that value.

    A value is rare if fewer than MIN_HOLDERS rows hold it, and it is not among DIGITS. Other
    points stay. Rare ones move away from the median, so that a column's minimum and maximum still
    take in every row. With `inward`, they move towards it.
    """
    return blurred_each(np.array([points], float), np.array([column], float), inward)[0]


def blurred_each(points: NDArray, columns: NDArray, inward: bool = False) -> NDArray:
    """Blur the d x p points of d columns, which are given as d x n with NaN for a blank."""
    values = np.sort(columns, axis=1)  # The blanks come last.
    n_filled = np.sum(~np.isnan(values), axis=1, keepdims=True)
    # In its sorted column, a point's equals lie at starts:ends, so ends - starts rows hold it.
    starts = search_each(values, points)
    ends = search_each(values, points, after_equals=True)
    is_rare = (starts < ends) & (ends - starts < MIN_HOLDERS)
    is_rare &= ~np.isnan(points) & ~np.isin(points, DIGITS)
    if not is_rare.any():
        return points.copy()

    before_first, after_last = _outer_neighbours(values, n_filled)
    padded = np.hstack([before_first, values, after_last])
    # These are the nearest different values on each side. The padding moves every place up by 1.
    below = take_each(padded, starts)
    above = np.where(ends < n_filled, take_each(padded, ends + 1), after_last)
    is_above_median = (starts + ends) / 2 > n_filled / 2
    moves_up = is_above_median != inward
    gap_lows = np.where(moves_up, points, below)
    gap_highs = np.where(moves_up, above, points)
    moved = points.copy()
    moved[is_rare] = round_between(gap_lows[is_rare], gap_highs[is_rare])
    return moved


def _outer_neighbours(values: NDArray, n_filled: NDArray) -> tuple[NDArray, NDArray]:
    """Return a made-up value before each sorted column's first, and another after its last.

    They give the two ends a gap to move into. Each lies one step out, at the mean spacing of the
    MIN_HOLDERS distinct values at that end, or of as many as there are.
    """
    ranks = np.zeros(values.shape, np.intp)  # Equal values have one rank.
    ranks[:, 1:] = np.cumsum(values[:, 1:] != values[:, :-1], axis=1)
    last_ranks = take_each(ranks, (n_filled - 1).clip(min=0))
    steps = last_ranks.clip(max=MIN_HOLDERS - 1)

    def ranked(rank: NDArray) -> NDArray:
        return take_each(values, search_each(ranks, rank))

    first = values[:, :1]
    before_first = _one_step_out(first, ranked(steps), steps)
    after_last = _one_step_out(ranked(last_ranks), ranked(last_ranks - steps), steps)
    # A column of one value has no spacing, so its neighbours lie at half of its size from it.
    with np.errstate(over="ignore"):
        before_first = np.where(steps > 0, before_first, first - np.abs(first) / 2)
        after_last = np.where(steps > 0, after_last, first + np.abs(first) / 2)
    return before_first.clip(min=-LARGEST), after_last.clip(max=LARGEST)


def _one_step_out(end: NDArray, inner: NDArray, steps: NDArray) -> NDArray:
    """Go on beyond an end, at the mean spacing of the steps that lead to it from `inner`."""
    with np.errstate(all="ignore"):
        out = np.clip(end + end / steps - inner / steps, -LARGEST, LARGEST)
    out[np.sign(out) != np.sign(end)] = 0  # The step never crosses 0.
    return out
