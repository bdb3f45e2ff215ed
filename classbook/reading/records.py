"""A few records, as a web request brings them, read with none of the machinery for files."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from classbook.reading.cells import spell
from classbook.reading.columns import Column
from classbook.reading.frames import Columns
from classbook.reading.options import Reading
from classbook.reading.schema import Schema

FEW_RECORDS = 64
CELLS = {str, int, float, bool, type(None), np.int64, np.float64}
SOURCE = "list"  # what messages call them


def as_records(data: Any, schema: Schema) -> Sequence[dict] | None:
    """Return the data as a few dicts that each hold every input as a plain value, if it is that."""
    records = [data] if type(data) is dict else data
    if type(records) is not list or not 0 < len(records) <= FEW_RECORDS:
        return None
    inputs = schema.inputs.keys()
    named = all(type(record) is dict and inputs <= record.keys() for record in records)
    return records if named and {type(r[n]) for r in records for n in inputs} <= CELLS else None


def read_records(records: Sequence[dict], schema: Schema, options: Reading) -> Columns:
    """Return the features. An unusual cell goes the way of a file's column."""
    options, values = schema.settle(options), {}
    for name, kind in schema.inputs.items():
        cells = [record[name] for record in records]
        texts = list(map(spell, cells))
        with suppress(ValueError):
            # Spelt out, a number would lose its decimal point, or pass for a word for a blank.
            if options.decimal != "," and set(options.missing).isdisjoint(texts):
                read = [kind.read(text, options) for text in texts]
                values[name] = np.array(read, float if kind.gives == "number" else object)
        if name not in values:
            chunk = pd.DataFrame({name: cells}, range(1, len(records) + 1))
            values[name] = kind.parse(Column(name, chunk, SOURCE, options))
    return schema.features(values)
