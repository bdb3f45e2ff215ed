"""Released readers, in terms of today's."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd

from classbook.classify.profile import Profile
from classbook.datasets import labels
from classbook.datasets.examples import Batch, Label, read_new, read_training
from classbook.errors import InputError
from classbook.reading import documents, numbers
from classbook.reading.cells import SPACES, as_text, split_cells
from classbook.reading.columns import Column
from classbook.reading.frames import Table
from classbook.reading.kinds import recognise, restore
from classbook.reading.options import NO_HINTS, Hints, Reading
from classbook.reading.schema import Schema
from classbook.reading.strays import empty_rows
from classbook.reading.streams import faults_named, open_stream
from classbook.reading.tables import Source, open_source

FORMS: dict[str, dict] = {
    "date": {"kind": "local date"},
    "stopwatch": {"kind": "duration", "stopwatch": True},
}


def stripped(cells: pd.Series) -> pd.Series:
    return cells.str.strip(SPACES)


def is_blank(cells: pd.Series) -> pd.Series:
    return cells.map(numbers.is_blank, na_action="ignore").eq(True)


def is_number(cells: pd.Series, decimal: str | None = None) -> pd.Series:
    return cells.fillna("").map(partial(numbers.is_number, marks=decimal or ".,")).astype(bool)


def to_numbers(cells: pd.Series, decimal: str) -> pd.Series:
    return as_text(cells).map(partial(numbers.read_number, decimal=decimal)).astype(float)


def choose_decimal(cells: pd.Series, delimiter: str, source: str, known: str | None = None) -> str:
    return numbers.choose_decimal(cells.dropna().items(), delimiter, source, known)


def guess_kind(column: pd.Series, table: Table, options: Reading, alone: bool) -> str:
    kind = recognise(replace(_column(column, table, options), alone=alone)).name
    return {"date": "dates", "vector": "text"}.get(kind, kind)


def convert(column: pd.Series, kind: str, table: Table, options: Reading) -> pd.Series:
    values = restore(FORMS.get(kind, {"kind": kind})).parse(_column(column, table, options))
    return pd.Series(values, column.index, name=column.name)


def _column(cells: pd.Series, table: Table, options: Reading) -> Column:
    name = str(cells.name)
    chunk = cells.to_frame(name).reindex(columns=list(dict.fromkeys([table.names[0], name])))
    return Column(name, chunk, table.source, replace(options, decimal=table.decimal))


def read_labels(column: pd.Series, table: Table, typed: bool) -> np.ndarray:
    if (blank := as_text(column) == "").any():
        row = blank.idxmax()
        raise InputError(f"{table.source}, row {row}: the label ({column.name!r}) is blank.")
    return labels.read_labels(column, typed)


def open_folder(folder: Path, options: Reading, labelled: bool) -> Table:
    return documents.open_folder(folder, documents.list_files(folder), options, labelled)


def open_table(
    path: Path, options: Reading, known: Collection[str] = (), headerless: bool = False
) -> Table:
    """Open a table without its empty rows. A row that holds the `known` names is its header."""
    table = open_source(path, options, Hints(known, headerless))
    return replace(table, chunks=(chunk.drop(empty_rows(chunk)) for chunk in table.chunks))


def read_cells(path: Path, options: Reading) -> tuple[Iterator[pd.DataFrame], str]:
    """Return all of a file's chunks, and its delimiter ("" for a workbook)."""
    with faults_named(str(path), options), ExitStack() as stack:
        cells = split_cells(open_stream(path, stack), options, NO_HINTS)
        frames = []
        for grid in cells.grids:  # a cell that a row lacks is NaN, and so is a spare column
            places = np.arange(grid.lengths.max() + 1)
            frames.append(grid.frame(places.tolist()).mask(grid.lengths[:, None] <= places))
        if not any(frame.fillna("").to_numpy().any() for frame in frames):
            raise InputError(f"{path} is empty.")
        return iter(frames), cells.delimiter


def read_examples(
    source: Source, label: Label | None, options: Reading, stream: bool = False
) -> tuple[Schema, Iterator[Batch]]:
    """Return what `read_training` does, with only the rows and labels in each batch."""
    schema, batches = read_training(source, label, options, stream=stream)
    known = vars(schema)["_model"] = SimpleNamespace(labels=[], typical=Profile())

    def remembered() -> Iterator[Batch]:
        for batch in batches:
            known.labels = list(dict.fromkeys([*known.labels, *batch.labels.tolist()]))
            known.typical.add(batch.rows, schema.kinds)
            yield batch.rows, batch.labels

    return schema, remembered()


def read_like(
    source: Source, schema: Schema, options: Reading, label: Label | None = None
) -> Iterator[Batch]:
    """Return what `read_new` does, with only the rows and labels in each batch."""
    model = vars(schema).get("_model")
    known = (model.labels, model.typical.counts) if model else ((), {})
    batches = read_new(source, schema, options, label, (), *known)
    return ((batch.rows, batch.labels) for batch in chain([next(batches)], batches))
