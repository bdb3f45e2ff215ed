"""Anything that holds rows, opened as a table: a file, a folder, or an object in Python."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype, is_list_like

from classbook.errors import InputError
from classbook.reading.cells import split_cells
from classbook.reading.documents import open_folder, open_zipped_folder
from classbook.reading.formats import from_arrow, open_arff, open_json, open_parquet
from classbook.reading.frames import Table, frame_table
from classbook.reading.layout import empty_rows, find_table
from classbook.reading.options import MAX_CELLS, NO_HINTS, Hints, Reading
from classbook.reading.streams import faults_named, open_stream, path_name

# A path, or "-"; a pandas or Polars frame or series; an array; a list of rows, records or texts.
Source: TypeAlias = str | PathLike | pd.DataFrame | pd.Series | np.ndarray | Collection

_READERS = {"Parquet": open_parquet, "JSON": open_json, "ARFF": open_arff}


def open_source(
    source: Source, options: Reading, hints: Hints = NO_HINTS, labelled: bool = False
) -> Table:
    if not isinstance(source, str | PathLike):
        return _open_object(source, options, hints)
    path = Path(source)
    if path.is_dir():
        return open_folder(path, options, labelled)
    with ExitStack() as stack:
        stack.enter_context(faults_named(path_name(path), options))
        stream = open_stream(path, stack)
        if stream.format == "folder":
            table = open_zipped_folder(stream, options, labelled)
        elif stream.format in _READERS and not options.lines:
            table = _READERS[stream.format](stream, options)
        else:
            table = find_table(stream.source, split_cells(stream, options, hints), options, hints)
        return replace(table, chunks=_within(stack.pop_all(), table.chunks))


def open_table(
    path: Path, options: Reading, known: Collection[str] = (), headerless: bool = False
) -> Table:
    """Open a table without its empty rows. A row that holds the `known` names is its header.

    `headerless` settles a first row that could be either names or data.
    """
    table = open_source(path, options, Hints(known, headerless))
    return replace(table, chunks=(chunk.drop(empty_rows(chunk)) for chunk in table.chunks))


def describe_source(source: Source) -> str:
    """Return a short name for a report."""
    if isinstance(source, str | PathLike):
        return Path(source).resolve().name if Path(source).exists() else path_name(Path(source))
    return "array" if isinstance(source, np.ndarray) else type(source).__name__


def with_labels(table: Table, labels: Any) -> tuple[Table, str]:
    """Return the table with a column of the labels that were given apart, and its name."""
    if table.index is None:
        raise InputError(f"The labels of {table.source} must be one of its columns: give its name.")
    given = _as_frame(labels)
    if given.shape != (len(table.index), 1):
        raise InputError(
            f"{table.source} has {len(table.index):,} rows, and its labels the shape {given.shape}."
        )
    indexed = isinstance(labels, pd.Series | pd.DataFrame)
    if indexed and not given.index.equals(table.index) and set(given.index) == set(table.index):
        raise InputError(
            "The labels have the rows' index in another order. Pass y.loc[X.index] to match them "
            "by index, or y.to_numpy() to match them by position."
        )
    name = given.columns[0] if isinstance(given.columns[0], str) and given.columns[0] else "label"
    column = given.iloc[:, 0].set_axis(range(1, len(given) + 1))
    chunks = list(table.chunks)
    while name in table.names and not all(chunk[name].equals(column) for chunk in chunks):
        name += "'"
    chunks = [chunk.assign(**{name: column}) for chunk in chunks]
    names = [*table.names, *[name] * (name not in table.names)]
    return replace(table, names=names, chunks=iter(chunks)), name


def _within(stack: ExitStack, chunks: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    with stack:
        yield from chunks


def _open_object(data: Any, options: Reading, hints: Hints) -> Table:
    if isinstance(data, pd.Series) and data.index.isin(list(hints.names)).sum() > 1:
        data = data.to_frame().T  # one row of a DataFrame
    frame = _as_frame(data)
    named = hasattr(data, "columns") or not isinstance(frame.columns, pd.RangeIndex)
    single = frame.shape[1] == 1 and not hasattr(data, "columns") and not isinstance(data, Mapping)
    documents = single and infer_dtype(frame.iloc[:, 0].dropna()) == "string"
    if documents and not named:
        frame = frame.set_axis(["text"], axis=1)
    table = frame_table(frame, options, describe_source(data))
    return replace(table, header=named, documents=documents, index=frame.index)


def _as_frame(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame | pd.Series):
        return pd.DataFrame(data)
    if hasattr(data, "to_frame"):  # a Polars series
        data = data.to_frame()
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns"):  # Polars or Arrow
        return from_arrow(pa.table(data))
    if hasattr(data, "toarray"):
        if np.prod(data.shape) > MAX_CELLS:
            raise InputError(f"A sparse matrix of over {MAX_CELLS:,} cells is not read as a table.")
        data = data.toarray()
    if isinstance(data, Mapping) and not any(map(is_list_like, data.values())):
        data = [data]  # one record
    try:
        if is_list_like(data):
            return pd.DataFrame(data)
    except (ValueError, TypeError) as error:
        raise InputError(f"This {type(data).__name__} is not a table: {error}") from None
    raise InputError(
        f"Expected a path, a DataFrame, an array or a list, not {type(data).__name__}."
    )
