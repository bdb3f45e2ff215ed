"""Numbers that a model file may hold in place of training's own: round ones, which lie between."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from classbook.privacy import MIN_HOLDERS

DIGITS = np.arange(-9, 10)  # These are flags, grades and counts, and tell nobody apart.
LARGEST = np.finfo(float).max


def round_between(low: NDArray, high: NDArray) -> NDArray:
    """Return a round number in the middle half of each gap, or `low` if the gap has no room.

    A midpoint would not do: with one end known, it gives the other away.
    """
    middle = low / 2 + high / 2
    with np.errstate(all="ignore"):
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

    Unless `inward`, points move away from the median, so that two ends still take in every row.
    """
    points = np.array(points, float)
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    is_rare = np.isin(points, values[counts < MIN_HOLDERS]) & ~np.isin(points, DIGITS)
    if not is_rare.any():
        return points
    places = np.searchsorted(values, points[is_rare])
    is_upper = (counts.cumsum() - counts / 2)[places] > counts.sum() / 2
    gaps = places + (is_upper != inward)
    padded = np.r_[_one_step_out(values), values, _one_step_out(values[::-1])]
    points[is_rare] = round_between(padded[gaps], padded[gaps + 1])
    return points


def _one_step_out(values: NDArray) -> float:
    """Return where a value before the first would lie, at the spacing of the first few."""
    first = float(values[0])
    steps = min(MIN_HOLDERS, len(values)) - 1
    if not steps:
        return first / 2
    out = np.clip(first + first / steps - float(values[steps]) / steps, -LARGEST, LARGEST)
    return 0.0 if np.sign(out) != np.sign(first) else out  # Positive values stay so.
