"""The validation stage: from labelled rows to the cases, the folds and the findings.

It decides once, for tables and text, what counts as a new case. See docs/leaks-and-drift.md.

`validate` leaves out the columns that leak, joins copies into cases, and drops the rows that
oversampling made. It then looks for *units*: subjects or periods whose rows are so alike that folds
must hold them out whole. Last, it names the columns that tell the label almost alone.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classbook.classify.findings import Finding, FindingKind
from classbook.classify.recurring import RecurringRows
from classbook.classify.validation.agreement import Labels
from classbook.classify.validation.coded import (
    code_columns,
    factorize_pairs,
    factorize_rows,
    first_rows,
    most_varied,
    set_apart,
)
from classbook.classify.validation.copies import (
    NearCopySearch,
    as_matrix,
    exact_copies,
    in_narrow_classes,
)
from classbook.classify.validation.crowding import crowded_classes, crowding_rows, filled_up_classes
from classbook.classify.validation.dates import without_leaking_dates
from classbook.classify.validation.distances import (
    CellDistances,
    StandardDistances,
    TextDistances,
    varied_cells,
)
from classbook.classify.validation.holding_out import scores_lower, stricter_plan
from classbook.classify.validation.interpolation import interpolated_rows
from classbook.classify.validation.originals import made_rows
from classbook.classify.validation.oversampling import are_in_some_classes, oversampled_classes
from classbook.classify.validation.restating import without_restating_columns
from classbook.classify.validation.strong import strong_columns
from classbook.classify.validation.units import (
    ENOUGH_SUBJECTS,
    Unit,
    agreement_within,
    could_name_subjects,
    likely_subjects,
    likely_times,
    order_as_time,
    subjects_of,
)
from classbook.errors import InputError
from classbook.reading.batches import Examples
from classbook.reading.kinds.base import DECIDING_SHARE
from classbook.reading.kinds.identifiers import ID_NAME, Code, StemmedCode
from classbook.reading.messages import format_list, warn
from classbook.reading.schema import Schema
from classbook.search.folds import STOCK_ROWS, log_chance
from classbook.search.plan import Plan

MAX_COPIES = 63  # Nobody oversamples by more copies of one row.
MAX_STOCK_WORDS = 9  # A longer text is a stock phrase only if a few such make up the data.
# Copies that are a smaller share of the rows share a fold too, but are no finding.
MIN_COPIED_SHARE = 0.1
# A column names the cases only if its number of values is at least this share of theirs.
MIN_NAMED_SHARE = 2 / 3
MIN_PIECES_KAPPA = 0.5  # The pieces of one subject share its label at least this far beyond chance.
MIN_STEMS_PER_CLASS = 3  # With fewer, the stems of an ID are likelier the classes' names.
MAX_ROWS_PER_NAME = 10  # A column whose values have more rows names no clump of them.
MAX_TEXTS = 3  # This many columns of text are searched for near copies.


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
    y: NDArray  # This is each row's place among the sorted labels.
    plan: Plan  # It has the cases, and the user's own groups or times.
    findings: list[Finding]
    stricter: list[StricterFolds] = field(default_factory=list)  # Each is stricter than the last.
    strong_columns: list[str] = field(default_factory=list)
    # Rows that were left out as oversampling are remembered, in case they recur.
    recurring: RecurringRows | None = None
    # Each oversampled class has its label and its share of the real rows.
    true_shares: list[tuple[Any, float]] = field(default_factory=list)


def validate(schema: Schema, examples: Examples, independent: bool) -> Validation:
    """Look for every kind of leak. If the rows are `independent`, only the columns are tested."""
    table = _Table(schema, examples)
    table.leave_out_idle_stems(independent)
    table.leave_out_leaking_columns()
    if not independent:
        table.find_cases()
    plan = Plan(
        groups=table.examples.groups,
        times=table.examples.times,
        weights=table.examples.weights,
        copies=table.cases,
        has_hidden_copies=table.has_near_copies,
    )
    stricter = [] if independent else table.stricter_folds(plan)
    # Any column that tells subjects apart would look strong, unless each counts once.
    subjects = (stricter[-1].plan if stricter else plan).groups
    labels = Labels(table.y, first_rows(table.cases if subjects is None else subjects))
    spared = [
        *examples.insisted,
        *(name for each in stricter for u in each.units for name in u.features),
    ]
    strong = strong_columns(table.schema, table.columns, labels, spared)
    examples = replace(table.examples, rows=table.schema.select(table.examples.rows))
    return Validation(
        table.schema,
        examples,
        table.y,
        plan,
        table.findings,
        stricter,
        strong,
        table.recurring,
        table.true_shares,
    )


class _Table:
    """The rows and columns that are left so far, with their cases."""

    def __init__(self, schema: Schema, examples: Examples) -> None:
        self.schema = schema
        self.examples = examples
        self.insisted = examples.insisted
        self.classes, self.y = examples.class_numbers()
        self.columns = code_columns(examples.rows, schema)
        self.cases = np.arange(len(self.y))  # Each row has the number of its case, from 0.
        self.places = np.arange(len(self.y))  # These are the rows' places in the whole table.
        self.recurring: RecurringRows | None = None
        self.true_shares: list[tuple[Any, float]] = []
        self.has_near_copies = False
        self.text_units: list[Unit] = []
        self.findings: list[Finding] = []

    def leave_out_leaking_columns(self) -> None:
        rows = self.examples.rows
        times = self.examples.times
        self._narrow(*without_leaking_dates(self.schema, rows, self.y, times, self.insisted))
        if not self.schema.kinds:
            raise InputError(
                f"There is no column to learn from besides the label {self.schema.label!r}, as "
                f"{format_list(self.schema.left_out)} cannot tell new rows apart."
            )
        self._narrow(*without_restating_columns(self.schema, self.columns, self.y, self.insisted))

    def leave_out_idle_stems(self, independent: bool) -> None:
        """Leave out the stem of an ID, such as S07 of S07_3, unless it is a subject that leaks."""
        inputs = self.schema.inputs
        names = [name for name, kind in inputs.items() if isinstance(kind, StemmedCode)]
        plan = Plan(groups=self.examples.groups, times=self.examples.times)
        for column in [c for c in self.columns if self.schema.sources(c.name)[0] in names]:
            unit = Unit(FindingKind.SUBJECT, [column.name], subjects_of(column), True)
            could_be_subjects = unit.n_values >= MIN_STEMS_PER_CLASS * len(self.classes)
            is_tested = could_be_subjects and not independent
            if not (is_tested and scores_lower(self.columns, self.y, plan, unit)):
                [name] = self.schema.sources(column.name)
                warn(f"Column {name!r} is left out, as {Code.advice.format(name)}.")
                self._narrow(self.schema.without([column.name], Code.name), [])

    def find_cases(self) -> None:
        """Join copies and near copies, and undo any oversampling."""
        whole = self.examples
        n_rows = len(self.y)
        balanced_classes = filled_up_classes(self.y)  # Their sizes look as if set by hand.
        self.cases = exact_copies(self.columns, self.y)
        oversampled = self._undo_oversampling(balanced_classes)
        self._refuse_crowded_classes(balanced_classes)
        if self.cases.max() + 1 < n_rows:
            self._leave_out_ids()
        # The columns are settled now, so the model can know a recurring row by them.
        if len(self.y) < n_rows:
            self._note_oversampling(oversampled, whole)
        self._note_copies()

    def _undo_oversampling(self, balanced_classes: list[int]) -> list[int]:
        """Leave out the rows that each search finds to be made up, and return their classes."""
        added_rows = made_rows(self.examples.rows, self.columns, self.y, balanced_classes)
        classes_with_added = set(self.y[added_rows].tolist())
        self._drop_rows(added_rows)

        rows_on_lines = interpolated_rows(self.columns, self.y, first_rows(self.cases))
        classes_with_lines = set(self.y[rows_on_lines].tolist())
        self._drop_rows(np.flatnonzero(np.isin(self.cases, self.cases[rows_on_lines])))

        self._join_near_copies()
        repeated_classes = self._classes_with_most_copies()
        noisy_classes = []
        if repeated_classes:
            self._leave_out_equal_rows(repeated_classes)
            # Near copies that are no commoner there than in other classes are real, as visits are.
            noisy_classes = [k for k in self._classes_with_most_copies() if k in repeated_classes]
        if noisy_classes:
            self._leave_out_near_copies(noisy_classes)

        # Added rows and exact copies are found for certain. The other searches can miss some rows,
        # so their classes are thinned until they are no more clumped than the rest.
        unsure_classes = classes_with_lines.union(noisy_classes)
        self._drop_rows(crowding_rows(self.columns, self.y, unsure_classes - classes_with_added))
        return sorted({*classes_with_added, *classes_with_lines, *repeated_classes})

    def stricter_folds(self, plan: Plan) -> list[StricterFolds]:
        """Return up to two plans: for the first unit that leaks, and for all that leak together.

        Each likely unit is tested with those that were found before it held out already. If none
        leaks and the plan has no time, the order of the rows is tried as a time.
        """
        found: list[StricterFolds] = []
        labels = Labels(self.y, np.arange(len(self.y)))
        times = likely_times(self.schema, self.columns) if plan.times is None else []
        for unit in [*self.text_units, *likely_subjects(self.columns, labels), *times]:
            is_second_time = unit.kind is FindingKind.TIME and plan.times is not None
            if not is_second_time and scores_lower(self.columns, self.y, plan, unit):
                plan = stricter_plan(plan, unit)
                units = [*found[-1].units, unit] if found else [unit]
                found.append(StricterFolds(units, self._kinds_without(units, plan), plan))
        if not found and plan.times is None:
            for unit in order_as_time(self.columns, self.y):
                if scores_lower(self.columns, self.y, plan, unit):
                    return [StricterFolds([unit], self.schema.kinds, stricter_plan(plan, unit))]
        # Each plan costs a fit, so only the first and the last are kept.
        return found[:1] + found[1:][-1:]

    def _kinds_without(self, units: list[Unit], plan: Plan) -> dict[str, str]:
        """Return the features that still tell something once these units are new."""
        schema = self.schema
        if any(unit.kind is FindingKind.TIME for unit in units):
            rows = self.examples.rows
            schema, _ = without_leaking_dates(schema, rows, self.y, plan.times, self.insisted)
        names = [name for unit in units if unit.is_identifier for name in unit.features]
        return schema.without(names, "").kinds or self.schema.kinds

    def _join_near_copies(self) -> None:
        """Join near copies into `self.cases`, searching by the cells and then by each text.

        The cells, dates aside, are searched twice: for rows that differ in a few cells, and for
        rows with a little noise in all of them. Alike texts make a case only in a table with one
        text and no such cells. Elsewhere they go into `text_units`, to be tested as subjects.
        """
        exact = self.cases
        texts = [column for column in self.columns if column.kind == "text"]
        if cells := varied_cells(self.columns):
            is_distinctive = log_chance(as_matrix(cells)) < -np.log(len(self.y))
            is_distinctive &= ~in_narrow_classes(cells, self.y)
            # A row that chance would repeat has no near copies.
            max_copies = np.where(is_distinctive, MAX_COPIES, 0)
            near = NearCopySearch(CellDistances(cells), self.y, exact, max_copies).cases()
            self._join_unless(self._are_parts_of_subjects, near)
            noisy = StandardDistances.of(cells)
            near = NearCopySearch(noisy, self.y, self.cases, max_copies, is_loose=True).cases()
            self._join_unless(self._lie_within_subjects, near)
        for column in most_varied(texts, MAX_TEXTS):
            words = TextDistances(self.examples.rows[column.name].tolist())
            # A stock phrase, such as "Where is my order?", recurs in new data too, and is no copy.
            # So a short text and its copies must be fewer than STOCK_ROWS. A long one may have
            # more, if enough cases would be left to make folds of.
            most_if_short = STOCK_ROWS - 2
            most_if_long = np.clip(exact.max() // ENOUGH_SUBJECTS, most_if_short, MAX_COPIES)
            max_copies = np.where(words.n_words > MAX_STOCK_WORDS, most_if_long, most_if_short)
            max_copies[~column.is_filled] = 0
            near = NearCopySearch(words, self.y, self.cases, max_copies).cases()
            if not cells and len(texts) == 1:
                self.cases = near
            elif _joins_some(near, self.cases):
                # The rows are no copies, but may be one subject's.
                self.text_units.append(Unit(FindingKind.SUBJECT, [column.name], near))
        self.has_near_copies = _joins_some(self.cases, exact)

    def _classes_with_most_copies(self) -> list[int]:
        return oversampled_classes(self.examples.rows, self.columns, self.y, self.cases)

    def _leave_out_equal_rows(self, oversampled: list[int]) -> None:
        """Keep one of the equal rows of each case."""
        # In an oversampled class, even the repeats that chance could explain are likelier copies.
        cases = np.where(np.isin(self.y, oversampled), 0, self.cases)
        labelled_rows = factorize_pairs(factorize_rows(self.columns), self.y)
        self._keep_rows(first_rows(factorize_pairs(labelled_rows, cases)))

    def _leave_out_near_copies(self, oversampled: list[int]) -> None:
        """Keep one row of each case, in these classes alone."""
        is_oversampled = np.isin(self.y, oversampled)
        # These classes are known to have noisy copies, so a second search needs no test of that.
        if cells := varied_cells(self.columns):
            max_copies = np.where(is_oversampled, MAX_COPIES, 0)
            search = NearCopySearch(StandardDistances.of(cells), self.y, self.cases, max_copies)
            self.cases = search.joined()
        self._keep_rows(first_rows(set_apart(factorize_pairs(self.cases, self.y), ~is_oversampled)))

    def _join_unless(self, belong_to_subjects: Callable[[NDArray], bool], near: NDArray) -> None:
        """Take the near copies for cases, unless they are better left to their subjects.

        Those of one class alone are always taken, as oversampling copies a row's ID too.
        """
        if not _joins_some(near, self.cases):
            return
        firsts = first_rows(self.cases)
        if not are_in_some_classes(near[firsts], self.y[firsts]):
            groups = self.examples.groups
            if (groups is not None and _keeps_whole(groups, near)) or belong_to_subjects(near):
                return
        self.cases = near

    def _are_parts_of_subjects(self, cases: NDArray) -> bool:
        """Say whether these near copies should be left to the test of subjects, and not joined.

        That is so if an ID column groups the rows much as these cases do, or if the cases lie
        within small subjects that leak. If only some of each patient's visits were joined, the
        rest would leak too little to show.
        """
        n_cases = cases.max() + 1
        for column in filter(could_name_subjects, self.columns):
            is_as_fine = len(column.values) >= MIN_NAMED_SHARE * n_cases
            if is_as_fine and _keeps_whole(column.codes, cases):
                return True
        plan = Plan(groups=self.examples.groups, times=self.examples.times, copies=self.cases)
        # Each case counts once here, or true copies would make any column look like a subject.
        labels = Labels(self.y, first_rows(cases))
        return any(
            n_cases / MAX_ROWS_PER_NAME <= subject.n_values < MIN_NAMED_SHARE * n_cases
            and _keeps_whole(subject.codes, cases)
            and agreement_within(subject, labels).kappa >= MIN_PIECES_KAPPA
            and scores_lower(self.columns, self.y, plan, subject)
            for subject in likely_subjects(self.columns, labels)
        )

    def _lie_within_subjects(self, cases: NDArray) -> bool:
        """Say whether a likely subject holds these cases whole. Its own test then covers them."""
        subjects = likely_subjects(self.columns, Labels(self.y, np.arange(len(self.y))))
        return any(_keeps_whole(subject.codes, cases) for subject in subjects)

    def _leave_out_ids(self) -> None:
        """An ID that was copied along with its row shows only among the distinct cases."""
        firsts = first_rows(self.cases)
        named = [
            c for c in self.columns if ID_NAME.fullmatch(c.name) and c.name not in self.insisted
        ]
        distinct = [column.take(firsts) for column in named]
        ids = [
            c.name for c in distinct if c.is_whole and len(c.values) >= DECIDING_SHARE * len(firsts)
        ]
        if 0 < len(ids) < len(self.columns):
            message = (
                f"Left out {format_list(ids)}, as it is an ID that only copies share. To keep it, "
                f"pass --column '{ids[0]}={self.schema.kinds[ids[0]]}'."
            )
            finding = Finding(FindingKind.ROW_ORDER, ids, message)
            self._narrow(self.schema.without(ids, "ID"), [finding])

    def _refuse_crowded_classes(self, balanced_classes: list[int]) -> None:
        """Refuse the table if a class looks oversampled, but its made rows cannot be picked out."""
        rows = self._one_row_of_each_subject()
        columns = [column.take(rows) for column in self.columns]
        if crowded := crowded_classes(columns, self.y[rows], balanced_classes):
            raise InputError(
                f"The data seems to have been oversampled and then shuffled: the rows of "
                f"{format_list(self.classes[k] for k in crowded)} lie in far tighter clumps than "
                "another class's. The real ones cannot be told from the others, so any score "
                "would be too good. Pass the table as it was before, with --metric balanced to "
                "favour a rare class. If each clump is one subject's, name their column with "
                "--group. If every row is a case of its own, pass --independent."
            )

    def _one_row_of_each_subject(self) -> NDArray:
        """Return rows that are no repeat of an earlier row or subject, as those clump by nature."""
        names = [subjects_of(column) for column in filter(could_name_subjects, self.columns)]
        subjects = [codes for codes in names if len(codes) <= MAX_ROWS_PER_NAME * (codes.max() + 1)]
        if self.examples.groups is not None:
            subjects.append(self.examples.groups)
        return reduce(np.intersect1d, map(first_rows, [factorize_rows(self.columns), *subjects]))

    def _note_oversampling(self, classes: list[int], whole: Examples) -> None:
        n_rows = len(whole.rows)
        is_left_out = ~np.isin(np.arange(n_rows), self.places)
        kinds = self.schema.undated or self.schema.kinds
        self.recurring = RecurringRows.learn(whole.rows, kinds, whole.labels, is_left_out)
        self.true_shares = [(self.classes[k], float(np.mean(self.y == k))) for k in classes]
        message = (
            f"The data was oversampled: {format_list(self.classes[k] for k in classes)} has many "
            f"rows that repeat others, or were made from them. Those {is_left_out.sum():,} of "
            f"{n_rows:,} rows were left out of the fit and its scores. "
        )
        if self.recurring:
            message += "In case they recur by nature, a new row that repeats one gets its class. "
        message += "To take every row as it stands, pass --independent."
        self.findings.append(Finding(FindingKind.OVERSAMPLING, [], message))

    def _note_copies(self) -> None:
        n_copies = len(self.y) - self.cases.max() - 1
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

    def _drop_rows(self, rows: NDArray) -> None:
        self._keep_rows(np.delete(np.arange(len(self.y)), rows))

    def _keep_rows(self, rows: NDArray) -> None:
        if len(rows) == len(self.y):
            return
        self.examples = self.examples.take(rows)
        self.columns = [column.take(rows) for column in self.columns]
        self.y = self.y[rows]
        self.places = self.places[rows]
        self.cases = _renumbered(self.cases[rows])
        self.text_units = [replace(u, codes=_renumbered(u.codes[rows])) for u in self.text_units]


def _joins_some(cases: NDArray, earlier_cases: NDArray) -> bool:
    """Say whether there are fewer cases than before."""
    return bool(cases.max() < earlier_cases.max())


def _keeps_whole(groups: NDArray, cases: NDArray) -> bool:
    """Say whether these groups divide hardly any of the cases."""
    n_pieces = factorize_pairs(cases, groups).max() + 1
    return bool(DECIDING_SHARE * n_pieces <= cases.max() + 1)


def _renumbered(codes: NDArray) -> NDArray:
    return np.unique(codes, return_inverse=True)[1]
