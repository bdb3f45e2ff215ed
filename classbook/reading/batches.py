"""A table's chunks as batches of examples, and the account of what was read and what was not."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TypeAlias

import numpy as np
import pandas as pd

from classbook.errors import InputError
from classbook.reading.cells import as_text
from classbook.reading.columns import open_columns
from classbook.reading.frames import Table
from classbook.reading.labels import R_BLANK, are_codes_like_na, check_class_count
from classbook.reading.matching import find_column
from classbook.reading.messages import (
    MAX_LISTED,
    ColumnDoubt,
    counted,
    format_list,
    rows_named,
    warn,
)
from classbook.reading.non_data_rows import EMPTY, mark_non_data_rows
from classbook.reading.numbers import read_number
from classbook.reading.options import MAX_CLASSES, Reading
from classbook.reading.schema import Schema
from classbook.reading.special_columns import read_cells, read_weights

Name: TypeAlias = str | int  # This is a column's name, or its position from 1.
ExtraColumns: TypeAlias = Mapping[str, Name | None]  # Each flag has the column that it names.
WEIGHT = "--weight"  # This one holds numbers. The others are read as text.
ALL = ("every column",)  # `keep` may be this.

log = logging.getLogger(__name__)


@dataclass
class Examples:
    """Some typed rows, with all that was read beside them. Each array has an entry for each row."""

    rows: pd.DataFrame  # They are typed, and indexed by row number or by each document's path.
    labels: np.ndarray  # There are none unless they were asked for.
    index: pd.Index  # It is the caller's own, or else each document's path, or positions from 0.
    kept: pd.DataFrame  # These columns are as the input spells them.
    groups: np.ndarray | None = None
    times: np.ndarray | None = None
    # Each flag that names a column, such as --weight, has that column's values here.
    extra_columns: dict[str, np.ndarray] = field(default_factory=dict)
    unlabelled: pd.DataFrame | None = None  # These typed rows lack a label, and were asked for.
    label_dtype: object = None  # This is the type of a DataFrame's label column.
    insisted: Collection[str] = ()  # The user has named the kind of these columns.
    non_data_rows: Collection = ()  # Rows that are not data keep their places, as blank rows.
    # These rows get no prediction. They are a file's `non_data_rows`, and none of a DataFrame's.
    unanswered: Collection = ()
    doubts: Sequence[ColumnDoubt] = ()  # These are warnings about a column's cells in new data.

    @property
    def weights(self) -> np.ndarray | None:
        return self.extra_columns.get(WEIGHT)

    def class_numbers(self) -> tuple[list, np.ndarray]:
        """Return the sorted labels, and each row's place among them."""
        y, classes = pd.factorize(self.labels, sort=True)
        return classes.tolist(), y

    def take(self, places: np.ndarray) -> "Examples":
        """Return the examples at these positions."""
        names = "rows", "labels", "index", "kept", "groups", "times"
        arrays = {name: getattr(self, name) for name in names}
        taken = {name: v.take(places, axis=0) for name, v in arrays.items() if v is not None}
        return replace(
            self, **taken, extra_columns={flag: v[places] for flag, v in self.extra_columns.items()}
        )


class Batches:
    """One pass over a table, with the counts that `summarise` reports at its end.

    The caller takes the cells from `chunks`, types them, and hands them back to `examples`.

    Given the `label` column, rows that lack a label are left out. So are those that weigh 0 by
    --weight.
    """

    def __init__(
        self,
        table: Table,
        label: str | None,
        keep: Sequence[Name],
        options: Reading,
        extra_columns: ExtraColumns,
        unlabelled: bool = False,
    ) -> None:
        """With `unlabelled`, the rows that lack a label are `set_aside`, with no warning."""
        self.options = options
        self.set_aside: list[pd.DataFrame] | None = [] if unlabelled else None
        self.extra_columns = {
            f: find_column(n, table, f) for f, n in extra_columns.items() if n is not None
        }
        if table.weight and label is not None:
            self.extra_columns.setdefault(WEIGHT, table.weight)
        self.weight = self.extra_columns.get(WEIGHT)
        if self.weight is not None and self.weight == label:
            raise InputError(f"Column {label!r} is the label. Choose another with --label.")
        self.table = table
        self.label = label
        keep = [keep] if isinstance(keep, str) else keep
        named = table.names if tuple(keep) == ALL else keep
        self.keep = list(dict.fromkeys(find_column(name, table, "--keep") for name in named))
        self.count = 0
        self.empty = 0
        self.classes: Counter = Counter()

    def chunks(
        self, missing: Collection[str], keeps_na: bool, categories: Collection[Container[str]] = ()
    ) -> Iterator[tuple[pd.DataFrame, pd.Index]]:
        """Yield each chunk, and the index of its rows that are not data, such as totals.

        With a label column, the index is empty, as those rows are dropped, along with any whose
        label is blank or among `missing`. The warnings come after the last chunk.

        R's NA is a blank label, unless the other labels are codes like it or the caller `keeps_na`.
        """
        seen: set[str] = set()
        has_blank_na = False
        named: dict[str, list] = defaultdict(list)
        unlabelled = []
        count = 0
        has_zero_weights = False
        has_label = self.label is not None
        for chunk, found in mark_non_data_rows(self.table, has_label, categories):
            for what, rows in found.items():
                named[what] += rows
            non_data_rows = pd.Index(list(chain(*found.values()))).unique()
            if self.label is not None:
                chunk = chunk.drop(non_data_rows)
                non_data_rows = non_data_rows[:0]
                codes, labels = pd.factorize(as_text(chunk[self.label]))
                seen.update(labels[:MAX_CLASSES])
                is_na_blank = not (keeps_na or are_codes_like_na(seen))
                has_blank_na |= is_na_blank and R_BLANK in labels
                blanks = [*missing, R_BLANK] if is_na_blank else missing
                is_blank = np.array([_is_missing(text, blanks) for text in labels.tolist()], bool)
                unlabelled += chunk.index[is_blank[codes]].tolist()
                chunk = self._without_unlabelled(chunk, is_blank[codes])
            if len(chunk) and self.weight is not None:
                weights = self._read(chunk, WEIGHT)
                chunk = chunk[weights > 0]
                has_zero_weights |= not weights.all()
            count += len(chunk)
            if len(chunk):
                yield chunk, non_data_rows
        if has_zero_weights and not count:
            raise InputError(f"{self.table.source}: every weight ({self.weight!r}) is zero.")
        self._name_non_data_rows(named)
        self._name_unlabelled(unlabelled, count, has_blank_na)

    def examples(self, chunk: pd.DataFrame, rows: pd.DataFrame, labels: np.ndarray) -> Examples:
        """Return a chunk's typed rows and labels as the next batch, and count them."""
        table = self.table
        first = self.count
        self.count += len(chunk)
        self.classes.update(labels.tolist())
        check_class_count(len(self.classes))
        index = chunk.index if isinstance(chunk.index[0], str) else pd.RangeIndex(first, self.count)
        if table.index is not None:  # The chunk numbers a DataFrame's rows from 1.
            index = table.index if len(chunk) == len(table.index) else table.index[chunk.index - 1]
        extra_columns = {flag: self._read(chunk, flag) for flag in self.extra_columns}
        return Examples(rows, labels, index, chunk[self.keep], extra_columns=extra_columns)

    def _without_unlabelled(self, chunk: pd.DataFrame, is_blank: np.ndarray) -> pd.DataFrame:
        if self.set_aside is not None:
            self.set_aside.append(chunk[is_blank])
        return chunk[~is_blank] if is_blank.any() else chunk

    def _read(self, chunk: pd.DataFrame, flag: str) -> np.ndarray:
        [column] = open_columns(
            chunk, [self.extra_columns[flag]], self.table, self.options
        ).values()
        return read_weights(column) if flag == WEIGHT else read_cells(column)

    def summarise(self, schema: Schema, used: Collection[str], notes: Sequence[str] = ()) -> None:
        """Say in one line what was read. `used` has the table's names for the schema's inputs."""
        table = self.table
        kinds = Counter(kind.name for kind in schema.inputs.values())
        parts = [f"Read {counted(self.count, 'row')} from {table.source}"]
        if not table.header:
            parts[0] += " (a document each)" if table.documents else " (no header)"
        parts.append("columns: " + ", ".join(f"{n} {kind}" for kind, n in kinds.items()))
        if self.classes:
            names = format_list(str(label) for label in sorted(self.classes))
            parts.append(f"label {schema.label!r}; {len(self.classes)} classes: {names}")
        used = {*used, *(self.keep if self.label is None else [self.label])}
        unused = [] if table.documents else [name for name in table.names if name not in used]
        skipped = table.skipped | {"empty row": self.empty}
        out = [counted(n, what) for what, n in skipped.items() if n]
        out += [f"{n!r} ({schema.left_out.get(n, 'not needed')})" for n in unused[:MAX_LISTED]]
        parts += notes[:MAX_LISTED]
        if out:
            parts.append(f"left out: {', '.join(out)}")
        log.info("%s.", "; ".join(parts))

    def _name_non_data_rows(self, named: dict[str, list]) -> None:
        fate = "keeps its place, with a blank prediction"
        if self.table.index is not None:
            fate = "keeps its place, but its prediction means nothing"
        if self.label is not None:
            fate = "is left out"
            self.empty = len(named.pop(EMPTY, []))
        for what, rows in named.items():
            if rows:
                warn(f"{self.table.source}, {rows_named(rows)}: this looks like {what}. It {fate}.")

    def _name_unlabelled(self, unlabelled: list, count: int, has_blank_na: bool) -> None:
        source = self.table.source
        if unlabelled and not count:
            raise InputError(
                f"{source}: the label ({self.label!r}) is blank in every row. "
                "Choose another with --label."
            )
        if not count:
            hint = " If its one row is data, pass --no-header." if self.table.delimiter else ""
            raise InputError(f"{source} has no rows.{hint}")
        if unlabelled and self.set_aside is None:
            hint = ""
            if has_blank_na:
                hint = f" If NA is a class, pass --column '{self.label}=category'."
            warn(
                f"{source}: {counted(len(unlabelled), 'row')} with a blank label ({self.label!r}) "
                f"left out: {rows_named(unlabelled)}.{hint}"
            )


def _is_missing(label: str, missing: Collection[str]) -> bool:
    same = (label == word or read_number(label, ".") == read_number(word, ".") for word in missing)
    return not label or any(same)
