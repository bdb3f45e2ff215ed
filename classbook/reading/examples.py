"""Any source of examples, read into typed rows by a schema that a model keeps.

Data travels one way, a chunk at a time: bytes (`streams`), cells (`cells`), a table (`layout`,
`formats`, `documents`), the rows that are data (`strays`), and typed columns (`features`).
"""

import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import chain
from typing import TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from classbook.errors import InputError
from classbook.reading.batches import ALL as ALL
from classbook.reading.batches import BatchMaker, Name, data_chunks
from classbook.reading.batches import Examples as Examples
from classbook.reading.cells import as_text
from classbook.reading.columns import guess_kind
from classbook.reading.features import choose_features, use_known_spellings
from classbook.reading.frames import Table, columns_of
from classbook.reading.labels import check_labels, like_classes, read_labels, warn_of_odd_classes
from classbook.reading.leaks import warn_of_leaks
from classbook.reading.matching import find_column, match_columns
from classbook.reading.numbers import is_blank
from classbook.reading.options import MAX_CELLS, Hints, Reading
from classbook.reading.ordering import read_groups, read_times
from classbook.reading.profiles import Drift, add_rows
from classbook.reading.schema import Schema as Schema
from classbook.reading.spellings import warn_of_lookalikes
from classbook.reading.tables import Source as Source
from classbook.reading.tables import describe_source as describe_source
from classbook.reading.tables import open_source, with_labels

Label: TypeAlias = Name | Collection  # a column, or the labels themselves
Batch = tuple[pd.DataFrame, np.ndarray]  # typed rows, and their labels

log = logging.getLogger(__name__)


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
    table, label, group, time = _open_training(source, options, label, group, time)
    chunks = (chunk for chunk, _ in data_chunks(table, label))
    first = next(chunks) if stream and group is None and time is None else _gather(chunks, table)
    following = next(chunks, None)

    chosen = _chosen_kinds(table, first, options, group, time, complete=following is None)
    labels = read_labels(first[label], table, table.typed)
    check_labels(labels, label, label in chosen)
    schema = choose_features(table, first, label, labels, chosen, options)
    options = replace(options, date_order=schema.reading["date_order"])
    maker = BatchMaker(table, schema, {n: n for n in (*schema.inputs, label)}, options, keep, True)

    def batches() -> Iterator[Examples]:
        for chunk in chain([first], [] if following is None else [following], chunks):
            examples = maker.read(chunk)
            if chunk is first:
                warn_of_leaks(examples.rows, labels, schema, grouped=group is not None)
            examples.groups = None if group is None else read_groups(chunk[group], options)
            examples.times = None if time is None else read_times(chunk[time], table, options)
            yield _remember(examples, schema)
        warn_of_odd_classes(maker.classes)
        for name, profile in schema.profiles.items():
            warn_of_lookalikes(profile.get("values", ()), f"categories in {name!r}")
        log.info("%s", maker.summary())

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
    maker = BatchMaker(table, schema, places, options, keep, labelled)
    classes = list(schema.classes)
    drift = Drift(schema.kinds, deepcopy(schema.profiles) if learn else schema.profiles)

    def batches() -> Iterator[Examples]:
        respelt: dict[str, tuple[str, str]] = {}
        for chunk, strays in data_chunks(table, places[schema.label] if labelled else None):
            examples = maker.read(chunk, strays)
            respelt |= use_known_spellings(examples.rows, schema)
            drift.add(columns_of(examples.rows.drop(strays) if len(strays) else examples.rows))
            if labelled and classes:
                examples.labels = like_classes(examples.labels, classes)
            yield _remember(examples, schema) if learn else examples
        log.info("%s", maker.summary(respelt))
        drift.report(table.source, schema.source)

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


def _open_training(
    source: Source, options: Reading, label: Label | None, group: Name | None, time: Name | None
) -> tuple[Table, str, str | None, str | None]:
    """Return the table, and its own names for the three columns."""
    names = [n for n in (label, group, time) if isinstance(n, str) and not n.isdecimal()]
    table, label = _with_label(open_source(source, options, Hints(names), labelled=True), label)
    label = label or table.names[-1]
    group = None if group is None else find_column(group, table, "--group")
    time = None if time is None else find_column(time, table, "--time")
    if label in (group, time):
        raise InputError(f"Column {label!r} is the label. Choose another with --label.")
    return table, label, group, time


def _with_label(table: Table, label: object) -> tuple[Table, str | None]:
    if is_list_like(label):
        return with_labels(table, label)
    return table, None if label is None else find_column(label, table, "--label")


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
    for name, column in columns_of(examples.rows).items():
        add_rows(schema.profiles.setdefault(name, {}), column, schema.kinds[name])
    schema.classes = list(dict.fromkeys([*schema.classes, *pd.unique(examples.labels).tolist()]))
    return examples
