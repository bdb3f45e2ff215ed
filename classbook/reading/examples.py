"""Any source of examples, as typed rows with their labels, and the schema that a model keeps.

`read_training` opens a table, keeps the rows that are data, learns the schema from their columns,
and types the rows by it. `read_new` does the same with a model's schema, one chunk at a time.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import TypeAlias

import numpy as np
import pandas as pd

from classbook.errors import InputError
from classbook.reading.batches import ALL as ALL
from classbook.reading.batches import Batches, ExtraColumns, Name
from classbook.reading.batches import Examples as Examples
from classbook.reading.cells import spell
from classbook.reading.class_names import ClassNames
from classbook.reading.columns import Column, doubts_of, open_columns
from classbook.reading.frames import Table
from classbook.reading.kinds import Date
from classbook.reading.labels import (
    R_BLANK,
    check_labels,
    default_label,
    like_classes,
    read_labels,
    warn_of_odd_classes,
    with_label,
)
from classbook.reading.matching import find_column, match_columns, with_fields_of_nulls
from classbook.reading.messages import warn
from classbook.reading.numbers import read_number
from classbook.reading.options import MAX_CELLS, Hints, Reading
from classbook.reading.schema import Schema, learn_schema
from classbook.reading.special_columns import kind_of_times, number_subjects, read_cells, read_times
from classbook.reading.spellings import count_values, use_known_spellings, warn_of_lookalikes
from classbook.reading.tables import Source, open_source

Label: TypeAlias = Name | Collection  # A label is a column, or the labels themselves.


def read_training(
    source: Source,
    label: Label | None,
    options: Reading,
    group: Name | None = None,
    time: Name | None = None,
    keep: Sequence[Name] = (),
    stream: bool = False,
    extra_columns: ExtraColumns | None = None,
    unlabelled: bool = False,
) -> tuple[Schema, Iterator[Examples]]:
    """Return the schema that labelled data shows, and the data: one batch, or many if `stream`.

    A stream's schema is learnt from its first chunk. `group` and `time` name the columns of
    subjects and of times, and with either, the table is read whole. The columns in `keep` also come
    back untyped. With `unlabelled`, the first batch also holds the rows so far that lack a label.
    """
    table, label, group, time = _open_training(source, options, label, group, time)
    batches = Batches(table, label, keep, options, extra_columns or {}, unlabelled)
    # These columns' kinds are settled by --column. If the label is among them, NA is a class.
    chosen = {find_column(name, table, "--column"): kind for name, kind in options.columns.items()}
    chunks = (chunk for chunk, _ in batches.chunks(options.missing, keeps_na=label in chosen))
    first = next(chunks) if stream and group is None and time is None else _gather(chunks, table)
    following = next(chunks, None)

    if batches.weight is not None:
        chosen[batches.weight] = "weight"  # This is no kind, but a reason to leave the column out.
    class_names = ClassNames(label, is_exact=label in chosen)
    labels = class_names.spell(read_labels(first[label], table.typed))
    check_labels(labels, label, label in chosen or table.documents, others=first)
    columns = _training_columns(first, table, options, label, chosen, group, time)
    schema = learn_schema(columns, label, table, options, complete=following is None)
    groups = None if group is None else number_subjects(read_cells(columns[group]))
    times = None if time is None else read_times(columns[time], schema.inputs.get(time))
    if not schema.kinds:
        raise InputError(
            f"{table.source} has no column to learn from besides the label {schema.label!r}. "
            "If its columns were not told apart, pass --delimiter."
        )
    examples = batches.examples(first, _training_rows(schema, columns), labels)
    examples = replace(examples, groups=groups, times=times, insisted=list(chosen))
    examples.unlabelled = _unlabelled_rows(batches, schema)
    rest = chain([] if following is None else [following], chunks)
    return schema, _training_batches(examples, rest, batches, schema, class_names)


def read_new(
    source: Source,
    schema: Schema,
    options: Reading,
    label: Label | bool | None = None,
    keep: Sequence[Name] = (),
    classes: Sequence = (),
    categories: Mapping[str, Collection[str]] | None = None,
    extra_columns: ExtraColumns | None = None,
) -> Iterator[Examples]:
    """Yield further data in batches, read as the schema's own was.

    Cells take the spelling of any known `classes` and `categories`. Without a `label` every row
    comes back. True stands for the schema's label column.
    """
    labelled = label is not None and label is not False
    options = schema.settle(options)
    is_usual_label = isinstance(label, bool) or (isinstance(label, str) and label == schema.label)
    table = open_source(source, options, schema.hints(classes), by_class=labelled)
    table, name = with_label(table, None if is_usual_label else label)
    table = with_fields_of_nulls(table, schema)
    # For each of the schema's columns, this has the name that the new table gives it.
    places = match_columns(table, schema, labelled, name)
    label_place = places.get(schema.label)
    used = [places[name] for name in schema.inputs]
    batches = Batches(table, label_place if labelled else None, keep, options, extra_columns or {})
    respelt: dict[str, tuple] = {}

    spelt = set(map(spell, classes))
    class_names = ClassNames.of_model(schema.label, classes, label_place in options.columns)
    keeps_na = R_BLANK in spelt or label_place in options.columns
    categories = categories or {}
    chunks = batches.chunks(set(options.missing) - spelt, keeps_na, categories.values())
    for chunk, non_data_rows in chunks:
        # Rows that are not data are blanked, so that they keep their places but raise no doubts.
        data = chunk.drop(non_data_rows).reindex(chunk.index) if len(non_data_rows) else chunk
        columns = open_columns(data, used, table, options)
        rows = schema.rows({name: columns[places[name]] for name in schema.inputs})
        respelt |= use_known_spellings(rows, categories)
        labels = read_labels(chunk[label_place], table.typed) if labelled else np.empty(0)
        examples = batches.examples(chunk, rows, like_classes(class_names.spell(labels), classes))
        if table.typed and label_place:
            examples.label_dtype = chunk[label_place].dropna().infer_objects().dtype
        unanswered = non_data_rows if table.index is None else ()
        doubts = doubts_of(columns.values())
        yield replace(examples, non_data_rows=non_data_rows, unanswered=unanswered, doubts=doubts)
    notes = [
        f"in {name!r}, {found!r} is read as {meant!r}" for name, (found, meant) in respelt.items()
    ]
    class_names.say_which_were_joined()
    batches.summarise(schema, used, notes)


def read_all(batches: Iterable[Examples]) -> Examples:
    """Return the batches as one. A field that is not joined below is the first batch's."""
    first, *rest = parts = list(batches)
    if not rest:
        return first
    return replace(
        first,
        rows=pd.concat(part.rows for part in parts),
        labels=np.concatenate([part.labels for part in parts]),
        index=first.index.append([part.index for part in rest]),
        kept=pd.concat(part.kept for part in parts),
        extra_columns={
            flag: np.hstack([part.extra_columns[flag] for part in parts])
            for flag in first.extra_columns
        },
    )


def _open_training(
    source: Source, options: Reading, label: Label | None, group: Name | None, time: Name | None
) -> tuple[Table, str, str | None, str | None]:
    """Return the table, and its own names for the three columns."""
    names = [n for n in (label, group, time) if isinstance(n, str) and not n.isdecimal()]
    table, label = with_label(open_source(source, options, Hints(names), by_class=True), label)
    label = label or default_label(table)
    group = None if group is None else find_column(group, table, "--group")
    time = None if time is None else find_column(time, table, "--time")
    if label in (group, time):
        raise InputError(f"Column {label!r} is the label. Choose another with --label.")
    return table, label, group, time


def _gather(chunks: Iterable[pd.DataFrame], table: Table) -> pd.DataFrame:
    kept = []
    cells = 0
    for chunk in chunks:
        kept.append(chunk)
        cells += chunk.size
        if cells > MAX_CELLS:
            raise InputError(
                f"{table.source} has over {MAX_CELLS:,} cells; only naive Bayes fits more."
            )
    return pd.concat(kept)


def _training_columns(
    chunk: pd.DataFrame,
    table: Table,
    options: Reading,
    label: str,
    chosen: dict[str, str],
    group: str | None,
    time: str | None,
) -> dict[str, Column]:
    """Return the columns beside the label, with the kind that the source or a flag settles."""
    chosen = ({table.names[0]: "text"} if table.documents else {}) | chosen
    if group is not None:
        chosen[group] = "group"
    names = [name for name in table.names if name != label]
    columns = open_columns(chunk, names, table, options, chosen)
    if time is not None and time not in chosen:
        columns[time].chosen = "date" if kind_of_times(columns[time]) is Date else "time"
    return columns


def _training_rows(schema: Schema, columns: dict[str, Column]) -> pd.DataFrame:
    rows = schema.rows(columns)
    for doubt in doubts_of(columns.values()):
        warn(doubt.message)
    return rows


def _unlabelled_rows(batches: Batches, schema: Schema) -> pd.DataFrame | None:
    """Return the typed rows that were set aside for their blank labels, if there are any."""
    if not batches.set_aside or not len(cells := pd.concat(batches.set_aside)):
        return None
    table = batches.table
    rows = schema.rows(open_columns(cells, schema.inputs, table, batches.options))
    if batches.weight is not None:
        weights = [read_number(spell(cell), table.decimal) for cell in cells[batches.weight]]
        rows = rows[np.not_equal(weights, 0)]
    return rows if len(rows) else None


def _training_batches(
    first: Examples,
    chunks: Iterable[pd.DataFrame],
    batches: Batches,
    schema: Schema,
    class_names: ClassNames,
) -> Iterator[Examples]:
    """Yield the batches, and then say what only all of them together can show."""

    def read(chunk: pd.DataFrame) -> Examples:
        columns = open_columns(chunk, schema.inputs, batches.table, batches.options)
        labels = class_names.spell(read_labels(chunk[schema.label], batches.table.typed))
        return batches.examples(chunk, _training_rows(schema, columns), labels)

    seen: dict[str, set[str]] = defaultdict(set)
    for examples in chain([first], map(read, chunks)):
        yield examples
        for name in (name for name, kind in schema.kinds.items() if kind == "category"):
            seen[name].update(count_values(examples.rows[name]))
    class_names.say_which_were_joined()
    warn_of_odd_classes(batches.classes)
    for name, values in seen.items():
        warn_of_lookalikes(values - {""}, f"categories in {name!r}")
    batches.summarise(schema, schema.inputs)
