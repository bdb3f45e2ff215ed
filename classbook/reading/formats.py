"""Formats that name their own columns: Parquet, JSON and ARFF."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import arff
import pandas as pd
import pyarrow as pa

from classbook.errors import InputError
from classbook.reading.cells import CHUNK_ROWS, as_text
from classbook.reading.frames import Table, column_names, frame_table
from classbook.reading.options import Reading, check_size
from classbook.reading.streams import Stream, read_lines

JSON_ROWS = 20_000  # in a chunk; each is a Python dictionary until then


def open_parquet(stream: Stream, options: Reading) -> Table:
    from pyarrow import parquet

    file = parquet.ParquetFile(stream.file)
    stored = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
    # pandas stores a named index last, where it would be taken for the label.
    index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
    stored.sort(key=lambda name: name not in index)
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    check_size(stream.source, sum(group.total_byte_size for group in groups))
    names = column_names(stream.source, stored)

    def chunks() -> Iterator[pd.DataFrame]:
        done = 0
        for batch in file.iter_batches(CHUNK_ROWS, columns=stored):
            chunk = from_arrow(batch)[stored].set_axis(names, axis=1)
            yield chunk.set_axis(range(done + 1, done + 1 + len(chunk)))
            done += len(chunk)

    return Table(stream.source, names, chunks(), decimal=options.decimal or ".")


def from_arrow(table: pa.Table | pa.RecordBatch) -> pd.DataFrame:
    """Return a DataFrame in which a long ID keeps its digits, even beside a blank."""
    return table.to_pandas(ignore_metadata=True, integer_object_nulls=True)


def open_json(stream: Stream, options: Reading) -> Table:
    """Open JSON Lines, or one array of objects. Nested objects give columns such as `user.age`."""
    records = _json_records(stream.source, read_lines(stream, options))

    def frames() -> Iterator[pd.DataFrame]:
        while numbered := dict(islice(records, JSON_ROWS)):
            frame = pd.DataFrame(map(_flatten, numbered.values()), list(numbered))
            yield frame.set_axis(column_names(stream.source, list(frame)), axis=1)

    rest = frames()
    first = next(rest, None)
    if first is None or first.empty:
        raise InputError(f"{stream.source} is empty.")
    chunks = (frame.reindex(columns=first.columns).apply(as_text) for frame in chain([first], rest))
    return Table(stream.source, list(first), chunks, decimal=options.decimal or ".")


def _flatten(record: dict, prefix: str = "") -> dict:
    """Unlike `pandas.json_normalize`, keep the keys in order, since the last is the label."""
    flat: dict = {}
    for key, value in record.items():
        name = prefix + key
        flat |= _flatten(value, f"{name}.") if isinstance(value, dict) else {name: value}
    return flat


def _json_records(source: str, lines: Iterator[str]) -> Iterator[tuple[int, dict]]:
    """Yield each object with its line number, or with its place in the array."""
    # Numbers stay as they are spelt, like the cells of any other text file.
    decode = json.JSONDecoder(parse_int=str, parse_float=str).decode
    for number, line in enumerate(lines, 1):
        try:
            if line.lstrip().startswith("["):
                records = list(enumerate(decode(line + "".join(lines)), 1))
            else:
                records = [(number, decode(line))] if line.strip() else []
        except (json.JSONDecodeError, RecursionError):
            raise InputError(
                f"{source}, from line {number}: this is not JSON Lines (an object on each line), "
                "nor a JSON array of objects."
            ) from None
        for row, record in records:
            if not isinstance(record, dict):
                raise InputError(f"{source}, row {row}: a row of JSON must be an object.")
            yield row, record


def open_arff(stream: Stream, options: Reading) -> Table:
    """SciPy's reader takes no strings, sparse rows or accents. This one lacks only dates."""
    date = re.compile(r"""(?i)^(\s*@attribute\s+('.*?'|".*?"|\S+)\s+)date\b.*""")
    try:
        content = arff.load(date.sub(r"\1string", line) for line in read_lines(stream, options))
    except arff.ArffException as error:
        raise InputError(f"{stream.source} is not valid ARFF: {error}") from None
    frame = pd.DataFrame(content["data"], columns=[name for name, _ in content["attributes"]])
    nominal = {name: "category" for name, kind in content["attributes"] if isinstance(kind, list)}
    return replace(frame_table(frame.astype(nominal), options, stream.source), typed=False)
