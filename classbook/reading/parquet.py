"""Parquet: one file, or a folder of parts as Spark and pandas write them."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa

from classbook.errors import InputError
from classbook.reading.cells import CHUNK_ROWS
from classbook.reading.frames import Table, from_arrow, may_split, table_of_frames
from classbook.reading.options import Hints, Reading, check_size
from classbook.reading.streams import Stream


def open_parquet(stream: Stream, options: Reading, hints: Hints) -> Table:
    """Return one Parquet file's table."""
    from pyarrow import parquet

    file = parquet.ParquetFile(stream.file)
    check_size(stream.source, _unpacked_size(file.metadata))
    names = _in_order(file.schema_arrow)
    frames = _frames(file.iter_batches(CHUNK_ROWS, columns=names), names, options, hints)
    return table_of_frames(stream.source, frames, options)


def parquet_parts(folder: Path, files: Iterable[str]) -> list[str]:
    """Return the paths of a folder's files if they are all Parquet, but for marks like _SUCCESS."""
    parts = [name for name in files if not name.startswith("_") and "/_" not in name]
    if not all(name.lower().endswith((".parquet", ".pq")) for name in parts):
        return []
    return [str(folder / name) for name in parts]


def open_parquet_folder(folder: Path, parts: list[str], options: Reading, hints: Hints) -> Table:
    """Return the table of all the parts. A subfolder such as `year=2024` gives a column."""
    from pyarrow import dataset

    if (folder / "_delta_log").exists():  # Its parts would include those that it has since removed.
        raise InputError(f"{folder} is a Delta Lake table: export it as Parquet or CSV.")
    open_parts = partial(dataset.dataset, parts, partition_base_dir=str(folder))
    found = open_parts(partitioning="hive")
    fragments = list(found.get_fragments())
    check_size(folder, sum(_unpacked_size(part.metadata) for part in fragments))
    schemas = [part.physical_schema for part in fragments]
    stored = {name for schema in schemas for name in schema.names}
    # A subfolder's value is text, as a CSV file's cell is. Arrow would take 01 for 1.
    keys = pa.schema((name, pa.string()) for name in found.schema.names if name not in stored)
    whole = pa.unify_schemas([*schemas, keys], promote_options="permissive")
    found = open_parts(whole, partitioning=dataset.partitioning(keys, flavor="hive"))
    names = _in_order(found.schema, leading=set(found.schema.names) - stored)
    batches = found.to_batches(columns=names, batch_size=CHUNK_ROWS)
    return table_of_frames(str(folder), _frames(batches, names, options, hints), options)


def _unpacked_size(metadata: "pa.parquet.FileMetaData") -> int:
    return sum(metadata.row_group(j).total_byte_size for j in range(metadata.num_row_groups))


def _in_order(schema: pa.Schema, leading: Iterable[str] = ()) -> list[str]:
    """Return the names as their table had them. Its index and its partitions are stored last."""
    pandas = schema.pandas_metadata or {}
    written = {column["field_name"]: j for j, column in enumerate(pandas.get("columns", []))}
    first = [*pandas.get("index_columns", []), *(name for name in leading if name not in written)]
    names = [name for name in schema.names if not name.startswith("__index_level_")]
    return sorted(names, key=lambda name: -1 if name in first else written.get(name, len(written)))


def _unnested(table: pa.Table, options: Reading, hints: Hints) -> pa.Table:
    """Split structs by their types, which name the fields even where all the rows are null."""
    columns: list[tuple[str, pa.ChunkedArray]] = []
    for name in table.column_names:
        part = table.select([name])
        if may_split(name, options, hints):
            while any(map(pa.types.is_struct, part.schema.types)):
                part = part.flatten()
        columns += zip(part.column_names, part.columns, strict=True)
    return pa.table([cells for _, cells in columns], [name for name, _ in columns])


def _frames(
    batches: Iterable, names: list[str], options: Reading, hints: Hints
) -> Iterator[pd.DataFrame]:
    """Yield chunks that are numbered by row. Small parts are joined, to show a whole chunk."""
    held = []
    done = 0
    for batch in chain(batches, [None]):
        if batch is not None:
            held.append(batch)
        if held and (batch is None or sum(map(len, held)) >= CHUNK_ROWS):
            table = _unnested(pa.Table.from_batches(held).select(names), options, hints)
            frame = from_arrow(table)
            yield frame.set_axis(range(done + 1, done + 1 + len(frame)))
            held = []
            done += len(frame)
