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


@dataclass(frozen=True)
class Vector(Kind):
    """Lists of `width` numbers. Each place gives a feature."""

    name = "vector"

    width: int = 0

    @classmethod
    def fits(cls, column: Column) -> bool:
        if column.parsed is not None or column.raw.dtype.kind != "O" or _width(column) < 2:
            return False
        spelt = column.raw.dtype == "str" and len(column.raw) > 2 * MANY_NUMBERS
        # Text with only a few different lists, such as the age group [18, 34], is categories.
        return not spelt or len(column.counts) > MANY_NUMBERS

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
    """Return the cell's numbers, which are none unless it holds nothing else.

    If it has no brackets, at least `min_decimals` of them must have a decimal point.
    """
    if isinstance(cell, str):
        bracketed = cell[:1] + cell[-1:] in ("[]", "{}") or re.fullmatch(r"\(.*, .*\)", cell)
        bare = SPACED_NUMBERS.fullmatch(cell) and cell.count(".") >= min_decimals
        # NumPy prints a list's numbers with their type, as in np.float64(0.5).
        inside = re.sub(r"np\.\w+", "", cell) if bracketed or bare else ""
        items = re.findall(r"[^][(){}\s,'\"]+", inside)
        cell = [None if is_blank(item) else item for item in items]
    with suppress(ValueError, TypeError):
        if is_list_like(cell) and (vector := np.array(cell, float)).ndim == 1:
            return vector
    return np.zeros(0)


def _width(column: Column) -> int:
    """Return the length that the vectors in some evenly spaced cells share, or 0."""
    cells = chain(column.raw.iloc[:: 1 + len(column.raw) // PROBE_CELLS], column.raw)
    filled = (cell for cell in cells if is_list_like(cell) or not is_blank(spell(cell)))
    # Whole numbers with spaces between them are likelier a telephone number, or a code.
    lengths = Counter(len(_vector(cell, min_decimals=2)) for cell in islice(filled, PROBE_CELLS))
    return next((n for n, count in lengths.items() if count >= DECIDING_SHARE * lengths.total()), 0)
