"""Columns of choices from a list: levels in an order, and questions that take several answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from classbook.privacy import MIN_HOLDERS
from classbook.privacy.terms import STAND_IN, TermCounts, key_of, stand_in
from classbook.reading.answers import answers_in, are_answer_lists
from classbook.reading.cells import spell
from classbook.reading.columns import Column
from classbook.reading.kinds.base import DoubtfulCell, Kind
from classbook.reading.numbers import is_blank, is_number
from classbook.reading.options import Reading
from classbook.reading.spellings import respell


@dataclass(frozen=True)
class Ordinal(Kind):
    """An ordered Categorical. A cell's number is its level's place."""

    name = "ordinal"
    wanted = "one of the ordered levels"
    forgives_strays = True

    levels: Sequence[str] = ()

    @classmethod
    def fits(cls, column: Column) -> bool:
        return column.parsed is None and bool(getattr(column.raw.dtype, "ordered", False))

    @classmethod
    def learn(cls, column: Column, peers: Sequence[Column] = ()) -> Kind:
        holders = column.raw.value_counts(sort=False)
        levels = {spell(level): count for level, count in holders.items()}
        return cls([v if n >= MIN_HOLDERS else stand_in(key_of(v)) for v, n in levels.items()])

    @cached_property
    def _known(self) -> TermCounts:
        """This gives each level's place, whether the level is spelt out or has a stand-in."""
        places = {key_of(level): place for place, level in enumerate(self.levels)}
        spelt = [level for level in self.levels if not level.startswith(STAND_IN)]
        return TermCounts(dict(places), {key_of(level): level for level in spelt})

    def read(self, cell: str, options: Reading) -> float:
        if cell not in self._known and is_number(cell, ","):
            cell = cell.replace(",", ".")
        cell = respell([cell], self._known).get(cell, cell)
        # A level such as "none" is no blank.
        if cell in self._known and cell not in options.missing:
            return float(self._known[cell])
        return super().read(cell, options)

    def measure(self, cell: str, options: Reading) -> float:
        return np.nan

    def show(self, value: float) -> str:
        place = int(np.clip(round(value), 0, len(self.levels) - 1))
        level = self.levels[place]
        return f"level {place + 1} of {len(self.levels)}" if level.startswith(STAND_IN) else level


@dataclass(frozen=True)
class SeveralAnswers(Kind):
    """Cells such as `5,2,1`. Each answer gives a column of 0 and 1."""

    name = "several answers"
    wanted = "a list of answers, such as 1,2"

    answers: Sequence[str] = ()

    @classmethod
    def fits(cls, column: Column) -> bool:
        is_plain = column.parsed is not None or (
            column.decimal == "." and column.plain_numbers is not None
        )
        return not is_plain and column.raw.dtype.kind == "O" and are_answer_lists(column.counts)

    @classmethod
    def learn(cls, column: Column, peers: Sequence[Column] = ()) -> Kind:
        return cls(sorted({each for cell in column.counts for each in answers_in(cell)}, key=int))

    def read(self, cell: str, options: Reading) -> Any:
        if is_blank(cell) or cell in options.missing:
            return np.full(len(self.answers), np.nan)
        if not (given := answers_in(cell)):
            raise ValueError(cell)
        marks = np.isin(self.answers, given).astype(float)
        if not set(given) <= set(self.answers):
            raise DoubtfulCell(marks, "has answers that training never saw, which are passed over")
        return marks

    def parts(self) -> dict[str, str]:
        return dict.fromkeys(self.answers, "number")

    def part(self, values: np.ndarray, part: str) -> np.ndarray:
        return values[:, self.answers.index(part)]
