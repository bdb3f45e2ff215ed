"""The validation stage: from labelled rows to the cases, the folds and the findings.

It decides once, for tables and text, what counts as a new case. See docs/leaks-and-drift.md.
"""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from classbook.classify.findings import Finding, FindingKind
from classbook.classify.validation.agreement import Labels
from classbook.classify.validation.coded import (
    code_columns,
    first_rows,
    most_varied,
    number_pairs,
)
from classbook.classify.validation.copies import (
    NearCopySearch,
    as_matrix,
    exact_copies,
    in_narrow_classes,
    number_rows,
)
from classbook.classify.validation.dates import without_leaking_dates
from classbook.classify.validation.distances import MAX_COLUMNS, CellDistances, TextDistances
from classbook.classify.validation.holding_out import scores_lower, stricter_plan
from classbook.classify.validation.interpolation import interpolated_rows
from classbook.classify.validation.oversampling import oversampled_classes
from classbook.classify.validation.restating import without_restating_columns
from classbook.classify.validation.strong import strong_columns
from classbook.classify.validation.units import (
    ENOUGH_SUBJECTS,
    Unit,
    could_name_subjects,
    likely_subjects,
    likely_times,
)
from classbook.errors import InputError
from classbook.reading.batches import Examples
from classbook.reading.kinds.base import MOST
from classbook.reading.kinds.identifiers import ID_NAME
from classbook.reading.messages import some
from classbook.reading.schema import Schema
from classbook.search.folds import STOCK_ROWS, log_chance
from classbook.search.plan import Plan

MAX_COPIES = 63  # of one row, which is more than anyone oversamples by
MAX_STOCK_WORDS = 9  # A longer text is a stock phrase only if a few such make up the data.
MIN_COPIED_SHARE = 0.1  # of the rows. Fewer share a fold too, but are no finding.
MIN_NAMED_SHARE = 2 / 3  # Near copies are a subject's rows if it has this many names to a case.
MAX_TEXTS = 3  # columns that are searched for near copies


@dataclass
class StricterFolds:
    """Folds that hold out whole units, and the features that a model of new units should use."""

    units: list[Unit]
    kinds: dict[str, str]
    plan: Plan


@dataclass
class Validation:
    """The rows and columns to learn from, and how to hold them out."""

    schema: Schema
    examples: Examples
    y: NDArray  # each row's place among the sorted labels
    plan: Plan  # the cases, and the user's own groups or times
    findings: list[Finding]
    stricter: list[StricterFolds] = field(default_factory=list)  # each stricter than the last
    strong_columns: list[str] = field(default_factory=list)


def validate(schema: Schema, examples: Examples, independent: bool) -> Validation:
    """Look for every kind of leak. If the rows are `independent`, only the columns are tested."""
    table = _Table(schema, examples)
    table.leave_out_leaking_columns()
    if not independent:
        table.find_cases()
    plan = Plan(
        groups=table.examples.groups,
        times=table.examples.times,
        weights=table.examples.weights,
        copies=table.copies,
        has_hidden_copies=table.has_near_copies,
    )
    stricter = [] if independent else table.stricter_folds(plan)
    # Any column that tells subjects apart would look strong, unless each counts once.
    subjects = (stricter[-1].plan if stricter else plan).groups
    labels = Labels(table.y, first_rows(table.copies if subjects is None else subjects))
    spared = [
        *examples.insisted,
        *(name for each in stricter for u in each.units for name in u.features),
    ]
    strong = strong_columns(table.schema, table.columns, labels, spared)
    examples = replace(table.examples, rows=table.schema.select(table.examples.rows))
    return Validation(table.schema, examples, table.y, plan, table.findings, stricter, strong)


class _Table:
    """The rows and columns that are left so far, with their cases."""

    def __init__(self, schema: Schema, examples: Examples) -> None:
        self.schema = schema
        self.examples = examples
        self.insisted = examples.insisted
        self.classes, self.y = examples.class_numbers()
        self.columns = code_columns(examples.rows, schema)
        self.copies = np.arange(len(self.y))
        self.has_near_copies = False
        self.text_units: list[Unit] = []
        self.findings: list[Finding] = []

    def leave_out_leaking_columns(self) -> None:
        rows, times = self.examples.rows, self.examples.times
        self._narrow(*without_leaking_dates(self.schema, rows, self.y, times, self.insisted))
        if not self.schema.kinds:
            raise InputError(
                f"There is no column to learn from besides the label {self.schema.label!r}, as "
                f"{some(self.schema.left_out)} cannot tell new rows apart."
            )
        self._narrow(*without_restating_columns(self.schema, self.columns, self.y, self.insisted))

    def find_cases(self) -> None:
        """Join copies and near copies, and undo any oversampling."""
        n_rows = len(self.y)
        self.copies = exact_copies(self.columns, self.y)
        interpolated = interpolated_rows(self.columns, self.y, first_rows(self.copies))
        inflated = set(self.y[interpolated].tolist())
        self._keep_rows(np.flatnonzero(~np.isin(self.copies, self.copies[interpolated])))
        self._join_near_copies()
        if repeated := oversampled_classes(self.examples.rows, self.columns, self.y, self.copies):
            inflated.update(repeated)
            self._keep_rows(first_rows(number_pairs(self.copies, self.y)))
            # In those classes, even the repeats that chance could explain are far likelier copies.
            firsts = first_rows(number_pairs(number_rows(self.columns), self.y))
            self._keep_rows(np.union1d(firsts, np.flatnonzero(~np.isin(self.y, repeated))))
        if inflated:
            self._note_oversampling(sorted(inflated), n_rows)
        self._note_copies()
        if self.copies.max() + 1 < n_rows:
            self._leave_out_ids()

    def stricter_folds(self, plan: Plan) -> list[StricterFolds]:
        """Test each likely unit, with those that were found before it held out already."""
        found: list[StricterFolds] = []
        labels = Labels(self.y, np.arange(len(self.y)))
        times = likely_times(self.schema, self.columns) if plan.times is None else []
        for unit in [*self.text_units, *likely_subjects(self.columns, labels), *times]:
            is_second_time = unit.kind is FindingKind.TIME and plan.times is not None
            if not is_second_time and scores_lower(self.columns, self.y, plan, unit):
                plan = stricter_plan(plan, unit)
                units = [*found[-1].units, unit] if found else [unit]
                found.append(StricterFolds(units, self._kinds_without(units, plan), plan))
        # Each costs a fit. The first serves the usual new case, and the last one new in every way.
        return found[:1] + found[1:][-1:]

    def _kinds_without(self, units: list[Unit], plan: Plan) -> dict[str, str]:
        """Return the features that still tell something once these units are new."""
        schema = self.schema
        if any(unit.kind is FindingKind.TIME for unit in units):
            rows = self.examples.rows
            schema, _ = without_leaking_dates(schema, rows, self.y, plan.times, self.insisted)
        names = [name for unit in units if unit.is_name for name in unit.features]
        return schema.without(names, "").kinds or self.schema.kinds

    def _join_near_copies(self) -> None:
        """Search by the cells, dates aside, and then by each text."""
        exact = self.copies
        cells = [
            c for c in self.columns if c.kind != "text" and not c.is_dated and len(c.values) > 1
        ]
        texts = [column for column in self.columns if column.kind == "text"]
        if cells:
            cells = most_varied(cells, MAX_COLUMNS)
            is_distinctive = log_chance(as_matrix(cells)) < -np.log(len(self.y))
            is_distinctive &= ~in_narrow_classes(cells, self.y)
            max_copies = MAX_COPIES * is_distinctive  # A row that chance would repeat has none.
            near = NearCopySearch(CellDistances(cells), self.y, exact, max_copies).cases()
            if near.max() < exact.max() and not self._are_named_subjects(near):
                self.copies = near
        for column in most_varied(texts, MAX_TEXTS):
            words = TextDistances(self.examples.rows[column.name].tolist())
            most = np.clip(exact.max() // ENOUGH_SUBJECTS, STOCK_ROWS - 2, MAX_COPIES)
            max_copies = np.where(words.n_words > MAX_STOCK_WORDS, most, STOCK_ROWS - 2)
            near = NearCopySearch(words, self.y, self.copies, max_copies * column.is_filled).cases()
            if not cells and len(texts) == 1:
                self.copies = near
            elif near.max() < self.copies.max():
                # The rows are no copies, but may be one subject's.
                self.text_units.append(Unit(FindingKind.SUBJECT, [column.name], near))
        self.has_near_copies = bool(self.copies.max() < exact.max())

    def _are_named_subjects(self, cases: NDArray) -> bool:
        """Say whether a column names these cases. They are then tested as its subjects."""
        n_cases = cases.max() + 1
        return any(
            len(column.values) >= MIN_NAMED_SHARE * n_cases
            and MOST * (number_pairs(cases, column.codes).max() + 1) <= n_cases
            for column in filter(could_name_subjects, self.columns)
        )

    def _leave_out_ids(self) -> None:
        """An ID that was copied along with its row shows only among the distinct cases."""
        firsts = first_rows(self.copies)
        named = [
            c for c in self.columns if ID_NAME.fullmatch(c.name) and c.name not in self.insisted
        ]
        distinct = [column.take(firsts) for column in named]
        ids = [c.name for c in distinct if c.is_whole and len(c.values) >= MOST * len(firsts)]
        if 0 < len(ids) < len(self.columns):
            message = (
                f"Left out {some(ids)}, as it is an ID that only copies share. To keep it, pass "
                f"--column '{ids[0]}={self.schema.kinds[ids[0]]}'."
            )
            finding = Finding(FindingKind.ROW_ORDER, ids, message)
            self._narrow(self.schema.without(ids, "ID"), [finding])

    def _note_oversampling(self, classes: list[int], n_rows: int) -> None:
        names = some(self.classes[k] for k in classes)
        message = (
            f"The data was oversampled: {names} has many rows that repeat others, or lie between "
            f"them. Those {n_rows - len(self.y):,} of {n_rows:,} rows were left out of the fit "
            "and its scores. To take every row as it stands, pass --independent."
        )
        self.findings.append(Finding(FindingKind.OVERSAMPLING, [], message))

    def _note_copies(self) -> None:
        n_copies = len(self.y) - self.copies.max() - 1
        if n_copies >= MIN_COPIED_SHARE * len(self.y):
            what = "copies or near copies" if self.has_near_copies else "copies"
            message = (
                f"{n_copies:,} of {len(self.y):,} rows are {what} of another row, and share its "
                "fold. For plain folds, pass --independent."
            )
            self.findings.append(Finding(FindingKind.COPIES, [], message))

    def _narrow(self, schema: Schema, findings: list[Finding]) -> None:
        self.schema = schema
        self.columns = [column for column in self.columns if column.name in schema.kinds]
        self.findings += findings

    def _keep_rows(self, rows: NDArray) -> None:
        if len(rows) == len(self.y):
            return
        self.examples = self.examples.take(rows)
        self.columns = [column.take(rows) for column in self.columns]
        self.y = self.y[rows]
        self.copies = _renumbered(self.copies[rows])
        self.text_units = [replace(u, codes=_renumbered(u.codes[rows])) for u in self.text_units]


def _renumbered(codes: NDArray) -> NDArray:
    return np.unique(codes, return_inverse=True)[1]
