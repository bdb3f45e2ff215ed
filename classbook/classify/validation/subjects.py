"""Finding what may identify the rows' subjects, such as the patients behind a table of visits.

That may be an ID, a measurement whose exact value recurs, or some columns that repeat together.
Each is proposed only if rows of one value tend to share their label. That is measured by Cohen's
kappa (`agreement.py`), which is 0 if their labels agree by chance, and 1 if they always do.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classbook.classify.findings import FindingKind
from classbook.classify.validation.agreement import Agreement, Labels
from classbook.classify.validation.coded import CodedColumn, factorize_pairs, most_varied, set_apart
from classbook.classify.validation.units import MAX_PROPOSED_UNITS, Unit
from classbook.reading.kinds.base import DECIDING_SHARE
from classbook.reading.kinds.identifiers import ID_NAME, MEASURE_NAME
from classbook.search.estimates import effective_size

NUMBERED = re.compile(r"[^\W\d]+[-_ ]?\d+")  # For example, S07.
# A column of n rows may hold subjects if it has sqrt(n) / 2 values, kept within these two bounds.
# Fewer values are plain categories, unless the column is called an ID or its values are numbered.
ENOUGH_SUBJECTS = 25
MIN_NAMED_SUBJECTS = 6
MAX_SUBJECT_SHARE = 0.2  # A value with more of the rows is a default, such as 0, and no subject.
MAX_NUMBERED_SHARE = 0.5  # But an ID that is numbered like the others may have this share.
NO_NUMBER = re.compile(r"\D*(0+|99+)")  # Such a number stands for "none" or "unknown".
MIN_PAIRED_SHARE = 0.05  # At least this share of the rows must repeat an earlier value.
MIN_KAPPA = 0.02  # Among many rows, a smaller kappa can be significant and still leak nothing.
# For a measurement, the kappa of equal values must exceed that of neighbouring values by this much.
MIN_KAPPA_OVER_NEIGHBOURS = 0.1
MIN_Z = 3  # A kappa, or such an excess, must be at least this many standard errors.
MAX_COLUMNS = 30  # Columns that repeat together are sought among this many.
MIN_ANCHOR_VALUES = 10  # The search starts from an anchor: a measurement with this many values.
# Rows that are equal in the anchor must be equal in a second column more often than other rows are:
# by five standard errors, as every pair of columns is tried, and twice as often.
MIN_TOGETHER_Z = 5
MIN_TOGETHER_RATIO = 2
# A further column belongs to the subject if it is equal in this share of those pairs of rows.
MIN_CONSTANT_SHARE = 0.95


class _Pairs(NamedTuple):
    """Some rows, each with two partners. All three are arrays of row numbers, of one length.

    The second partner is a control. An effect that follows a measurement smoothly makes rows of
    neighbouring values as alike as rows of the same value, and a subject's effect does not.
    """

    rows: NDArray
    same_value: NDArray
    next_value: NDArray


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
        elif _may_take_new_values(column) and _label_follows_exact_values(column, labels):
            others.append(Unit(FindingKind.SUBJECT, [column.name], subjects_of(column)))
    others = [*_repeating_together(columns, labels), *others]
    # The finest come first. Once those are held out, a coarser one may have nothing left to tell.
    finest = sorted(_most_alike(identifiers, labels), key=lambda unit: -unit.n_values)
    return finest + _most_alike(others, labels)


def subjects_of(column: CodedColumn) -> NDArray:
    """Return each row's subject. A row with a blank or a default value is one of its own."""
    is_default = _is_common(column.codes)
    if is_default.any() and could_name_subjects(column):
        for code in np.unique(column.codes[is_default]):
            is_own = column.codes == code
            if is_own.mean() <= MAX_NUMBERED_SHARE and _is_numbered(column.values[code]):
                is_default &= ~is_own
    return set_apart(column.codes, is_default | ~column.is_filled)


def _is_common(codes: NDArray) -> NDArray:
    return np.bincount(codes)[codes] > MAX_SUBJECT_SHARE * len(codes)


def _is_numbered(value: str | float) -> bool:
    """Say whether a value reads as one subject's, as 17 and S07 do, unlike "guest", 0 or 999."""
    text = value if isinstance(value, str) else f"{value:.0f}"
    return bool((text.isdigit() or NUMBERED.fullmatch(text)) and not NO_NUMBER.fullmatch(text))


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
    first, second = labels.adjacent_when_sorted(unit.codes)
    is_same = unit.codes[first] == unit.codes[second]
    return labels.agreement(first[is_same], second[is_same])


def _most_alike(units: list[Unit], labels: Labels) -> list[Unit]:
    """Return the few in which the labels agree most clearly."""
    found = []
    for unit in units:
        within = agreement_within(unit, labels)
        if within.z >= MIN_Z and within.kappa >= MIN_KAPPA:
            found.append((within.z, unit))
    clearest_first = sorted(found, key=lambda each: -each[0])
    return [unit for _, unit in clearest_first[:MAX_PROPOSED_UNITS]]


def _pairs_with_controls(column: CodedColumn, labels: Labels) -> _Pairs:
    """Pair each row that can be with another of the same value, and one of the next value up."""
    first, second = labels.adjacent_when_sorted(column.codes)
    codes = column.codes[first]
    is_usual = column.counts[codes] <= MAX_SUBJECT_SHARE * len(column.codes)
    places = np.flatnonzero((codes == column.codes[second]) & is_usual & column.is_filled[first])
    counts = np.bincount(codes)
    # The rows are sorted by value, so skipping as many as this value has lands on a higher one.
    next_places = (places + counts[codes[places]]) % len(first)
    return _Pairs(first[places], second[places], first[next_places])


def _label_follows_exact_values(column: CodedColumn, labels: Labels) -> bool:
    """Say whether rows of one value agree more than those of nearly the same value do."""
    pairs = _pairs_with_controls(column, labels)
    of_neighbours = labels.agreement(pairs.rows, pairs.next_value).kappa
    of_equals = labels.agreement(pairs.rows, pairs.same_value).kappa
    excess = of_equals - of_neighbours
    is_large = excess >= MIN_KAPPA_OVER_NEIGHBOURS and of_equals >= 2 * of_neighbours
    # The standard error of the excess is sqrt(2 / pairs).
    return is_large and excess * np.sqrt(len(pairs.rows) / 2) >= MIN_Z


def _may_take_new_values(column: CodedColumn) -> bool:
    return not _fills_its_range(column) and _has_many_values(column.codes)


def _fills_its_range(column: CodedColumn) -> bool:
    """Say whether this is a measure, such as an hour, of which no new row can have a new value."""
    if column.kind != "number" or not column.is_whole or not MEASURE_NAME.fullmatch(column.name):
        return False
    span = np.nanmax(column.values) - np.nanmin(column.values)
    return bool(len(column.values) >= DECIDING_SHARE * span)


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
        pairs = _pairs_with_controls(columns[anchor], labels)
        members = _constant_with(anchor, codes, is_number, pairs)
        if not members:
            continue
        taken.update(members)
        subjects = codes[:, anchor]
        for member in members:
            subjects = factorize_pairs(subjects, codes[:, member])
        if _has_many_values(subjects):
            features = [columns[member].name for member in members]
            subjects = set_apart(subjects, _is_common(subjects) | ~columns[anchor].is_filled)
            yield Unit(FindingKind.SUBJECT, features, subjects)


def _constant_with(anchor: int, codes: NDArray, is_number: NDArray, pairs: _Pairs) -> list[int]:
    """Return the columns of `codes` (n x d) that describe one subject with the anchor, if any."""
    # For each column, count its matches among pairs of rows that are equal in the anchor, and
    # among the control pairs, which are not.
    is_equal = codes[pairs.rows] == codes[pairs.same_value]
    matches = is_equal.sum(axis=0)
    by_chance = np.sum(codes[pairs.rows] == codes[pairs.next_value], axis=0)
    z = (matches - by_chance) / np.sqrt(matches + by_chance + 1)
    z[~is_number | (matches < MIN_TOGETHER_RATIO * by_chance)] = 0
    z[anchor] = 0
    if z.max() < MIN_TOGETHER_Z:
        return []
    # Pairs that also match in the best second column are probably one subject's. Every column
    # that is constant within those pairs belongs to the subject too.
    of_one_subject = is_equal[is_equal[:, z.argmax()]]
    return np.flatnonzero(of_one_subject.mean(axis=0) >= MIN_CONSTANT_SHARE).tolist()
