"""A few records, as a web request brings them, read with none of the machinery for files.

Their cells go through the parsers that a file's do. Anything unusual is left to `read_new`.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from classbook.reading.cells import spell
from classbook.reading.features import make_features, use_known_spellings
from classbook.reading.frames import Columns, Table
from classbook.reading.numbers import plain_values
from classbook.reading.options import Reading
from classbook.reading.profiles import Drift
from classbook.reading.schema import Schema
from classbook.reading.values import category

FEW_RECORDS = 64
NUMBERS = {int, float, type(None), np.int64, np.float64}  # None is a blank
CELLS = NUMBERS | {str, bool}


def as_records(data: Any, schema: Schema) -> Sequence[dict] | None:
    """Return the data as a few dicts that each hold every input as a plain value, if it is that."""
    records = [data] if type(data) is dict else data
    if type(records) is not list or not 0 < len(records) <= FEW_RECORDS:
        return None
    inputs = set(schema.inputs)
    named = all(type(record) is dict and inputs <= record.keys() for record in records)
    return records if named and {type(r[n]) for r in records for n in inputs} <= CELLS else None


def read_records(records: Sequence[dict], schema: Schema, options: Reading) -> Columns:
    """Return the typed columns, with the warnings that any new rows would get."""
    options, index = schema.settle(options), range(1, len(records) + 1)
    table = Table("list", schema.inputs, iter(()), decimal=options.decimal or ".", typed=True)
    columns: dict[str, Any] = {}
    for name in table.names:
        cells = [record[name] for record in records]
        typed = _parse(cells, schema.forms.get(name) or schema.kinds[name], table, options)
        columns[name] = pd.Series(cells, index, name=name) if typed is None else typed
    rows = make_features(columns, schema, table, options)
    use_known_spellings(rows, schema)
    drift = Drift(schema.kinds, schema.profiles)
    drift.add(rows)
    drift.report(table.source, schema.source)
    return rows


def _parse(cells: list, kind: str, table: Table, options: Reading) -> np.ndarray | None:
    """Return None for dates, ornamented numbers and faults, which need a column's whole parser."""
    if kind == "text":
        return np.array(list(map(spell, cells)), object)
    if kind == "category":
        return np.array([category(spell(cell), options) for cell in cells], object)
    with suppress(ValueError, OverflowError):
        if kind == "number" and NUMBERS.issuperset(map(type, cells)):
            return None if np.inf in cells or -np.inf in cells else np.array(cells, float)
        if kind == "number" and all(type(cell) is str for cell in cells):
            return plain_values(pa.array(cells, pa.string()), table.decimal, options.missing)
    return None
