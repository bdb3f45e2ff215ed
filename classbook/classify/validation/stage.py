"""The validation stage: from labelled rows to the cases, the folds and the findings.

It decides once, for tables and text, what counts as a new case. See docs/leaks-and-drift.md.

`validate` leaves out the columns that leak, joins copies into cases, and drops the rows that
oversampling made. It then looks for *units*: subjects or periods whose rows are so alike that folds
must hold them out whole. Last, it names the columns that tell the label almost alone.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classbook.classify.findings import Finding, FindingKind
from classbook.classify.recurring import RecurringRows
from classbook.classify.validation.agreement import Labels
from classbook.classify.validation.class_sizes import filled_up_classes
from classbook.classify.validation.coded import first_rows
from classbook.classify.validation.copies import exact_copies
from classbook.classify.validation.dates import without_leaking_dates
from classbook.classify.validation.holding_out import does_worse_held_out, stricter_plan
from classbook.classify.validation.remaining import Remaining
from classbook.classify.validation.restating import without_restating_columns
from classbook.classify.validation.series import likely_times, order_as_time
from classbook.classify.validation.strong import strong_columns
from classbook.classify.validation.subjects import likely_subjects, subjects_of
from classbook.classify.validation.undoing import (
    note_oversampling,
    refuse_crowded_classes,
    undo_oversampling,
)
from classbook.classify.validation.units import Unit
from classbook.errors import InputError
from classbook.reading.batches import Examples
from classbook.reading.kinds.base import DECIDING_SHARE
from classbook.reading.kinds.identifiers import ID_NAME, Code, StemmedCode
from classbook.reading.messages import format_list, warn
from classbook.reading.schema import Schema
from classbook.search.plan import Plan

# Copies that are a smaller share of the rows share a fold too, but are no finding.
MIN_COPIED_SHARE = 0.1
MIN_STEMS_PER_CLASS = 3  # With fewer, the stems of an ID are likelier the classes' names.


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
    unsure_classes: tuple[int, ...] = ()  # Their true shares are only estimated.


def validate(schema: Schema, examples: Examples, independent: bool) -> Validation:
    """Look for every kind of leak. If the rows are `independent`, only the columns are tested."""
    table = Remaining(schema, examples)
    _leave_out_idle_stems(table, independent)
    _leave_out_leaking_columns(table)
    if not independent:
        _find_cases(table)
    plan = Plan(
        groups=table.examples.groups,
        times=table.examples.times,
        weights=table.examples.weights,
        copies=table.cases,
        has_hidden_copies=table.has_near_copies,
    )
    stricter = [] if independent else _stricter_folds(table, plan)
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
        table.unsure_classes,
    )


def _leave_out_idle_stems(table: Remaining, independent: bool) -> None:
    """Leave out the stem of an ID, such as S07 of S07_3, unless it is a subject that leaks."""
    inputs = table.schema.inputs
    names = [name for name, kind in inputs.items() if isinstance(kind, StemmedCode)]
    plan = Plan(groups=table.examples.groups, times=table.examples.times)
    for column in [c for c in table.columns if table.schema.sources(c.name)[0] in names]:
        unit = Unit(FindingKind.SUBJECT, [column.name], subjects_of(column), True)
        could_be_subjects = unit.n_values >= MIN_STEMS_PER_CLASS * len(table.classes)
        is_tested = could_be_subjects and not independent
        if not (is_tested and does_worse_held_out(table.columns, table.y, plan, unit)):
            [name] = table.schema.sources(column.name)
            warn(f"Column {name!r} is left out, as {Code.advice.format(name)}.")
            table.narrow(table.schema.without([column.name], Code.name), [])


def _leave_out_leaking_columns(table: Remaining) -> None:
    rows = table.examples.rows
    times = table.examples.times
    table.narrow(*without_leaking_dates(table.schema, rows, table.y, times, table.insisted))
    if not table.schema.kinds:
        raise InputError(
            f"There is no column to learn from besides the label {table.schema.label!r}, as "
            f"{format_list(table.schema.left_out)} cannot tell new rows apart."
        )
    table.narrow(*without_restating_columns(table.schema, table.columns, table.y, table.insisted))


def _find_cases(table: Remaining) -> None:
    """Join copies and near copies, and undo any oversampling."""
    whole = table.examples
    n_rows = len(table.y)
    balanced_classes = filled_up_classes(table.y)  # Their sizes look as if set by hand.
    table.cases = exact_copies(table.columns, table.y)
    oversampled = undo_oversampling(table, balanced_classes)
    refuse_crowded_classes(table, balanced_classes, oversampled)
    if table.cases.max() + 1 < n_rows:
        _leave_out_ids(table)
    # The columns are settled now, so the model can know a recurring row by them.
    if len(table.y) < n_rows:
        note_oversampling(table, oversampled, whole)
    _note_copies(table)


def _leave_out_ids(table: Remaining) -> None:
    """An ID that was copied along with its row shows only among the distinct cases."""
    firsts = first_rows(table.cases)
    named = [c for c in table.columns if ID_NAME.fullmatch(c.name) and c.name not in table.insisted]
    distinct = [column.take(firsts) for column in named]
    ids = [c.name for c in distinct if c.is_whole and len(c.values) >= DECIDING_SHARE * len(firsts)]
    if 0 < len(ids) < len(table.columns):
        message = (
            f"Left out {format_list(ids)}, as it is an ID that only copies share. To keep it, "
            f"pass --column '{ids[0]}={table.schema.kinds[ids[0]]}'."
        )
        finding = Finding(FindingKind.ROW_ORDER, ids, message)
        table.narrow(table.schema.without(ids, "ID"), [finding])


def _note_copies(table: Remaining) -> None:
    n_copies = len(table.y) - table.cases.max() - 1
    if n_copies >= MIN_COPIED_SHARE * len(table.y):
        what = "copies or near copies" if table.has_near_copies else "copies"
        message = (
            f"{n_copies:,} of {len(table.y):,} rows are {what} of another row, and share its "
            "fold. For plain folds, pass --independent."
        )
        table.findings.append(Finding(FindingKind.COPIES, [], message))


def _stricter_folds(table: Remaining, plan: Plan) -> list[StricterFolds]:
    """Return up to two plans: for the first unit that leaks, and for all that leak together.

    Each likely unit is tested with those that were found before it held out already. If none
    leaks and the plan has no time, the order of the rows is tried as a time.
    """
    found: list[StricterFolds] = []
    labels = Labels(table.y, np.arange(len(table.y)))
    times = likely_times(table.schema, table.columns) if plan.times is None else []
    for unit in [*table.text_units, *likely_subjects(table.columns, labels), *times]:
        is_second_time = unit.kind is FindingKind.TIME and plan.times is not None
        if not is_second_time and does_worse_held_out(table.columns, table.y, plan, unit):
            plan = stricter_plan(plan, unit)
            units = [*found[-1].units, unit] if found else [unit]
            found.append(StricterFolds(units, _kinds_without(table, units, plan), plan))
    if not found and plan.times is None:
        for unit in order_as_time(table.columns, table.y, plan.groups):
            if does_worse_held_out(table.columns, table.y, plan, unit):
                return [StricterFolds([unit], table.schema.kinds, stricter_plan(plan, unit))]
    # Each plan costs a fit, so only the first and the last are kept.
    return found[:1] + found[1:][-1:]


def _kinds_without(table: Remaining, units: list[Unit], plan: Plan) -> dict[str, str]:
    """Return the features that still tell something once these units are new."""
    schema = table.schema
    if any(unit.kind is FindingKind.TIME for unit in units):
        rows = table.examples.rows
        schema, _ = without_leaking_dates(schema, rows, table.y, plan.times, table.insisted)
    names = [name for unit in units if unit.is_identifier for name in unit.features]
    return schema.without(names, "").kinds or table.schema.kinds
