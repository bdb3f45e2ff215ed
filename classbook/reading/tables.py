"""Anything that holds rows, opened as a table: a file, a folder, or an object in Python."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype, is_list_like

from classbook.errors import InputError
from classbook.reading.arff import open_arff
from classbook.reading.cells import SAMPLE_ROWS, split_cells
from classbook.reading.decimal_marks import mark_after_commas
from classbook.reading.documents import chosen_files, list_files, open_folder, open_zipped_folder
from classbook.reading.frames import Table, frame_table, from_arrow, unnested
from classbook.reading.json_rows import is_one_record, open_json
from classbook.reading.layout import find_table
from classbook.reading.options import MAX_CELLS, NO_HINTS, Hints, Reading
from classbook.reading.parquet import open_parquet, open_parquet_folder, parquet_parts
from classbook.reading.streams import Stream, faults_named, open_stream, path_name

# A source is a path or "-", a pandas or Polars frame or series, an array, or a list of rows,
# records or texts.
Source: TypeAlias = str | PathLike | pd.DataFrame | pd.Series | np.ndarray | Collection

_TYPED_READERS = {"Parquet": open_parquet, "JSON": open_json}


def open_source(
    source: Source, options: Reading, hints: Hints = NO_HINTS, by_class: bool = False
) -> Table:
    """Open a table. If documents are filed `by_class`, only those in subfolders are read."""
    if not isinstance(source, str | PathLike):
        return _open_typed(partial(_open_object, source), options, hints)
    path = Path(source)
    with ExitStack() as stack:
        stack.enter_context(faults_named(path_name(path), options))
        if not path.is_dir():
            table = _open_stream(open_stream(path, stack), options, hints, by_class)
        elif parts := parquet_parts(path, files := list_files(path)):
            table = _open_typed(partial(open_parquet_folder, path, parts), options, hints)
        else:
            table = open_folder(path, files, options, by_class)
        return replace(table, chunks=_within(stack.pop_all(), table.chunks))


def files_read(source: object, options: Reading, by_class: bool = False) -> Iterator[object]:
    """Yield the files of a folder that `open_source` reads. Any other source is all of itself."""
    if not isinstance(source, str | PathLike) or not (folder := Path(source)).is_dir():
        yield source
        return
    files = list_files(folder)
    documents = [folder / name for name in chosen_files(files, options, by_class)]
    yield from parquet_parts(folder, files) or documents


def describe_source(source: Source) -> str:
    """Return a short name for a report."""
    if isinstance(source, str | PathLike):
        return Path(source).resolve().name if Path(source).exists() else path_name(Path(source))
    return "array" if isinstance(source, np.ndarray) else type(source).__name__


def _open_stream(stream: Stream, options: Reading, hints: Hints, by_class: bool) -> Table:
    if stream.format == "folder":
        return open_zipped_folder(stream, options, hints, by_class)
    if stream.format == "ARFF" and not options.lines:
        return open_arff(stream, options, hints)
    if stream.format in _TYPED_READERS and not options.lines:
        return _open_typed(partial(_TYPED_READERS[stream.format], stream), options, hints)
    return find_table(stream.source, split_cells(stream, options, hints), options, hints)


def _open_typed(
    open_table: Callable[[Reading, Hints], Table], options: Reading, hints: Hints
) -> Table:
    """Open a source that types its numbers. Its texts may keep training's decimal comma."""
    if options.decimal or hints.decimal != ",":
        return open_table(options, hints)
    table = open_table(replace(options, decimal=","), hints)
    head = list(islice(table.chunks, 1))
    cells = (cell for chunk in head for cell in chunk[:SAMPLE_ROWS].to_numpy(object).ravel())
    return replace(table, chunks=chain(head, table.chunks), decimal=mark_after_commas(cells))


def _within(stack: ExitStack, chunks: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    with stack:
        yield from chunks


def _open_object(data: Any, options: Reading, hints: Hints) -> Table:
    if isinstance(data, pd.Series) and data.index.isin(list(hints.names)).sum() > 1:
        data = data.to_frame().T  # Its index has the model's column names, so it is one row.
    if isinstance(data, dict) and is_one_record(data, hints):
        data = [data]
    frame = unnested(as_frame(data), options, hints)
    has_names = hasattr(data, "columns") or not isinstance(frame.columns, pd.RangeIndex)
    is_one_column = (
        frame.shape[1] == 1 and not hasattr(data, "columns") and not isinstance(data, Mapping)
    )
    documents = is_one_column and infer_dtype(frame.iloc[:, 0].dropna()) == "string"
    if documents and not has_names:
        frame = frame.set_axis(["text"], axis=1)
    table = frame_table(frame, options, describe_source(data))
    return replace(table, header=has_names, documents=documents, index=frame.index)


def as_frame(data: Any) -> pd.DataFrame:
    """Return any table in Python as a DataFrame."""
    if isinstance(data, pd.DataFrame | pd.Series):
        return pd.DataFrame(data)
    if hasattr(data, "to_frame"):  # It is a Polars series.
        data = data.to_frame()
    # A table of Polars or of Arrow has both of these.
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns"):
        return from_arrow(pa.table(data))
    if hasattr(data, "toarray"):
        if np.prod(data.shape) > MAX_CELLS:
            raise InputError(f"A sparse matrix of over {MAX_CELLS:,} cells is not read as a table.")
        data = data.toarray()
    if isinstance(data, Mapping) and not any(map(is_list_like, data.values())):
        data = [data]  # It is one record.
    try:
        if is_list_like(data):
            return pd.DataFrame(data)
    except (ValueError, TypeError) as error:
        raise InputError(f"This {type(data).__name__} is not a table: {error}") from None
    raise InputError(
        f"Expected a path, a DataFrame, an array or a list, not {type(data).__name__}."
    )
