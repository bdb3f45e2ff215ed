"""The counts that the tests for drift need, gathered from new rows batch by batch."""

from collections import Counter, defaultdict

import numpy as np
from numpy.typing import NDArray

from classbook.classify.expected import Expected
from classbook.classify.profile import SAMPLE_ROWS
from classbook.reading.frames import Columns
from classbook.reading.spellings import count_values

# The first batch is sampled down to this many rows, and later ones at the same rate.
WATCHED_ROWS = 1000
TEXT_END_LENGTH = 500  # This many characters at each end of a text stand for it.


class WatchedRows:
    """Counts the sorts of cell in new rows, batch by batch."""

    def __init__(self, expected: Expected) -> None:
        self.expected = expected
        self.profile = expected.profile
        self.schema = expected.schema
        self.rows = 0
        # This share of the rows is watched. The first batch sets it.
        self.rate = 0.0
        self.blanks = dict.fromkeys(self.schema.kinds, 0)
        # This counts the cells below each of the expected cuts.
        self.below = np.zeros(expected.cuts.shape)
        self.sample = np.zeros((len(expected.numbers), 0))  # This is numbers x rows.
        # Each column of numbers has those that lie outside training's range.
        self.outside: dict[str, list[float]] = defaultdict(list)
        # Each column of categories or text has its counts.
        self.cells: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, rows: Columns) -> None:
        count = len(next(iter(rows.values())))
        self.rate = self.rate or min(1, WATCHED_ROWS / max(1, count))
        if self.rate < 1:
            drawn = np.flatnonzero(np.random.default_rng(self.rows).random(count) < self.rate)
            rows = {name: column[drawn] for name, column in rows.items()}
            count = len(drawn)
        self.rows += count
        for name, kind in self.schema.kinds.items():
            if kind != "number":
                self._add_cells(name, rows[name], is_text=kind == "text")
            elif name in self.expected.calendar or name not in self.profile.ends:
                self.blanks[name] += int(np.isnan(rows[name]).sum())
        if names := self.expected.numbers:
            self._add_numbers(np.array([rows[name] for name in names]))

    def _add_cells(self, name: str, cells: NDArray, is_text: bool) -> None:
        for cell, copies in count_values(cells).items():
            if is_text and len(cell) > 2 * TEXT_END_LENGTH:
                cell = f"{cell[:TEXT_END_LENGTH]} {cell[-TEXT_END_LENGTH:]}"
            self.cells[name][cell] += copies
        self.blanks[name] += self.cells[name].pop("", 0)

    def _add_numbers(self, X: NDArray) -> None:
        """X is numbers x rows."""
        names = self.expected.numbers
        ends = self.expected.ends
        self.sample = np.hstack([self.sample, X]) if self.sample.size else X
        if self.sample.shape[1] > SAMPLE_ROWS:
            self.sample = self.sample[:, ::2]
        self.below += (X[:, None] < self.expected.cuts[..., None]).sum(axis=2)
        is_within = (ends[:, :1] <= X) & (ends[:, 1:] >= X)
        for j in np.flatnonzero(~is_within.all(axis=1)):
            self.blanks[names[j]] += int(np.isnan(X[j]).sum())
            self.outside[names[j]] += X[j, (X[j] < ends[j, 0]) | (X[j] > ends[j, 1])].tolist()

    def filled(self, name: str) -> int:
        """Return how many of a column's new cells are not blank."""
        return self.rows - self.blanks[name]
