"""A chunk's columns, each with the views of its cells that the kinds look at.

A view is worked out when it is first needed, and then serves both recognising and parsing.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_numeric_dtype

from classbook.reading.cells import as_text, spell
from classbook.reading.frames import Columns, Table
from classbook.reading.messages import ColumnDoubt
from classbook.reading.numbers import USUAL_BLANKS, is_blank, plain_values
from classbook.reading.options import Reading, is_wide

SAMPLE_CELLS = 1000  # About this many are enough to tell what a column holds.
SLAB_CELLS = 500_000  # This many cells of a wide chunk are parsed together.


@dataclass
class Column:
    """One column of a chunk, before it is parsed."""

    name: str
    chunk: pd.DataFrame
    source: str
    options: Reading
    chosen: str | None = None  # The user or the source has settled on this kind.
    is_only_input: bool = False  # Without this column, there would be nothing to learn from.
    # A column of bare numbers may have been parsed already, along with others.
    parsed: np.ndarray | None = None
    doubts: list[ColumnDoubt] = field(default_factory=list)  # Parsing it has raised these.

    @property
    def decimal(self) -> str:
        return self.options.decimal or "."

    @cached_property
    def raw(self) -> pd.Series:
        """The cells as the source gave them."""
        return self.chunk[self.name]

    @cached_property
    def plain_numbers(self) -> np.ndarray | None:
        """The values, if every cell is a blank or a finite number with nothing around it."""
        if self.parsed is not None:
            return self.parsed
        if is_numeric_dtype(self.raw):
            values = self.raw.to_numpy(float, na_value=np.nan)
            return None if np.isinf(values).any() else values
        with suppress(ValueError):
            return plain_values(pa.array(self._text.array), self.decimal, self.options.missing)
        return None

    @cached_property
    def coded(self) -> tuple[np.ndarray, list[str]]:
        """Each row's place in a list of the different cells, so that none is read twice."""
        codes, distinct = pd.factorize(self._text, use_na_sentinel=False)
        return codes, list(map(spell, distinct.tolist()))

    @cached_property
    def counts(self) -> Counter[str]:
        """How many rows hold each cell that is not blank."""
        codes, cells = self.coded
        counts = Counter[str]()
        for cell, count in zip(cells, np.bincount(codes).tolist(), strict=True):
            if not is_blank(cell) and cell not in self.options.missing:
                counts[cell] += count
        return counts

    @cached_property
    def sample(self) -> Counter[str]:
        """The `counts` of some evenly spaced rows."""
        codes, cells = self.coded
        filled = codes[np.array([cell in self.counts for cell in cells])[codes]]
        return Counter(cells[code] for code in filled[:: 1 + len(filled) // SAMPLE_CELLS].tolist())

    def mean(self, of_cell: Callable[[str], Any]) -> float:
        """Return a function's mean over the sample. For a test, that is the share which passes."""
        found = ((of_cell(cell), rows) for cell, rows in self.sample.items())
        total = sum(rows * (x if isinstance(x, int | float) else bool(x)) for x, rows in found)
        return total / max(1, self.sample.total())

    def row_of(self, cell: str) -> object:
        """Return the first row that holds a cell."""
        codes, cells = self.coded
        return self.chunk.index[np.argmax(codes == cells.index(cell))]

    @cached_property
    def _text(self) -> pd.Series:
        if self.raw.dtype == "str":
            return self.raw
        texts = as_text(self.raw)
        if self.decimal == ".":
            return texts
        # A typed number has no decimal mark of its own, so it gets that of the texts beside it.
        is_typed = [isinstance(cell, float | np.floating | Decimal) for cell in self.raw]
        return texts.mask(is_typed, texts.str.replace(".", self.decimal))


def doubts_of(columns: Iterable[Column]) -> list[ColumnDoubt]:
    """Return the doubts that parsing these columns has raised."""
    return [doubt for column in columns for doubt in column.doubts]


def open_columns(
    chunk: pd.DataFrame,
    names: Iterable[str],
    table: Table,
    options: Reading,
    chosen: Mapping[str, str] | None = None,
) -> dict[str, Column]:
    """Return some of a chunk's columns by name. `chosen` has the kinds that are settled already."""
    options = replace(options, decimal=table.decimal)
    chosen = chosen or {}
    parsed = _bare_numbers(chunk, table, options) if is_wide(*chunk.shape) else {}
    is_only = len(table.names) == 2  # The table has one column besides its label.
    return {
        name: Column(
            name, chunk, table.source, options, chosen.get(name), is_only, parsed.get(name)
        )
        for name in names
    }


def _bare_numbers(chunk: pd.DataFrame, table: Table, options: Reading) -> Columns:
    """Return the columns that hold only bare numbers, parsed many at a time.

    A leading zero may be a code's, so its column is left for a closer look.
    """
    numbers = chunk.select_dtypes("number", exclude="timedelta")
    values = numbers.to_numpy(float, na_value=np.nan).T
    found = dict(compress(zip(numbers, values, strict=True), ~np.isinf(values).any(axis=1)))
    texts = chunk.select_dtypes("str") if table.typed else chunk
    missing = options.missing
    digits = rf"^-?(0|[1-9]\d*)([{table.decimal}]\d*)?([eE][+-]?\d\d?)?$"
    step = 1 + SLAB_CELLS // len(chunk)
    for slab in (texts.iloc[:, j : j + step] for j in range(0, texts.shape[1], step)):
        with suppress(ValueError, TypeError):  # A slab may hold cells that are not text.
            cells = pa.array(slab.to_numpy(object).T.ravel(), pa.large_string(), from_pandas=True)
            blank = pc.is_in(cells, pa.array([*USUAL_BLANKS, *missing, None], cells.type))
            bare = pc.or_kleene(blank, pc.match_substring_regex(cells, digits))
            whole = bare.to_numpy(zero_copy_only=False).reshape(-1, len(chunk)).all(axis=1)
            values = plain_values(cells.filter(whole.repeat(len(chunk))), table.decimal, missing)
            found.update(zip(slab.columns[whole], values.reshape(-1, len(chunk)), strict=True))
    return found
