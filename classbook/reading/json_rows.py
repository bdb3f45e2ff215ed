"""JSON: an object on each line, or one document in any pandas `orient` except "values"."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import pandas as pd
from pandas.api.types import is_list_like

from classbook.errors import InputError
from classbook.reading.cells import as_text
from classbook.reading.frames import Table, flatten, table_of_frames
from classbook.reading.numbers import is_blank, is_number
from classbook.reading.options import Hints, Reading, check_size
from classbook.reading.streams import Stream, read_lines

# Records are read in chunks, as each is a large Python dictionary until its chunk is complete.
CHUNK_RECORDS = 20_000
# Rows that would make this many cells, and fill under this share of them, are no table.
MAX_SPARSE_CELLS = 10_000_000
MIN_FILLED_SHARE = 0.01


def open_json(stream: Stream, options: Reading, hints: Hints) -> Table:
    """Return a JSON file's table. Nested objects give columns such as `user.age`."""
    # Numbers stay as they are spelt, like the cells of any other text file. If the texts beside
    # them have decimal commas, they must stay typed.
    is_typed = options.decimal == ","
    decode = json.JSONDecoder(parse_int=str, parse_float=float if is_typed else str).decode
    records = _records(stream, read_lines(stream, options), decode, hints)
    chunks = iter(
        lambda: {row: flatten(record) for row, record in islice(records, CHUNK_RECORDS)}, {}
    )
    first = next(chunks, {})
    keys = list(dict.fromkeys(chain.from_iterable(first.values())))
    _check_shape(stream.source, first.values(), len(keys))

    def frame(chunk: dict[int, dict]) -> pd.DataFrame:
        cells = pd.DataFrame(list(chunk.values()), list(chunk), keys)
        return cells if is_typed else cells.apply(as_text)

    table = table_of_frames(stream.source, map(frame, chain([first], chunks)), options)
    return replace(table, keyed=True, last=_last_key(list(first.values())))


def _check_shape(source: str, records: Collection[dict], n_keys: int) -> None:
    """Refuse before the cells are laid out, as a small file can name very many."""
    check_size(source, 0, n_keys)
    n_cells = len(records) * n_keys
    if n_cells > MAX_SPARSE_CELLS and sum(map(len, records)) < MIN_FILLED_SHARE * n_cells:
        raise InputError(
            f"{source} has {n_keys:,} different keys, and each row has only a few of them. "
            "Give the rows the same keys, and put what varies in a value."
        )


def _last_key(records: list[dict]) -> str | None:
    """Return the key that most records have, and that comes last in all of those."""
    [(key, count)] = Counter(next(reversed(record), "") for record in records).most_common(1)
    agreed = len(records) / 2 < count == sum(key in record for record in records)
    return " ".join(key.split()) if agreed else None


def _records(
    stream: Stream, lines: Iterator[str], decode: Callable[[str], Any], hints: Hints
) -> Iterator[tuple[int, dict]]:
    """Yield each object with its line number, or with its place in the one document."""
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    source = stream.source
    head = list(islice(filled, 2))
    number = 1
    by_line = len(head) == 2 or (len(head) == 1 and stream.suffix in (".jsonl", ".ndjson"))
    try:
        if by_line and re.fullmatch(r"\s*\{.*\}\s*", head[0][1]):
            for number, line in chain(head, filled):
                yield number, _as_row(source, number, decode(line))
        elif head:
            document = decode("".join(line for _, line in chain(head, filled)))
            for number, row in enumerate(_rows_in(document, hints), 1):
                yield number, _as_row(source, number, row)
    except (json.JSONDecodeError, RecursionError):
        raise InputError(
            f"{source}, from line {number}: this is not JSON Lines (an object on each line), "
            "nor one JSON document."
        ) from None


def _as_row(source: str, number: int, row: object) -> dict:
    if not isinstance(row, dict):
        raise InputError(f"{source}, row {number}: a row of JSON must be an object.")
    return row


def _rows_in(document: Any, hints: Hints) -> list:
    """Return the rows of a whole document, which may be just one record."""
    match document:
        case list():
            return document
        case {"columns": list(names), "data": list(rows)} if all(type(r) is list for r in rows):
            return [dict(zip(map(str, names), row, strict=False)) for row in rows]
        case {"data": [dict(), *_] as rows}:
            return rows
        case dict():
            return _rows_of_object(document, hints)
    return [document]


def _rows_of_object(document: dict, hints: Hints) -> list:
    flat = flatten(document)
    lists = [part for part in flat.values() if _is_list_of_objects(part)]
    if len(lists) == 1 and not hints.inputs.keys() & flat.keys():  # A web service wraps rows so.
        return lists[0]
    return [document] if is_one_record(document, hints) else _rows_of_grid(document, hints)


def is_one_record(document: dict, hints: Hints) -> bool:
    """Say whether a model's inputs show that an object is one row, and no table of columns."""
    flat = flatten(document)
    has_nested_input = hints.inputs.keys() & (flat.keys() - set(map(str, document)))
    vectors = [flat.get(name) for name, kind in hints.inputs.items() if kind == "vector"]
    return bool(has_nested_input) or any(map(_is_flat_list, vectors))


def _rows_of_grid(document: dict, hints: Hints) -> list:
    """Return the rows of an object that holds columns, or rows. Any other is one record."""
    parts = list(document.values())
    if all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    if not all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
        return [document]

    def signs_of_rows(keys: dict) -> tuple[bool, bool, int]:
        """Return the signs that these keys name rows, and not columns, the strongest first.

        None of them is a model's input; they are all numbers; there are many of them.
        """
        return hints.inputs.keys().isdisjoint(keys), all(map(str.isdigit, keys)), len(keys)

    if signs_of_rows(document) > signs_of_rows(parts[0]):
        return parts
    return [{name: part[row] for name, part in document.items()} for row in parts[0]]


def _is_list_of_objects(part: object) -> bool:
    return type(part) is list and bool(part) and type(part[0]) is dict


def _is_flat_list(part: Any) -> bool:
    """Say whether this is one vector. A column of them holds lists, or their spellings."""
    if not is_list_like(part) or any(map(is_list_like, part)):
        return False
    return all(is_number(item) or is_blank(item) for item in part if isinstance(item, str))
