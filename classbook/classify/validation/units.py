"""Finding the groups of rows that may make plain folds leak: subjects, and periods of time.

If a patient's visits share their label and fall in different folds, a model is scored on a patient
whom it has seen. This file only proposes such units, and holding_out.py tests them.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classbook.classify.findings import FindingKind
from classbook.classify.validation.agreement import Agreement, Labels
from classbook.classify.validation.coded import (
    CodedColumn,
    factorize_pairs,
    factorize_rows,
    most_varied,
    set_apart,
)
from classbook.reading.kinds.base import DECIDING_SHARE
from classbook.reading.kinds.identifiers import ID_NAME, MEASURE_NAME
from classbook.reading.kinds.times import BIRTH_NAME
from classbook.reading.schema import Schema
from classbook.search.estimates import effective_size

TIME_WORD = "t|ts|dt|time|timestamp|epoch|date|day|week|month|quarter|year|period|step"
TIME_NAME = re.compile(rf"(?i)(.*[\W_])?({TIME_WORD})([\W_]?(num|number|no|index|idx|id))?")
NUMBERED = re.compile(r"[^\W\d]+[-_ ]?\d+")  # For example, S07.
MIN_PERIODS = 6  # The folds by time need this many periods.
# With fewer runs of a label, the file is a few parts that are each sorted by label.
MIN_RUNS_PER_CLASS = 5
# Rows are a series if each shares this much information with the next, in nats. It takes one column
# with an autocorrelation of 0.8, as prices and sensors' readings have, or about ten at 0.3.
MIN_INFORMATION = 0.5
# A column of n rows may hold subjects if it has sqrt(n) / 2 values, kept within these two bounds.
# Fewer values are plain categories, unless the column is called an ID or its values are numbered.
ENOUGH_SUBJECTS = 25
MIN_NAMED_SUBJECTS = 6
MAX_SUBJECT_SHARE = 0.2  # A value with more of the rows is a default, such as 0, and no subject.
MIN_PAIRED_SHARE = 0.05  # At least this share of the rows must repeat an earlier value.
# Rows of one value must share their label by this much more than rows of neighbouring values do.
MIN_SPIKE = 0.1
MIN_KAPPA = 0.02  # Any subject's rows must share it by this much more than chance.
MIN_Z = 3  # Each such excess must be at least three standard errors.
MAX_CANDIDATES = 3  # Few units of each sort are proposed, as testing one takes several fits.
MAX_COLUMNS = 30  # Columns that repeat together are sought among this many.
MIN_ANCHOR_VALUES = 10  # The search starts from an anchor: a measurement with this many values.
# Rows that are equal in the anchor must be equal in a second column more often than other rows are:
# by five standard errors, as every pair of columns is tried, and twice as often.
MIN_TOGETHER_Z = 5
MIN_TOGETHER_RATIO = 2
# A further column belongs to the subject if it is equal in this share of those pairs of rows.
MIN_CONSTANT_SHARE = 0.95


@dataclass
class Unit:
    """A grouping of the rows, by subject or by time, that folds may have to hold out whole."""

    kind: FindingKind  # It is SUBJECT or TIME.
    features: list[str]  # A time that only the order of the rows shows has none.
    codes: NDArray  # Each row has its subject's number from 0, or its time's place in order.
    is_identifier: bool = False  # The feature only identifies the subject, as an ID does.

    @property
    def n_values(self) -> int:
        return int(self.codes.max()) + 1


def could_name_subjects(column: CodedColumn) -> bool:
    """Say whether a column could identify subjects. A measurement never does."""
    is_called_id = column.is_whole and ID_NAME.fullmatch(column.name)
    if is_called_id:
        return len(column.values) >= MIN_NAMED_SUBJECTS
    if column.kind != "category" or column.is_dated:
        return False
    # A blank, or a word such as "guest", may stand among the numbered values.
    n_numbered = sum(bool(NUMBERED.fullmatch(value)) for value in column.values)
    is_numbered = n_numbered >= max(MIN_NAMED_SUBJECTS, len(column.values) / 2)
    return is_numbered or _has_many_values(column.codes)


def likely_subjects(columns: list[CodedColumn], labels: Labels) -> list[Unit]:
    """Return the columns, and the sets of columns, whose rows tend to share their label."""
    columns = [column for column in columns if not column.is_dated]
    identifiers = []
    others = []
    for column in columns:
        if could_name_subjects(column):
            identifiers.append(Unit(FindingKind.SUBJECT, [column.name], subjects_of(column), True))
        elif _fills_its_range(column):
            continue
        elif _has_many_values(column.codes) and _label_follows_exact_values(column, labels):
            others.append(Unit(FindingKind.SUBJECT, [column.name], subjects_of(column)))
    others = [*_repeating_together(columns, labels), *others]
    # The finest come first. Once those are held out, a coarser one may have nothing left to tell.
    finest = sorted(_most_alike(identifiers, labels), key=lambda unit: -unit.n_values)
    return finest + _most_alike(others, labels)


def likely_times(schema: Schema, columns: list[CodedColumn]) -> list[Unit]:
    """Return the dates, and the numbers with the name of a time by which the file is sorted."""
    units = []
    for column in columns:
        if column.name not in schema.inputs or BIRTH_NAME.search(column.name):
            continue
        is_time = column.is_dated
        if column.kind == "number" and TIME_NAME.fullmatch(column.name):
            steps = np.diff(column.codes)
            is_time |= bool(max(np.mean(steps >= 0), np.mean(steps <= 0)) > DECIDING_SHARE)
        if (
            is_time
            and len(column.values) >= MIN_PERIODS
            and column.is_filled.mean() > DECIDING_SHARE
        ):
            # A row with no time is taken to be among the earliest, which are never scored.
            places = np.where(column.is_filled, column.codes, 0)
            units.append(Unit(FindingKind.TIME, [column.name], places))
    return units[:MAX_CANDIDATES]


def order_as_time(columns: list[CodedColumn], y: NDArray) -> list[Unit]:
    """Return the rows' own order, if they are a series: each row tells much about the next.

    A file that is sorted by its label, or by a column, has an order that is no time.
    """
    n_runs = 1 + np.count_nonzero(np.diff(y))
    if n_runs < MIN_RUNS_PER_CLASS * (y.max() + 1) or any(map(_is_sorted, columns)):
        return []
    numbers = [column for column in columns if column.kind == "number" and len(column.values) > 1]
    if not numbers:
        return []
    # A row that repeats the one before it, as those of a table of counts do, is no step in time.
    is_step = np.diff(factorize_rows(columns), prepend=-1) != 0
    correlations = np.array([_autocorrelation(c.ranks[is_step], y[is_step]) for c in numbers])
    is_beyond_chance = correlations > MIN_Z / np.sqrt(is_step.sum())
    # Two normal numbers with a correlation of r share -ln(1 - r²) / 2 nats.
    information = -np.log1p(-(correlations[is_beyond_chance] ** 2)).sum() / 2
    if information >= MIN_INFORMATION:
        return [Unit(FindingKind.TIME, [], np.arange(len(y)))]
    return []


def _is_sorted(column: CodedColumn) -> bool:
    """Categories are coded as they first appear, so equal ones that stand together count too."""
    steps = np.diff(column.codes[column.is_filled])
    is_varied = column.kind != "text" and steps.any()
    return bool(is_varied and (np.all(steps >= 0) or np.all(steps <= 0)))


def _autocorrelation(ranks: NDArray, y: NDArray) -> float:
    """Return how far each row's rank goes with the next row's, beyond what classes explain."""
    class_means = np.bincount(y, ranks) / np.bincount(y).clip(min=1)
    residuals = ranks - class_means[y]
    return float(residuals[:-1] @ residuals[1:] / (residuals @ residuals or 1))


def subjects_of(column: CodedColumn) -> NDArray:
    """Return each row's subject. A row with a blank or a common value is one of its own."""
    return _with_singletons(column.codes, ~column.is_filled)


def _with_singletons(codes: NDArray, is_alone: NDArray) -> NDArray:
    """Renumber the groups, so that each row that is alone or has a common value forms its own."""
    is_common = np.bincount(codes)[codes] > MAX_SUBJECT_SHARE * len(codes)
    return set_apart(codes, is_alone | is_common)


def _has_many_values(codes: NDArray) -> bool:
    """Say whether there are enough values for subjects, and some of them repeat.

    Values that are rare beside a few common ones count for little (Kish's effective number).
    """
    counts = np.bincount(codes)
    least = np.clip(np.sqrt(len(codes)) / 2, MIN_NAMED_SUBJECTS, ENOUGH_SUBJECTS)
    is_usual = counts <= MAX_SUBJECT_SHARE * len(codes)
    has_repeats = len(counts) <= (1 - MIN_PAIRED_SHARE) * len(codes)
    return bool(has_repeats and is_usual.any() and effective_size(counts[is_usual]) >= least)


def agreement_within(unit: Unit, labels: Labels) -> Agreement:
    """Return how far the rows of one subject share their label."""
    first, second = labels.neighbours(unit.codes)
    is_same = unit.codes[first] == unit.codes[second]
    return labels.agreement(first[is_same], second[is_same])


def _most_alike(units: list[Unit], labels: Labels) -> list[Unit]:
    """Return the few in which the labels agree most clearly."""
    found = []
    for unit in units:
        within = agreement_within(unit, labels)
        if within.z >= MIN_Z and within.kappa >= MIN_KAPPA:
            found.append((within.z, unit))
    return [unit for _, unit in sorted(found, key=lambda each: -each[0])[:MAX_CANDIDATES]]


def _pairs_with_controls(column: CodedColumn, labels: Labels) -> tuple[NDArray, NDArray, NDArray]:
    """Return some rows, another row of the same value for each, and one of the next value up.

    The third array is a control. An effect that follows the measurement smoothly makes rows of
    neighbouring values as alike as rows of the same value, and a subject's does not.
    """
    first, second = labels.neighbours(column.codes)
    codes = column.codes[first]
    is_usual = column.counts[codes] <= MAX_SUBJECT_SHARE * len(column.codes)
    places = np.flatnonzero((codes == column.codes[second]) & is_usual & column.is_filled[first])
    counts = np.bincount(codes)
    # The rows are sorted by value, so skipping as many as this value has lands on a higher one.
    following = (places + counts[codes[places]]) % len(first)
    return first[places], second[places], first[following]


def _label_follows_exact_values(column: CodedColumn, labels: Labels) -> bool:
    """Say whether rows of one value agree more than those of nearly the same value do."""
    rows, same, following = _pairs_with_controls(column, labels)
    nearby = labels.agreement(rows, following).kappa
    excess = labels.agreement(rows, same).kappa - nearby
    # The excess must at least double the nearby kappa. Its standard error is sqrt(2 / pairs).
    return excess >= max(MIN_SPIKE, nearby) and excess * np.sqrt(len(rows) / 2) >= MIN_Z


def _fills_its_range(column: CodedColumn) -> bool:
    """Say whether this is a measure, such as an hour, of which no new row can have a new value."""
    if column.kind != "number" or not column.is_whole or not MEASURE_NAME.fullmatch(column.name):
        return False
    return bool(
        len(column.values) >= DECIDING_SHARE * (np.nanmax(column.values) - np.nanmin(column.values))
    )


def _repeating_together(columns: list[CodedColumn], labels: Labels) -> Iterator[Unit]:
    """Yield the sets of columns that repeat together, as a patient's age and height do."""
    columns = most_varied([column for column in columns if column.kind != "text"], MAX_COLUMNS)
    if len(columns) < 2:
        return
    codes = np.column_stack([column.codes for column in columns]).astype(np.int32)
    is_number = np.array([column.kind == "number" for column in columns])
    taken: set[int] = set()
    for anchor in np.flatnonzero(is_number).tolist():
        if anchor in taken or len(columns[anchor].values) < MIN_ANCHOR_VALUES:
            continue
        rows, same, following = _pairs_with_controls(columns[anchor], labels)
        # For each column, count its matches among pairs of rows that are equal in the anchor, and
        # among the control pairs, which are not.
        is_equal = codes[rows] == codes[same]
        hits = is_equal.sum(axis=0)
        by_chance = np.sum(codes[rows] == codes[following], axis=0)
        z = (hits - by_chance) / np.sqrt(hits + by_chance + 1)
        z[~is_number | (hits < MIN_TOGETHER_RATIO * by_chance)] = 0
        z[anchor] = 0
        if z.max() < MIN_TOGETHER_Z:
            continue
        # Pairs that also match in the best second column are probably one subject's. Every column
        # that is constant within those pairs belongs to the subject too.
        is_constant = is_equal[is_equal[:, z.argmax()]].mean(axis=0) >= MIN_CONSTANT_SHARE
        members = np.flatnonzero(is_constant).tolist()
        taken.update(members)
        subjects = codes[:, anchor]
        for member in members:
            subjects = factorize_pairs(subjects, codes[:, member])
        features = [columns[member].name for member in members]
        if _has_many_values(subjects):
            yield Unit(
                FindingKind.SUBJECT,
                features,
                _with_singletons(subjects, ~columns[anchor].is_filled),
            )
