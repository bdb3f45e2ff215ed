"""A table's chunks as batches of examples, and the line that says what was read."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from classbook.errors import InputError
from classbook.reading.cells import as_text
from classbook.reading.features import make_features
from classbook.reading.frames import Table
from classbook.reading.labels import (
    check_class_count,
    read_labels,
)
from classbook.reading.matching import find_column
from classbook.reading.messages import MOST_LISTED, counted, rows_named, some, warn
from classbook.reading.numbers import plain_columns
from classbook.reading.options import Reading
from classbook.reading.schema import Schema
from classbook.reading.strays import mark_strays

Name: TypeAlias = str | int  # a column's name, or its position from 1
ALL = ("every column",)  # for `keep`


@dataclass
class Examples:
    rows: pd.DataFrame  # typed, and indexed by row number or by each document's path
    labels: np.ndarray  # empty unless they were asked for
    index: pd.Index  # the caller's own, or else each document's path, or positions from 0
    kept: pd.DataFrame  # columns as the input spells them
    groups: np.ndarray | None = None
    times: np.ndarray | None = None
    label_dtype: object = None  # of a DataFrame's label column


class BatchMaker:
    """Turns a table's chunks into examples, and keeps count for the summary."""

    def __init__(
        self,
        table: Table,
        schema: Schema,
        places: dict[str, str],
        options: Reading,
        keep: Sequence[Name],
        labelled: bool,
    ) -> None:
        self.table, self.schema, self.places, self.options = table, schema, places, options
        self.labelled = labelled
        keep = [keep] if isinstance(keep, str) else keep
        found = (
            table.names if tuple(keep) == ALL else [find_column(n, table, "--keep") for n in keep]
        )
        self.keep = list(dict.fromkeys(found))
        self.count = 0
        self.classes: Counter = Counter()

    def read(self, chunk: pd.DataFrame, strays: Collection = ()) -> Examples:
        """Return the chunk's examples. The `strays` keep their places, as blank rows."""
        table, schema = self.table, self.schema
        data = chunk.drop(strays).reindex(chunk.index) if len(strays) else chunk
        numbers, columns = plain_columns(data, table, self.options.missing), {}
        for name in schema.inputs:
            place, kind = self.places[name], schema.forms.get(name) or schema.kinds[name]
            columns[name] = numbers[place] if kind == "number" and place in numbers else data[place]
        features = make_features(columns, schema, table, self.options)
        rows = pd.DataFrame(features, chunk.index, copy=bool(numbers))  # a copy is one block
        examples = Examples(rows, np.empty(0), self._index(chunk), chunk[self.keep])
        if table.typed and schema.label in self.places:
            examples.label_dtype = chunk[self.places[schema.label]].dropna().infer_objects().dtype
        if self.labelled:
            examples.labels = read_labels(chunk[self.places[schema.label]], table, table.typed)
            self.classes.update(examples.labels.tolist())
            check_class_count(len(self.classes))
        self.count += len(chunk)
        return examples

    def summary(self, respelt: Mapping[str, tuple[str, str]] | None = None) -> str:
        table, schema = self.table, self.schema
        kinds = Counter(schema.forms.get(name) or schema.kinds[name] for name in schema.inputs)
        parts = [f"Read {counted(self.count, 'row')} from {table.source}"]
        if not table.header:
            parts[0] += " (a document each)" if table.documents else " (no header)"
        parts.append("columns: " + ", ".join(f"{n} {kind}" for kind, n in kinds.items()))
        if self.classes:
            names = some(str(label) for label in sorted(self.classes))
            parts.append(f"label {schema.label!r}; {len(self.classes)} classes: {names}")
        for name, (found, meant) in list((respelt or {}).items())[:MOST_LISTED]:
            parts.append(f"in {name!r}, {found!r} is read as {meant!r}")
        used = {self.places[name] for name in schema.inputs}
        used |= {self.places[schema.label]} if self.labelled else set(self.keep)
        unused = [] if table.documents else [name for name in table.names if name not in used]
        out = [counted(n, what) for what, n in table.skipped.items() if n]
        out += [f"{n!r} ({schema.left_out.get(n, 'not needed')})" for n in unused[:MOST_LISTED]]
        return "; ".join(parts + [f"left out: {', '.join(out)}"] * bool(out)) + "."

    def _index(self, chunk: pd.DataFrame) -> pd.Index:
        if self.table.index is not None:
            whole = len(chunk) == len(self.table.index)
            return self.table.index if whole else self.table.index[chunk.index - 1]
        paths = isinstance(chunk.index[0], str)
        return chunk.index if paths else pd.RangeIndex(self.count, self.count + len(chunk))


def data_chunks(table: Table, label: str | None) -> Iterator[tuple[pd.DataFrame, pd.Index]]:
    """Yield each chunk with its rows that are not data; or, given a `label`, only the rows that
    are data and have one."""
    unlabelled, count = [], 0
    for chunk, strays in mark_strays(table, drop=label is not None):
        if label is not None:
            blank = (as_text(chunk[label]) == "").to_numpy()
            unlabelled += chunk.index[blank].tolist()
            chunk = chunk[~blank] if blank.any() else chunk
        count += len(chunk)
        if len(chunk):
            yield chunk, strays
    if unlabelled and not count:
        raise InputError(
            f"{table.source}: the label ({label!r}) is blank in every row. "
            "Choose another with --label."
        )
    if not count:
        hint = " If its one row is data, pass --no-header." * bool(table.delimiter)
        raise InputError(f"{table.source} has no rows.{hint}")
    if unlabelled:
        warn(
            f"{table.source}: {counted(len(unlabelled), 'row')} with a blank label ({label!r}) "
            f"left out: {rows_named(unlabelled)}."
        )
