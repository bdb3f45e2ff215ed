"""Rows that were made on the line between two others of their class, as SMOTE makes them.

A class's *originals* are the rows that it had before. They *explain* a row that lies well inside
the line between two of them. To *peel* a class is to take out, again and again, the rows that lie
on such a line and hardly by luck, until only originals are left.

Two searches propose the originals: `_leading_rows` by the rows' order, and `_left_by_peeling`.
A proposal stands if it passes both `_were_made_from` and `_lie_all_ways`.
"""

import numpy as np
from numpy.typing import NDArray

from classbook.classify.validation.class_sizes import MAX_CLASSES
from classbook.classify.validation.coded import CodedColumn, most_varied
from classbook.classify.validation.segments import (
    MARGIN,
    SAMPLE_ROWS,
    Points,
    has_more_decimals,
    run_all_ways,
    some_rows,
    usual_decimals,
)
from classbook.reading.kinds.base import MANY_NUMBERS

MAX_COLUMNS = 24  # Rows that lie on a line in all the columns do so in these too.
MIN_CLASS_ROWS = 12
MIN_ORIGINALS = 4
# With a smaller share of a class, such rows are natural, as ratios with a common divisor can be.
MIN_SHARE = 0.15
PROBE_ROWS = 24  # This many rows of a class show whether the rest are worth a search.
MAX_TESTED_ROWS = 300
# The originals must explain this share of the other rows. That must exceed the share of real rows
# that they explain by so much, and by this many standard errors.
MIN_EXPLAINED = 0.6
MIN_EXCESS = 0.3
MIN_Z = 4
GROWTH = 1.5  # Each guess at the number of originals is this many times the last.
MIN_PROBE_HITS = 3
# A row is peeled off only if it would be expected to lie on fewer lines than this by luck alone.
MAX_LUCKY_LINES = 0.05
MAX_LUCKY_LINES_IF_OVERSAMPLED = 10  # Less is needed once the class is known to be oversampled.
MAX_PASSES = 8


def interpolated_rows(columns: list[CodedColumn], y: NDArray, rows: NDArray) -> NDArray:
    """Return those of the `rows` that were interpolated, if some classes have them and some not."""
    numbers = [column for column in columns if column.kind == "number" and not column.is_dated]
    numbers = most_varied(numbers, MAX_COLUMNS)
    # Only a column of many values can show a line. The others help to choose a row's neighbours.
    is_measurement = np.array([len(column.values) > MANY_NUMBERS for column in numbers])
    if is_measurement.sum() < 2 or not 0 < y.max() < MAX_CLASSES:
        return rows[:0]
    X = np.column_stack([column.values[column.codes] for column in numbers])
    members = [rows[y[rows] == k] for k in range(y.max() + 1)]
    large = [own for own in members if len(own) >= MIN_CLASS_ROWS]
    if not large:
        return rows[:0]
    samples = [X[own[:: 1 + len(own) // SAMPLE_ROWS]] for own in large]
    decimals = usual_decimals(samples)
    found = [own[_interpolated_in_class(X[own], is_measurement, decimals)] for own in large]
    # If every class has them, the columns depend on each other. But a class that was too small to
    # test may be the only one that was not oversampled.
    is_everywhere = len(large) == len(members) and all(map(len, found))
    return rows[:0] if is_everywhere else np.concatenate(found)


def _interpolated_in_class(X: NDArray, is_measurement: NDArray, decimals: NDArray) -> NDArray:
    """Return the positions of such rows. Each of two searches proposes a class's originals."""
    rows = np.arange(len(X))
    points = Points(X, is_measurement)
    if not points.can_show_lines:
        return rows[:0]
    # Programs put the new rows last. If the file was shuffled, their decimals may still tell.
    order = np.argsort(has_more_decimals(X, decimals).any(axis=1), kind="stable")
    for search in (_leading_rows, _left_by_peeling):
        originals = search(points, order)
        if originals is None:
            continue
        others = np.delete(rows, originals)
        if len(originals) < MIN_ORIGINALS or len(others) < MIN_SHARE * len(rows):
            continue
        if _were_made_from(points, others, originals) and _lie_all_ways(points, others, originals):
            # In a class that is known to have them, fewer signs are enough for the last few.
            return np.delete(rows, _peeled(points, originals, MAX_LUCKY_LINES_IF_OVERSAMPLED))
    return rows[:0]


def _leading_rows(points: Points, order: NDArray) -> NDArray | None:
    """Return the first rows of the order, if they explain most of the rest."""
    rough_count = _enough_to_explain_the_last(points, order)
    if rough_count is None:
        return None
    # The originals end near there. Somewhat more rows than that surely take them all in, and rows
    # up to further on still are tested: few originals are explained, and most later rows are.
    ends = order[: int(rough_count * GROWTH)]
    window = order[: int(rough_count * GROWTH**2)]
    tested = np.arange(0, len(window), 1 + len(window) // MAX_TESTED_ROWS)
    is_explained = _are_explained(points, window[tested], ends)
    # The change point is where the running shortfall of explained rows is greatest (CUSUM).
    last_original = tested[np.cumsum(is_explained.mean() - is_explained).argmax()]
    return order[: last_original + 1]


def _enough_to_explain_the_last(points: Points, order: NDArray) -> int | None:
    """Return roughly how many of the first rows it takes to explain the last few, if any do."""
    max_originals = int((1 - MIN_SHARE) * len(order))
    last_rows = order[max_originals:][-PROBE_ROWS:]

    def are_enough(count: int) -> bool:
        return _are_explained(points, last_rows, order[:count]).mean() >= MIN_EXPLAINED

    if not are_enough(max_originals):
        return None
    count = MIN_ORIGINALS
    while count < max_originals and not are_enough(count):
        count = int(count * GROWTH)
    return count


def _left_by_peeling(points: Points, rows: NDArray) -> NDArray | None:
    """Return what peeling leaves, if a few probes show that it would take many."""
    n_hits = _can_be_peeled(points, some_rows(rows, PROBE_ROWS), rows, MAX_LUCKY_LINES).sum()
    return None if n_hits < MIN_PROBE_HITS else _peeled(points, rows, MAX_LUCKY_LINES)


def _peeled(points: Points, rows: NDArray, max_lucky_lines: float) -> NDArray:
    """Return what is left of the rows, once those that lie between two others have gone."""
    # A row's two ends are sought among its neighbours, which may all be synthetic rows at first.
    # Each pass removes some of those, and so brings more ends within reach.
    for _ in range(MAX_PASSES):
        is_gone = _can_be_peeled(points, rows, rows, max_lucky_lines)
        rows = rows[~is_gone]
        if not is_gone.any() or len(rows) < MIN_ORIGINALS:
            break
    return rows


def _can_be_peeled(points: Points, rows: NDArray, ends: NDArray, max_lucky_lines: float) -> NDArray:
    """Mark the rows that lie on a line between two of the `ends`, and hardly by luck."""
    places = points.places(rows, ends)
    return ~np.isnan(places.t) & (places.chance < max_lucky_lines)


def _were_made_from(points: Points, others: NDArray, originals: NDArray) -> bool:
    """Say whether the originals explain the `others` far more often than they explain real rows.

    Two sorts of row stand for real ones. The originals themselves lie on lines if the columns
    depend on each other. Decoys, which `Points.with_decoys` makes near the others, lie on lines if
    the columns are coarse, or if lines lie all over.
    """
    tested = some_rows(others, MAX_TESTED_ROWS)
    is_explained = _are_explained(points, tested, originals)
    if is_explained.mean() < MIN_EXPLAINED:
        return False
    with_decoys, decoys = points.with_decoys(tested)
    controls = (
        _are_explained(points, some_rows(originals, MAX_TESTED_ROWS), originals),
        _are_explained(with_decoys, decoys, originals),
    )
    return all(_is_far_commoner(is_explained, control) for control in controls)


def _is_far_commoner(marks: NDArray, control: NDArray) -> bool:
    error = np.r_[marks, control].std() * np.sqrt(1 / len(marks) + 1 / len(control))
    return bool(marks.mean() - control.mean() >= max(MIN_EXCESS, MIN_Z * error))


def _lie_all_ways(points: Points, others: NDArray, originals: NDArray) -> bool:
    """Say whether the lines that the `others` lie on run in many directions."""
    places = points.places(some_rows(others, MAX_TESTED_ROWS), originals)
    return run_all_ways(places.lines[~np.isnan(places.t)])


def _are_explained(points: Points, rows: NDArray, ends: NDArray) -> NDArray:
    """Mark the rows that lie well inside a line between two of the `ends`, by luck or not."""
    t = points.places(rows, ends).t  # It is NaN for a row that lies on no line.
    return (t > MARGIN) & (t < 1 - MARGIN)
