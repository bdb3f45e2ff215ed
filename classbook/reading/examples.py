"""Any source of examples, read into typed rows by a schema that a model keeps.

Data travels one way, a chunk at a time: bytes (`streams`), cells (`cells`), a table (`layout`,
`formats`, `documents`), the rows that are data (`strays`), and typed columns (`features`).
"""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from classbook.errors import InputError
from classbook.reading.cells import as_text
from classbook.reading.columns import guess_kind
from classbook.reading.features import choose_features, make_features, use_known_spellings
from classbook.reading.frames import Table
from classbook.reading.labels import (
    check_class_count,
    check_labels,
    like_classes,
    read_labels,
    warn_of_odd_classes,
)
from classbook.reading.leaks import warn_of_leaks
from classbook.reading.matching import find_column, match_columns
from classbook.reading.messages import MOST_LISTED, counted, rows_named, some, warn
from classbook.reading.numbers import is_blank
from classbook.reading.options import MAX_CELLS, Hints, Reading
from classbook.reading.profiles import Drift, add_rows
from classbook.reading.schema import Schema as Schema
from classbook.reading.strays import mark_strays
from classbook.reading.tables import Source as Source
from classbook.reading.tables import describe_source as describe_source
from classbook.reading.tables import open_source, with_labels
from classbook.reading.values import cells_of, convert

Name: TypeAlias = str | int  # a column's name, or its position from 1
Label: TypeAlias = Name | Collection  # a column, or the labels themselves
Batch = tuple[pd.DataFrame, np.ndarray]  # typed rows, and their labels
ALL = ("every column",)  # for `keep`

log = logging.getLogger(__name__)


@dataclass
class Examples:
    rows: pd.DataFrame  # typed, and indexed by row number or by each document's path
    labels: np.ndarray  # empty unless they were asked for
    index: pd.Index  # the caller's own, or else each document's path, or positions from 0
    kept: pd.DataFrame  # columns as the input spells them
    groups: np.ndarray | None = None
    times: np.ndarray | None = None
    label_dtype: object = None  # of a DataFrame's label column


def read_training(
    source: Source,
    label: Label | None,
    options: Reading,
    group: Name | None = None,
    time: Name | None = None,
    keep: Sequence[Name] = (),
    stream: bool = False,
) -> tuple[Schema, Iterator[Examples]]:
    """Return the schema that labelled data shows, and the data: one batch, or many if `stream`.

    The schema's classes and profiles are complete once the batches have been read.
    """
    names = [
        name for name in (label, group, time) if isinstance(name, str) and not name.isdecimal()
    ]
    table, label = _with_label(open_source(source, options, Hints(names), labelled=True), label)
    label = label or table.names[-1]
    group, time = (
        None if name is None else find_column(name, table, flag)
        for name, flag in ((group, "--group"), (time, "--time"))
    )
    if label in (group, time):
        raise InputError(f"Column {label!r} is the label. Choose another with --label.")
    chunks = (chunk for chunk, _ in _chunks(table, label))
    first = next(chunks) if stream and group is None and time is None else _gather(chunks, table)
    following = next(chunks, None)

    chosen = _chosen_kinds(table, first, options, group, time, complete=following is None)
    labels = read_labels(first[label], table, table.typed)
    check_labels(labels, label, label in chosen)
    schema = choose_features(table, first, label, labels, chosen, options)
    options = replace(options, date_order=schema.reading["date_order"])
    reader = _Reader(table, schema, {n: n for n in (*schema.inputs, label)}, options, keep, True)

    def batches() -> Iterator[Examples]:
        for chunk in chain([first], [] if following is None else [following], chunks):
            examples = reader.read(chunk)
            if chunk is first:
                warn_of_leaks(examples.rows, labels, schema, grouped=group is not None)
            examples.groups = None if group is None else _groups(chunk[group], options)
            examples.times = None if time is None else _times(chunk[time], table, options)
            yield _remember(examples, schema)
        warn_of_odd_classes(reader.classes)
        log.info("%s", reader.summary())

    return schema, batches()


def read_new(
    source: Source,
    schema: Schema,
    options: Reading,
    label: Label | bool | None = None,
    keep: Sequence[Name] = (),
    learn: bool = False,
) -> Iterator[Examples]:
    """Return further data in batches, read as the schema's own was.

    Without a `label` every row comes back. True stands for the schema's label column. With
    `learn`, the schema takes in what the rows hold.
    """
    labelled = label is not None and label is not False
    options = schema.settle(options)
    table = open_source(source, options, schema.hints(), labelled)
    usual = isinstance(label, bool) or (isinstance(label, str) and label == schema.label)
    table, name = _with_label(table, None if usual else label)
    places = match_columns(table, schema, labelled, name)
    reader = _Reader(table, schema, places, options, keep, labelled)
    classes = list(schema.classes)
    drift = Drift(schema.kinds, deepcopy(schema.profiles) if learn else schema.profiles)

    def batches() -> Iterator[Examples]:
        respelt: dict[str, tuple[str, str]] = {}
        for chunk, strays in _chunks(table, places[schema.label] if labelled else None):
            examples = reader.read(chunk, strays)
            respelt |= use_known_spellings(examples.rows, schema)
            drift.add(examples.rows.drop(strays) if len(strays) else examples.rows)
            if labelled and classes:
                examples.labels = like_classes(examples.labels, classes)
            yield _remember(examples, schema) if learn else examples
        log.info("%s", reader.summary(respelt))
        drift.report(table.source)

    return batches()


def read_all(batches: Iterable[Examples]) -> Examples:
    """Return the batches as one."""
    first, *rest = parts = list(batches)
    if not rest:
        return first
    return replace(
        first,
        rows=pd.concat(part.rows for part in parts),
        labels=np.concatenate([part.labels for part in parts]),
        index=first.index.append([part.index for part in rest]),
        kept=pd.concat(part.kept for part in parts),
    )


def read_examples(
    source: Source, label: Label | None, options: Reading, stream: bool = False
) -> tuple[Schema, Iterator[Batch]]:
    """Return what `read_training` does, with only the rows and labels in each batch."""
    schema, batches = read_training(source, label, options, stream=stream)
    return schema, ((batch.rows, batch.labels) for batch in batches)


def read_like(
    source: Source, schema: Schema, options: Reading, label: Label | None = None
) -> Iterator[Batch]:
    """Return what `read_new` does, with only the rows and labels in each batch."""
    return ((batch.rows, batch.labels) for batch in read_new(source, schema, options, label))


class _Reader:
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
        columns = {name: chunk[self.places[name]] for name in schema.inputs}
        if len(strays):
            columns = {n: c.drop(strays).reindex(chunk.index) for n, c in columns.items()}
        rows = make_features(columns, schema, table, self.options)
        examples = Examples(rows, np.empty(0), self._index(chunk), chunk[self.keep])
        if table.typed and schema.label in self.places:
            examples.label_dtype = chunk[self.places[schema.label]].dtype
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


def _with_label(table: Table, label: object) -> tuple[Table, str | None]:
    if is_list_like(label):
        return with_labels(table, label)
    return table, None if label is None else find_column(label, table, "--label")


def _chunks(table: Table, label: str | None) -> Iterator[tuple[pd.DataFrame, pd.Index]]:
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


def _gather(chunks: Iterable[pd.DataFrame], table: Table) -> pd.DataFrame:
    kept, cells = [], 0
    for chunk in chunks:
        kept.append(chunk)
        if (cells := cells + chunk.size) > MAX_CELLS:
            raise InputError(
                f"{table.source} has over {MAX_CELLS:,} cells; only naive Bayes fits more."
            )
    return pd.concat(kept)


def _chosen_kinds(
    table: Table,
    first: pd.DataFrame,
    options: Reading,
    group: str | None,
    time: str | None,
    complete: bool,
) -> dict[str, str]:
    """Return the kinds that the source or the user settles, or why a column is no feature."""
    chosen = {}
    if not complete:  # a column that is empty so far may fill up later
        chosen = {name: "category" for name, column in first.items() if _is_empty(column)}
    if table.documents:
        chosen |= dict(zip(table.names, ("text", "category"), strict=False))
    if time is not None and guess_kind(first[time], table, options, alone=True) != "dates":
        chosen[time] = "time"
    chosen |= {find_column(n, table, "--column"): kind for n, kind in options.columns.items()}
    return chosen | ({} if group is None else {group: "group"})


def _is_empty(column: pd.Series) -> bool:
    return all(is_blank(as_text(cells)).all() for cells in (column.head(), column))


def _remember(examples: Examples, schema: Schema) -> Examples:
    for name, kind in schema.kinds.items():
        add_rows(schema.profiles.setdefault(name, {}), examples.rows[name], kind)
    schema.classes = list(dict.fromkeys([*schema.classes, *pd.unique(examples.labels).tolist()]))
    return examples


def _groups(column: pd.Series, options: Reading) -> np.ndarray:
    """Return a number for each subject, however it is spelt. A blank is a subject of its own."""
    cells = cells_of(column, options)
    codes = pd.factorize(cells.str.casefold())[0]
    blank = is_blank(cells).to_numpy()
    codes[blank] = codes.max() + 1 + np.arange(blank.sum())
    return pd.factorize(codes)[0]


def _times(column: pd.Series, table: Table, options: Reading) -> np.ndarray:
    kind = guess_kind(column, table, options, alone=True)
    if kind not in ("number", "dates", "duration"):
        raise InputError(
            f"--time needs dates or numbers, and column {column.name!r} holds "
            f"{some(as_text(column).unique(), 3)}."
        )
    times = convert(column, kind.replace("dates", "date"), table, options)
    if times.isna().any():
        blank = rows_named(times.index[times.isna()].tolist())
        raise InputError(f"{table.source}, {blank}: the time ({column.name!r}) is blank.")
    return times.to_numpy()
