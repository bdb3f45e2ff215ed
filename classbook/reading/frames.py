"""What every source becomes, whatever its format: named columns, a chunk of rows at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import pandas as pd

from classbook.errors import InputError
from classbook.reading.options import Reading, check_size

Columns: TypeAlias = dict[str, Any]  # typed, as NumPy's arrays or pandas' arrays of strings


@dataclass
class Table:
    """Named columns, in chunks that are indexed by row number or by each document's path."""

    source: str
    names: list[str]
    chunks: Iterator[pd.DataFrame]
    header: bool = True
    decimal: str = "."
    skipped: dict[str, int] = field(default_factory=dict)  # such as {"title row": 2}
    delimiter: str = ""
    sheet: str | None = None
    documents: bool = False  # the first column holds whole texts, and any second their labels
    typed: bool = False  # the columns have types of their own, where a text file has only cells
    index: pd.Index | None = None  # the caller's own, if the table came from Python


def frame_table(frame: pd.DataFrame, options: Reading, source: str = "DataFrame") -> Table:
    """Return a DataFrame as a table, with its rows numbered from 1."""
    names = column_names(source, [str(name) for name in frame.columns])
    chunk = frame.set_axis(names, axis=1).set_axis(range(1, len(frame) + 1))
    chunks = iter([chunk] if len(chunk) else [])
    return Table(source, names, chunks, decimal=options.decimal or ".", typed=True)


def columns_of(rows: pd.DataFrame | Columns) -> Columns:
    """Return typed rows as bare columns, which cost far less each than a Series does."""
    if not isinstance(rows, pd.DataFrame):
        return rows
    numbers = rows.select_dtypes("number")
    bare = dict(zip(numbers, numbers.to_numpy(float).T, strict=True))
    return {name: bare[name] if name in bare else rows[name].array for name in rows}


def column_names(source: str, cells: list[str]) -> list[str]:
    check_size(source, 0, len(cells))
    names = [" ".join(cell.split()) or f"column {j}" for j, cell in enumerate(cells, 1)]
    repeated = pd.Index(names).duplicated()
    if repeated.any():
        raise InputError(
            f"{source} has two columns named {names[repeated.argmax()]!r}: rename one."
        )
    return names
