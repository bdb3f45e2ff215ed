"""Columns of lists or arrays of one length, such as embeddings, or their spelling as text."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np
from pandas.api.types import is_list_like

from classbook.errors import InputError
from classbook.reading.cells import spell
from classbook.reading.columns import Column
from classbook.reading.kinds.base import DECIDING_SHARE, MANY_NUMBERS, Kind
from classbook.reading.messages import format_list
from classbook.reading.numbers import is_blank
from classbook.reading.options import Reading

PROBE_CELLS = 30  # A few cells are enough to show whether a column holds vectors.
SPACED_NUMBERS = re.compile(r"(?i)([-+]?\d+(\.\d+)?(e[-+]?\d+)?( +|$)){2,}")  # As in 0.5 4e-05 0.
ITEM = re.compile(r"[^][(){}\s,'\"]+")  # This is what lies between brackets, commas and quotes.
MIN_DECIMALS = 2  # Spaced numbers with fewer points are likelier a telephone number, or a code.


@dataclass(frozen=True)
class Vector(Kind):
    """Lists of `width` numbers. Each place gives a feature."""

    name = "vector"

    width: int = 0

    @classmethod
    def fits(cls, column: Column) -> bool:
        holds_objects = column.parsed is None and column.raw.dtype.kind == "O"
        if not holds_objects or _width(column, MIN_DECIMALS) < 2:
            return False
        # Text with only a few different lists, such as the age group [18, 34], is categories. That
        # shows only if there are rows enough for each to repeat.
        could_be_categories = column.raw.dtype == "str" and len(column.raw) > 2 * MANY_NUMBERS
        return not could_be_categories or len(column.counts) > MANY_NUMBERS

    @classmethod
    def learn(cls, column: Column, peers: Sequence[Column] = ()) -> Kind:
        if not (width := _width(column)):
            raise InputError(
                f"Column {column.name!r} does not hold lists of numbers of one length."
            )
        return cls(width)

    def read(self, cell: str, options: Reading) -> Any:
        raise ValueError(cell)  # Only `parse` reads vectors, from the raw cells.

    def parse(self, column: Column) -> np.ndarray:
        values = np.full((len(column.raw), self.width), np.nan)
        for i, (row, cell) in enumerate(column.raw.items()):
            if len(vector := _vector(cell)) == self.width and not np.isinf(vector).any():
                values[i] = vector
            elif not is_blank(text := spell(cell)) and text not in ("[]", *column.options.missing):
                raise InputError(
                    f"{column.source}, row {row}: {format_list([text])} is not {self.width} "
                    f"numbers, like the rest of column {column.name!r}. Correct it, or to train on "
                    f"the column as words, pass --column '{column.name}=text'."
                )
        return values

    def parts(self) -> dict[str, str]:
        return {str(place): "number" for place in range(1, self.width + 1)}

    def part(self, values: np.ndarray, part: str) -> np.ndarray:
        return values[:, int(part) - 1]


def _vector(cell: Any, min_decimals: int = 0) -> np.ndarray:
    """Return the cell's numbers, or an empty array if it holds anything else."""
    items = _items_in_text(cell, min_decimals) if isinstance(cell, str) else cell
    with suppress(ValueError, TypeError):
        if is_list_like(items) and (vector := np.array(items, float)).ndim == 1:
            return vector
    return np.zeros(0)


def _items_in_text(cell: str, min_decimals: int) -> list[str | None]:
    """Split a list that is written out. With no brackets, it needs this many decimal points."""
    is_bracketed = cell[:1] + cell[-1:] in ("[]", "{}") or re.fullmatch(r"\(.*, .*\)", cell)
    is_bare = SPACED_NUMBERS.fullmatch(cell) and cell.count(".") >= min_decimals
    if not (is_bracketed or is_bare):
        return []
    # NumPy prints a list's numbers with their type, as in np.float64(0.5).
    items = ITEM.findall(re.sub(r"np\.\w+", "", cell))
    return [None if is_blank(item) else item for item in items]


def _width(column: Column, min_decimals: int = 0) -> int:
    """Return the length that the vectors in some of the cells share, or 0."""
    # Evenly spaced cells come first. All the cells follow, in case those are blank.
    cells = chain(column.raw.iloc[:: 1 + len(column.raw) // PROBE_CELLS], column.raw)
    filled = (cell for cell in cells if is_list_like(cell) or not is_blank(spell(cell)))
    lengths = Counter(len(_vector(cell, min_decimals)) for cell in islice(filled, PROBE_CELLS))
    return next((n for n, count in lengths.items() if count >= DECIDING_SHARE * lengths.total()), 0)
