"""Whether a class's rows lie between two of their neighbours far more often than luck explains.

Once SMOTE's rows have been rounded and shuffled, no one row proves that it was made, as real rows
in a few coarse columns lie on such lines too. So the evidence of many rows is averaged, and is
compared with that of *decoys*, which are the same rows moved a little. A real row is no likelier
to lie on a line than its decoy is.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classbook.classify.validation.class_sizes import MAX_CLASSES
from classbook.classify.validation.coded import CodedColumn, factorize_rows, first_rows
from classbook.classify.validation.distances import varied_cells
from classbook.classify.validation.segments import (
    FLOAT32_ERROR,
    MARGIN,
    nearest_rows,
    run_all_ways,
    some_rows,
)

MIN_ROWS = 40
MAX_ROWS = 20_000
MAX_LINE_COLUMNS = 8  # A row that lies on a line in this many columns is hardly ever there by luck.
NEIGHBOURS = 8  # SMOTE usually draws a line to one of a row's five nearest.
PAIRS = np.triu_indices(NEIGHBOURS, 1)
MAX_MISS = 0.51  # Rounding moves a number by up to half a step.
# A row's evidence is the logarithm of the odds against luck. It is capped, so that a few rows that
# lie on a line by nature cannot decide.
MAX_EVIDENCE = 9
# A line does not count if its two ends are equal in at least this share of the columns. Real rows
# that share values, such as purchases of the same quantity, often lie on such lines.
MAX_LEVEL_SHARE = 1 / 3
FIRST_PROBES = 50  # Most classes are cleared by this many rows, with no decoys.
PROBES = 500
DECOYS = 3
# A decoy is moved by this share of the difference between two of the row's neighbours. So it stays
# on any curve or plane on which the columns lie by nature.
DECOY_SHIFT = 0.3
MIN_EXCESS = 0.25  # A class's excess of evidence must be this much higher than another class's.
# The callers compare the result of `straightness` with these. Real classes that follow a few paths,
# as a machine's readings do, reach nine standard errors. So below MIN_Z, a class must also be
# crowded (`clumping.py`) or have numbers that real rows do not use (`off_grid.py`).
MIN_Z = 10
MIN_Z_WITH_A_SECOND_SIGN = 4.5


@dataclass(frozen=True, order=True)
class _Excess:
    """How much more evidence a class's rows have than their decoys, on average."""

    mean: float = 0
    standard_error: float = 0


def straightness(columns: list[CodedColumn], y: NDArray) -> dict[int, float]:
    """Return the classes that are straighter than another, and by how many standard errors."""
    cells = varied_cells(columns)
    if sum(map(_can_be_interpolated, cells)) < 2 or y.max() >= MAX_CLASSES:
        return {}
    distinct = first_rows(factorize_rows(cells))
    members = {k: distinct[y[distinct] == k] for k in np.unique(y).tolist()}
    excesses = {
        k: _Lines(cells, some_rows(rows, MAX_ROWS)).excess()
        for k, rows in members.items()
        if len(rows) >= MIN_ROWS
    }
    usual = min(excesses.values(), default=_Excess())
    found = {}
    for k, own in excesses.items():
        difference = own.mean - max(0, usual.mean)
        if difference > MIN_EXCESS:
            found[k] = difference / np.hypot(own.standard_error, usual.standard_error)
    return found


def _can_be_interpolated(column: CodedColumn) -> bool:
    """Oversampling copies a category, or a column of two values, from one end of the line."""
    return column.kind == "number" and np.isfinite(column.values).sum() > 2


def _step(column: CodedColumn) -> float:
    """Return the smallest gap between a column's values, which is what they were rounded to."""
    values = column.values[np.isfinite(column.values)]
    return max(np.diff(values).min(), FLOAT32_ERROR * np.abs(values).max())


@dataclass
class _Segments:
    """The lines between each pair of the neighbours of m rows, in d columns.

    Each column is measured in units of its step, which is the smallest gap between its values.
    """

    neighbours: NDArray  # This is m x NEIGHBOURS, by the standardised columns.
    starts: NDArray  # This and `lines` are m x pairs x d.
    lines: NDArray
    worth: NDArray  # This is m x pairs: a row's evidence, if it lies on that line.

    def evidence(self, places: NDArray) -> NDArray:
        """Return m x pairs: the evidence from each line, were the rows at these m x d places."""
        offsets = places[:, None] - self.starts
        # Few lines have the place between their ends at all, and only those are tested in full.
        is_between = np.einsum("mpd,mpd->mp", offsets, self.lines - offsets) > 0
        rows, pairs = np.nonzero(is_between & (self.worth > 0))
        offsets = offsets[rows, pairs]
        lines = self.lines[rows, pairs]
        # Some programs cut off a number's fraction, which takes half a step from it on average.
        uncut_offsets = offsets + np.where(places[rows] < 0, -0.5, 0.5)
        is_on_line = _is_on_line(offsets, lines) | _is_on_line(uncut_offsets, lines)
        found = np.zeros(self.worth.shape)
        found[rows, pairs] = is_on_line * self.worth[rows, pairs]
        return found


class _Lines:
    """The lines between the rows of one class. Its methods number those rows from 0."""

    def __init__(self, cells: list[CodedColumn], rows: NDArray) -> None:
        numbers = [column for column in cells if _can_be_interpolated(column)]
        steps = np.array([_step(column) for column in numbers])
        X = np.column_stack([column.values[column.codes[rows]] for column in numbers])
        in_steps = np.nan_to_num(X / steps, posinf=0, neginf=0)
        spreads = in_steps.std(axis=0)
        finest = np.argsort(-spreads)[:MAX_LINE_COLUMNS]
        self.points = in_steps[:, finest]
        self.spreads = spreads[finest].clip(min=1)
        # SMOTE took its neighbours by the columns either as they stand, or standardised.
        self.spaces = [in_steps * (steps / steps.max()), in_steps / spreads.clip(min=1e-9)]

        # Rows with the same cells in all the copied columns have one code.
        copied = [column.take(rows) for column in cells if not _can_be_interpolated(column)]
        self.codes = factorize_rows(copied) if copied else np.zeros(len(rows), int)
        self.code_shares = np.bincount(self.codes)[self.codes] / len(rows)

    def excess(self) -> _Excess:
        """Compare a sample of the rows with their decoys."""
        rows = some_rows(np.arange(len(self.points)), PROBES)
        first = rows[:FIRST_PROBES]
        if self._segments(first).evidence(self.points[first]).max(axis=1).mean() < MIN_EXCESS:
            return _Excess()

        segments = self._segments(rows)
        evidence = segments.evidence(self.points[rows])
        best_lines = segments.lines[np.arange(len(rows)), evidence.argmax(axis=1)]
        if not run_all_ways(best_lines[evidence.any(axis=1)] / self.spreads):
            return _Excess()

        rng = np.random.default_rng(0)
        decoys = [self._decoys(rows, segments.neighbours, rng) for _ in range(DECOYS)]
        by_luck = [segments.evidence(places).max(axis=1) for places in decoys]
        gains = evidence.max(axis=1) - np.mean(by_luck, axis=0)
        return _Excess(gains.mean(), gains.std() / np.sqrt(len(rows)))

    def _segments(self, rows: NDArray) -> _Segments:
        everyone = np.arange(len(self.points))
        nearest = [nearest_rows(space, rows, everyone, 1 + NEIGHBOURS) for space in self.spaces]
        neighbours = [each[:, 1:] for each in nearest]  # The first is the row itself.
        starts, ends = (np.hstack([own[:, side] for own in neighbours]) for side in PAIRS)
        lines = self.points[ends] - self.points[starts]

        # Some place on the line always fits the column in which it is longest. In each other
        # column, a real row fits with a chance of one in the line's length there.
        lengths = np.abs(lines).clip(min=1)
        odds = lengths.prod(axis=2) / lengths.max(axis=2)
        # A made row takes its copied cells from one end. Such a match raises the odds, and the more
        # so the rarer those cells are in the class.
        own_codes = self.codes[rows, None]
        is_like_an_end = (self.codes[starts] == own_codes) | (self.codes[ends] == own_codes)
        odds /= np.where(is_like_an_end, self.code_shares[rows, None], 1)

        is_counted = np.mean(lines == 0, axis=2) < MAX_LEVEL_SHARE
        worth = np.where(is_counted, np.log(odds).clip(max=MAX_EVIDENCE), 0)
        return _Segments(neighbours[-1], self.points[starts], lines, worth)

    def _decoys(self, rows: NDArray, neighbours: NDArray, rng: np.random.Generator) -> NDArray:
        """Return a place near each row. Its numbers occur in the class, so they are as round."""
        first, second = rng.permuted(neighbours, axis=1)[:, :2].T
        places = self.points[rows] + DECOY_SHIFT * (self.points[first] - self.points[second])
        for j, column in enumerate(self.points.T):
            values = np.unique(column)
            midpoints = (values[:-1] + values[1:]) / 2
            places[:, j] = values[np.searchsorted(midpoints, places[:, j])]
        # What a row shares with its nearest neighbour stays, as a patient's age does at each visit.
        is_shared = self.points[rows] == self.points[neighbours[:, 0]]
        return np.where(is_shared, self.points[rows], places)


def _is_on_line(offsets: NDArray, lines: NDArray) -> NDArray:
    """Mark where some t between 0 and 1 gives offset = t line in every column, after rounding.

    The columns are the last axis. Each allows a range of t, and these ranges must overlap.
    """
    # Where a line is level, the range is all or nothing, which division by 0 gives.
    with np.errstate(divide="ignore"):
        bounds = (offsets - MAX_MISS) / lines, (offsets + MAX_MISS) / lines
    lowest = np.minimum(*bounds).max(axis=-1)
    highest = np.maximum(*bounds).min(axis=-1)
    return (lowest > MARGIN) & (lowest <= highest) & (highest < 1 - MARGIN)
