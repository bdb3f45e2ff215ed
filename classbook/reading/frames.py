"""What every source becomes, whatever its format: named columns, a chunk of rows at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa

from classbook.errors import InputError
from classbook.reading.options import Hints, Reading, check_size

# Each column is a NumPy array of numbers, or a pandas array of strings.
Columns: TypeAlias = dict[str, Any]


@dataclass
class Table:
    """Named columns, in chunks that are indexed by row number or by each document's path."""

    source: str
    names: list[str]
    chunks: Iterator[pd.DataFrame]
    header: bool = True
    decimal: str = "."
    skipped: dict[str, int] = field(default_factory=dict)  # For example, {"title row": 2}.
    delimiter: str = ""
    sheet: str | None = None
    documents: bool = False  # The first column holds whole texts, and any second their folders.
    typed: bool = False  # The columns have types of their own, where a text file has only cells.
    index: pd.Index | None = None  # This is the caller's own, if the table came from Python.
    keyed: bool = False  # Its rows are JSON objects, whose keys need not be in any order.
    last: str | None = None  # Those objects all end with this key, if they agree.
    weight: str | None = None  # This column holds weights, if the format itself has them.


def frame_table(frame: pd.DataFrame, options: Reading, source: str = "DataFrame") -> Table:
    """Return a DataFrame as a table, with its rows numbered from 1."""
    names = column_names(source, [str(name) for name in frame.columns])
    chunk = frame.set_axis(names, axis=1).set_axis(range(1, len(frame) + 1))
    chunks = iter([chunk] if len(chunk) else [])
    return Table(source, names, chunks, decimal=options.decimal or ".", typed=True)


def table_of_frames(source: str, frames: Iterator[pd.DataFrame], options: Reading) -> Table:
    """Return a table of numbered rows, with the columns that its first frame has."""
    first = next(frames, pd.DataFrame())
    if first.empty:
        raise InputError(f"{source} is empty.")
    names = column_names(source, list(first))
    chunks = (
        f.reindex(columns=first.columns).set_axis(names, axis=1) for f in chain([first], frames)
    )
    return Table(source, names, chunks, decimal=options.decimal or ".")


def from_arrow(table: pa.Table) -> pd.DataFrame:
    """Return a DataFrame in which a long ID keeps its digits, even beside a blank."""
    return table.to_pandas(ignore_metadata=True, integer_object_nulls=True)


def flatten(record: dict, prefix: str = "") -> dict:
    """Return nested fields under names such as `user.age`.

    Unlike `pandas.json_normalize`, this keeps the keys in order.
    """
    flat: dict = {}
    for key, value in record.items():
        name = f"{prefix}{key}"
        flat |= flatten(value, f"{name}.") if isinstance(value, dict) else {name: value}
    return flat


def may_split(column: str, options: Reading, hints: Hints) -> bool:
    """Say whether a column's objects are split into fields. A flag or a model may take it whole."""
    if hints.inputs:
        return any(name.startswith(f"{column}.") for name in hints.inputs)
    return column not in (*hints.names, *options.columns)


def unnested(frame: pd.DataFrame, options: Reading, hints: Hints) -> pd.DataFrame:
    """Split each column of dicts that may be split, into one column for each field."""
    objects = [j for j, dtype in enumerate(frame.dtypes) if dtype.kind == "O" and dtype != "str"]
    for place in reversed(objects):
        column = frame.iloc[:, place]
        if not may_split(str(column.name), options, hints):
            continue
        if set(map(type, column.dropna())) == {dict}:
            records = (flatten(c, f"{column.name}.") if type(c) is dict else {} for c in column)
            fields = pd.DataFrame(records, frame.index)
            frame = pd.concat([frame.iloc[:, :place], fields, frame.iloc[:, place + 1 :]], axis=1)
    return frame


def columns_of(rows: pd.DataFrame | Columns) -> Columns:
    """Return typed rows as bare columns, which cost far less each than a Series does."""
    if not isinstance(rows, pd.DataFrame):
        return rows
    numbers = rows.select_dtypes("number")
    bare = dict(zip(numbers, numbers.to_numpy(float).T, strict=True))
    return {name: bare[name] if name in bare else rows[name].array for name in rows}


def column_names(source: str, cells: list[str]) -> list[str]:
    """Return a header's cells as names. A blank one is called by its position."""
    check_size(source, 0, len(cells))
    names = [" ".join(cell.split()) or f"column {j}" for j, cell in enumerate(cells, 1)]
    repeated = pd.Index(names).duplicated()
    if repeated.any():
        raise InputError(
            f"{source} has two columns named {names[repeated.argmax()]!r}: rename one."
        )
    return names
