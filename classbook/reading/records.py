"""A few records, as a web request brings them, read with none of the machinery for files."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from classbook.reading.cells import spell
from classbook.reading.columns import Column
from classbook.reading.decimal_marks import mark_after_commas
from classbook.reading.frames import Columns
from classbook.reading.kinds import Kind, Number
from classbook.reading.messages import ColumnDoubt
from classbook.reading.options import Reading
from classbook.reading.schema import Schema

MAX_RECORDS = 64  # More are read sooner as a table.
NUMBERS = {int, float, np.int64, np.float64}
BARE = NUMBERS | {type(None)}  # None is a blank.
CELLS = BARE | {str, bool}
SOURCE = "list"  # Messages call the records this.


def as_records(data: Any, schema: Schema) -> Sequence[dict] | None:
    """Return the data as a few dicts that each hold every input as a plain value, if it is that."""
    records = [data] if type(data) is dict else data
    if type(records) is not list or not 0 < len(records) <= MAX_RECORDS:
        return None
    inputs = schema.inputs.keys()
    if not all(type(record) is dict and inputs <= record.keys() for record in records):
        return None
    types = {type(record[name]) for record in records for name in inputs}
    return records if types <= CELLS else None


def read_records(
    records: Sequence[dict], schema: Schema, options: Reading
) -> tuple[Columns, list[ColumnDoubt]]:
    """Return the features, and any doubts. An unusual cell goes the way of a file's column."""
    options = schema.settle(options)
    if not options.decimal and schema.reading.get("decimal") == ",":
        given = (record[name] for record in records for name in schema.inputs)
        options = replace(options, decimal=mark_after_commas(given))
    values = {}
    doubts = []
    for name, kind in schema.inputs.items():
        cells = [record[name] for record in records]
        values[name] = _quickly(cells, kind, options)
        if values[name] is None:
            chunk = pd.DataFrame({name: cells}, range(1, len(records) + 1))
            column = Column(name, chunk, SOURCE, options)
            values[name] = kind.parse(column)
            doubts += column.doubts
    return schema.features(values), doubts


def _quickly(cells: list, kind: Kind, options: Reading) -> np.ndarray | None:
    """Return the cells' values, or None if they need the full parsing of a `Column`."""
    with suppress(ValueError, OverflowError):
        if kind.gives != "number":
            return np.array([kind.read(spell(cell), options) for cell in cells], object)
        # A column of numbers may come wholly as texts, which are read as a file's cells are.
        if NUMBERS.isdisjoint(map(type, cells)):
            return np.array([kind.read(spell(cell), options) for cell in cells], float)
        if type(kind) is Number and not options.missing and BARE.issuperset(map(type, cells)):
            return None if np.inf in cells or -np.inf in cells else np.array(cells, float)
    return None
