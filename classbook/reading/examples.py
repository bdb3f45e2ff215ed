"""Any source of examples, read into typed rows by a schema that a model keeps."""

import logging
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from classbook.errors import InputError
from classbook.reading.cells import ONE_COLUMN
from classbook.reading.columns import (
    check_class_count,
    check_labels,
    convert,
    guess_kind,
    read_labels,
)
from classbook.reading.documents import open_folder
from classbook.reading.options import KINDS, MAX_CELLS, Reading
from classbook.reading.tables import Table, frame_table, open_table

Source: TypeAlias = str | Path | pd.DataFrame
Batch = tuple[pd.DataFrame, np.ndarray]  # typed rows, and their labels

log = logging.getLogger(__name__)


@dataclass
class Schema:
    kinds: dict[str, str]  # the columns to learn from: "number", "category" or "text"
    label: str
    names: list[str]  # every column of the training file, in its order
    header: bool
    left_out: dict[str, str]  # name -> why


def read_examples(
    source: Source, label: str | None, options: Reading, stream: bool = False
) -> tuple[Schema, Iterator[Batch]]:
    """Return the schema that labelled data shows, and the data: one batch, or many if `stream`."""
    table = _open(source, options, [label] if label else [], labelled=True)
    first = _first_chunk(table)
    if not stream:
        first = _gather(chain([first], table.chunks), table.source)
    following = next(table.chunks, None)
    label = _find(label, table, "--label") if label else table.names[-1]
    chosen = {_find(name, table, "--column"): kind for name, kind in options.columns.items()}
    if _is_folder(source):
        chosen = {"text": "text", "folder": "category"}
    typed = isinstance(source, pd.DataFrame)
    check_labels(read_labels(first[label], table, typed), label, label in chosen)

    alone = len(table.names) == 2
    kinds = {
        name: chosen.get(name) or guess_kind(first[name], table, options, alone)
        for name in table.names
        if name != label
    }
    if following is not None:  # a column that is empty so far may fill up later
        kinds = {name: "category" if kind == "empty" else kind for name, kind in kinds.items()}
        table.chunks = chain([following], table.chunks)
    left_out = {name: kinds.pop(name) for name in list(kinds) if kinds[name] not in KINDS[:3]}
    for name, why in left_out.items():
        if why in ("ID", "dates"):
            warnings.warn(
                f"Column {name!r} is left out, as it looks like {'an ID' if why == 'ID' else why}. "
                f"To keep it, pass --column '{name}=number', =category or =text.",
                stacklevel=2,
            )
    if not kinds:
        raise InputError(
            f"{table.source} has no column to learn from besides the label {label!r}. "
            "If its columns were not told apart, pass --delimiter."
        )
    schema = Schema(kinds, label, table.names, table.header, left_out)
    table.chunks = chain([first], table.chunks)
    places = {name: name for name in (*kinds, label)}
    return schema, _batches(table, schema, places, options, typed)


def read_like(
    source: Source, schema: Schema, options: Reading, label: str | None = None
) -> Iterator[Batch]:
    """Return further data in batches, matched to a model's columns. Labels need `label`."""
    labelled = label is not None
    known = schema.names if schema.header else []
    table = _open(source, options, known, labelled, headerless=not schema.header)
    one_text = list(schema.kinds.values()) == ["text"]
    if _is_folder(source):
        if not one_text:
            raise InputError(f"{source} is a folder, but the model needs a table.")
        places = {next(iter(schema.kinds)): "text", schema.label: "folder"}
    else:
        if one_text and not labelled and _is_headed_list(source, schema, options):
            table = _open(source, replace(options, delimiter=ONE_COLUMN), known, labelled)
        places = _match(table, schema, label)
    if not labelled:
        places.pop(schema.label, None)
    table.chunks = chain([_first_chunk(table)], table.chunks)
    return _batches(table, schema, places, options, isinstance(source, pd.DataFrame))


def _is_folder(source: Source) -> bool:
    return not isinstance(source, pd.DataFrame) and Path(source).is_dir()


def _is_headed_list(source: Source, schema: Schema, options: Reading) -> bool:
    """Say whether a file is the text column's name over lines of text, commas and all."""
    if isinstance(source, pd.DataFrame) or options.delimiter:
        return False
    with open(source, encoding=options.codec, errors="replace") as file:
        return file.readline(1000).strip() in schema.kinds


def _open(
    source: Source, options: Reading, known: list[str], labelled: bool, headerless: bool = False
) -> Table:
    if isinstance(source, pd.DataFrame):
        return frame_table(source, options)
    if _is_folder(source):
        return open_folder(Path(source), options, labelled)
    return open_table(Path(source), options, known, headerless)


def _first_chunk(table: Table) -> pd.DataFrame:
    first = next(table.chunks, None)
    if first is None:
        raise InputError(f"{table.source} has no rows. If its one row is data, pass --no-header.")
    return first


def _gather(chunks: Iterable[pd.DataFrame], source: str) -> pd.DataFrame:
    kept, cells = [], 0
    for chunk in chunks:
        kept.append(chunk)
        if (cells := cells + chunk.size) > MAX_CELLS:
            raise InputError(f"{source} has over {MAX_CELLS:,} cells; only naive Bayes fits more.")
    return pd.concat(kept)


def _lookup(name: str, names: list[str]) -> str | None:
    """Return the column of this name, or else the only one that differs by case or spacing."""
    alike = [other for other in names if other.casefold().split() == name.casefold().split()]
    return name if name in alike else alike[0] if len(alike) == 1 else None


def _find(name: str, table: Table, flag: str) -> str:
    found = _lookup(name, table.names)
    if found is None and name.isdecimal() and 1 <= int(name) <= len(table.names):
        found = table.names[int(name) - 1]
    if found is None:
        raise InputError(f"{flag}: {table.source} has no column {name!r}. {_listing(table)}")
    return found


def _listing(table: Table) -> str:
    return f"Its columns are {_some(table.names)}."


def _some(names: list[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:12]) + " and more" * (len(names) > 12)


def _match(table: Table, schema: Schema, label: str | None) -> dict[str, str]:
    """Return the table's name for each of the schema's columns."""
    needed = [*schema.kinds, *[schema.label] * bool(label)]
    present = set(table.names)
    if table.header and (schema.header or present.issuperset(needed)):
        places = {name: name if name in present else _lookup(name, table.names) for name in needed}
        if label and label != schema.label:
            places[schema.label] = _find(label, table, "--label")
        elif label == "folder" and not places[label]:  # a folder's model, given a table
            places[label] = table.names[-1] if len(table.names) > 1 else None
        lacking = [name for name, place in places.items() if place is None]
        if lacking:
            raise InputError(
                f"{table.source} lacks the column{'s' * (len(lacking) > 1)} {_some(lacking)}. "
                + _listing(table)
                + " If it has no header, pass --no-header." * (len(lacking) == len(needed))
            )
        return {name: place for name, place in places.items() if place}
    # One side has no names, so only the training file's order can match them.
    unlabelled = [name for name in schema.names if name != schema.label]
    for order in (schema.names, needed) if label else (unlabelled, schema.names, needed):
        if len(order) == len(table.names):
            if schema.header or table.header:
                warnings.warn(
                    "Without names on both sides, columns match by position.", stacklevel=2
                )
            return dict(zip(order, table.names, strict=True))
    raise InputError(
        f"{table.source} has {len(table.names)} columns, and the model needs {len(needed)}: "
        f"{_some(needed)}."
    )


def _batches(
    table: Table, schema: Schema, places: dict[str, str], options: Reading, typed: bool
) -> Iterator[Batch]:
    count = 0
    classes: Counter = Counter()
    for chunk in table.chunks:
        rows = {n: convert(chunk[places[n]], k, table, options) for n, k in schema.kinds.items()}
        labels = np.empty(0)
        if schema.label in places:
            labels = read_labels(chunk[places[schema.label]], table, typed)
            classes.update(labels.tolist())
            check_class_count(len(classes))
        count += len(chunk)
        yield pd.DataFrame(rows), labels
    log.info("%s", _summary(table, schema, places, count, classes))


def _summary(table: Table, schema: Schema, places: dict, count: int, classes: Counter) -> str:
    kinds = ", ".join(f"{n} {kind}" for kind, n in Counter(schema.kinds.values()).items())
    parts = [f"Read {count:,} rows from {table.source}" + " (no header)" * (not table.header)]
    parts.append(f"columns: {kinds}")
    if classes:
        names = _some([str(label) for label in sorted(classes)])
        parts.append(f"label {schema.label!r}; {len(classes)} classes: {names}")
    used = {places[name] for name in (*schema.kinds, schema.label) if name in places}
    out = [f"{n} {what}{'s' * (n > 1)}" for what, n in table.skipped.items() if n]
    out += [
        f"{name!r} ({schema.left_out.get(name, 'not needed')})"
        for name in table.names
        if name not in used and table.names != ["text", "folder"]
    ][:12]
    return "; ".join(parts + [f"left out: {', '.join(out)}"] * bool(out)) + "."
