"""Rows whose numbers fall between the values that real rows use.

Many columns have a *grid* of values that recur, such as rates of interest, or round amounts. A row
that was interpolated falls off the grid, even once it has been rounded to the column's decimals. A
model learns that trace easily, and no new row has it.
"""

import numpy as np
from numpy.typing import NDArray

from classbook.classify.validation.class_sizes import MAX_CLASSES
from classbook.classify.validation.coded import CodedColumn
from classbook.classify.validation.crowding import is_crowded
from classbook.classify.validation.distances import StandardDistances, varied_cells
from classbook.classify.validation.segments import SAMPLE_ROWS, some_rows
from classbook.classify.validation.straightness import MIN_Z_WITH_A_SECOND_SIGN, straightness

MIN_ROWS = 100  # A smaller class shows no grid, and is too small to be told from chance.
MIN_SHARE = 0.15  # Oversampling adds at least this share of a class.
MIN_VALUES = 3  # Oversampling copies a column of two values, and does not interpolate it.
NEARBY_VALUES = 5  # This many values on each side show how well a grid is known at some place.
MAX_COUNT = 20  # A value counts as this many rows at most, or a common 0 would make a grid alone.
MAX_RARE_COUNT = 2  # A value that was seen no more often may be that of a row and its copy.
MAX_CHANCE = 0.5  # If real rows bring a new value more often than this, the column has no grid.
# A column shows the trace if at least this share of a class's rows are off its grid beyond those
# that chance explains, and if that is this many standard errors.
MIN_EXCESS = 0.1
MIN_Z = 4


def rows_off_the_grid(columns: list[CodedColumn], y: NDArray) -> NDArray:
    """Return the positions of the rows that are off the grid, and so were probably interpolated.

    A class must have many of them, and must also be crowded (`crowding.py`) or have rows that lie
    on lines (`straightness.py`).
    """
    found = [np.arange(0)]
    cells = varied_cells(columns)
    numbers = [c for c in cells if c.kind == "number" and len(c.values) >= MIN_VALUES]
    classes = [np.flatnonzero(y == k) for k in np.flatnonzero(np.bincount(y) >= MIN_ROWS)]
    if not numbers or not 2 <= len(classes) <= MAX_CLASSES:
        return found[0]

    def values_per_row(rows: NDArray) -> float:
        n_values = sum(np.count_nonzero(np.bincount(c.codes[rows])) for c in numbers)
        return n_values / len(rows)

    # The class whose values recur the most is taken to be real, and shows the grids.
    real_rows = min(classes, key=values_per_row)
    for rows in classes:
        is_off = _are_off_the_grid(numbers, rows, real_rows)
        if not MIN_SHARE <= is_off.mean() < 1:
            continue
        # Where each subject's values recur, every class is off the grid of every other.
        if _are_off_the_grid(numbers, real_rows, rows).mean() >= MIN_SHARE:
            continue
        if not _lie_among(StandardDistances.of(cells), rows[is_off], rows[~is_off]):
            continue
        # A real class may be off the grid too, so a second sign of interpolation is needed.
        if is_crowded(cells, rows, real_rows) or _is_fairly_straight(columns, y, y[rows[0]]):
            found.append(rows[is_off])
    return np.concatenate(found)


def _is_fairly_straight(columns: list[CodedColumn], y: NDArray, k: int) -> bool:
    return straightness(columns, y).get(k, 0) > MIN_Z_WITH_A_SECOND_SIGN


def _lie_among(points: StandardDistances, made: NDArray, originals: NDArray) -> bool:
    """Say whether some rows lie among those that they would have been made from.

    If they lie elsewhere, they are a part of their class that the other class has nothing like.
    """
    originals = some_rows(originals, SAMPLE_ROWS)
    to_nearest = points.between(some_rows(made, SAMPLE_ROWS), originals).min(axis=1)
    # An original's neighbourhood reaches as far as this many of the others.
    n_neighbours = min(int(np.sqrt(len(originals))), len(originals) - 1)
    reaches = np.sort(points.between(originals, originals), axis=1)[:, n_neighbours]
    return bool(np.median(to_nearest) <= np.median(reaches))


def _are_off_the_grid(numbers: list[CodedColumn], rows: NDArray, real_rows: NDArray) -> NDArray:
    """Mark those of one class's `rows` that are off the grids of the `real_rows`.

    Real rows have new values too. So a row is marked only if the columns in which it has them, and
    those in which it has none, are likelier in its own class than in a real one (naive Bayes).
    """
    log_ratios = np.zeros(len(rows))
    for column in numbers:
        counts = np.bincount(column.codes[real_rows], minlength=len(column.values))
        counts[np.isnan(column.values)] = 0
        codes = column.codes[rows]
        is_new = counts[codes] == 0
        chance_at = _chances_of_new_values(counts)
        chances = chance_at[codes]
        if chances.mean() > MAX_CHANCE:
            continue
        n_unexplained = np.sum(is_new - chances)
        # The chances are themselves estimates, from the real rows. Their error grows where a class
        # has many rows and the real ones are few, as it does in a column's long tail.
        variance_at = chance_at * (1 - chance_at)
        variance = variance_at[codes].sum()
        error = np.sqrt(variance * (1 + variance / max(variance_at @ counts, 1)))
        if n_unexplained > max(MIN_Z * error, MIN_EXCESS * len(rows)):
            # In the class, a row that chance leaves on the grid is off it with this probability.
            excess = n_unexplained / (1 + np.sum(1 - chances))
            own_chances = chances + (1 - chances) * excess
            log_ratios += np.log(np.where(is_new, own_chances / chances, 1 - excess))
    return log_ratios > 0


def _chances_of_new_values(counts: NDArray) -> NDArray:
    """Return, at each value of a column, the chance that a real row there brings a new one.

    `counts` has each value's number of real rows. The chance is the share of the rows nearby whose
    value is rare (after Good, 1953). The side that is known less well counts, so the chance
    rises to 1 at the ends of the real rows' range.
    """
    used = np.flatnonzero(counts)
    n_rows = np.r_[0, counts[used].clip(max=MAX_COUNT).cumsum()]
    n_rare = np.r_[0, np.where(counts[used] <= MAX_RARE_COUNT, counts[used], 0).cumsum()]

    def share_of_rare(starts: NDArray, ends: NDArray) -> NDArray:
        return (1 + n_rare[ends] - n_rare[starts]) / (1 + n_rows[ends] - n_rows[starts])

    ends = np.searchsorted(used, np.arange(len(counts)), "right")
    below = share_of_rare(np.maximum(ends - NEARBY_VALUES, 0), ends)
    starts = np.searchsorted(used, np.arange(len(counts)), "left")
    above = share_of_rare(starts, np.minimum(starts + NEARBY_VALUES, len(used)))
    return np.maximum(below, above)
