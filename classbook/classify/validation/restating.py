"""Columns that restate the label: a recoding, its sibling dummies, or one class's own field."""

import math
import re
from collections.abc import Collection, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from classbook.classify.findings import Finding, FindingKind
from classbook.classify.validation.coded import CodedColumn
from classbook.reading.kinds.identifiers import SUBJECT
from classbook.reading.messages import format_list
from classbook.reading.schema import Schema

MAX_CHANCE = 1e-4  # This is the chance that any column of a table fits its labels so well by luck.
MAX_EXCEPTIONS = 0.02  # A real export has a few rows that were typed wrongly.
# In a table as small as a worked example, such a column is more often the cause to be learnt. It
# stays there, as a strong column.
MIN_RECODING_ROWS = 80
# A field need be filled for only this share of a class, as a reason for cancelling is not always
# written down.
MIN_FILLED = 0.75
MIN_FILLED_VALUES = 3
MIN_STAND_IN_SHARE = 0.1
DUMMY_NAME = re.compile(r"(.+?)[\W_]+[^\W_].*")  # For example, species_fox.
# These begin the names of unrelated flags, such as is_male and is_pregnant.
FLAG_PREFIX = re.compile(f"is|has|had|was|did|flag|{SUBJECT}")
# A dummy holds one of these pairs, in lower case. The second is its 1.
DUMMY_VALUES = [(0, 1), ("false", "true"), ("no", "yes"), ("n", "y")]


def without_restating_columns(
    schema: Schema, columns: list[CodedColumn], y: NDArray, insisted: Collection[str]
) -> tuple[Schema, list[Finding]]:
    """Return the schema less those columns, unless nothing would be left of it."""
    columns = [column for column in columns if column.name in schema.inputs]
    least_evidence = math.log(max(1, len(columns)) / MAX_CHANCE)
    reasons = dict.fromkeys(_sibling_dummies(schema.label, columns, y, least_evidence), "dummy")
    for column in columns:
        if _is_recoding(column, y, least_evidence):
            reasons[column.name] = "recoding"
        elif _is_filled_for_one_class(column, y, least_evidence):
            reasons[column.name] = "filled"
    reasons = {name: why for name, why in reasons.items() if name not in insisted}
    features = [f for f in schema.kinds if not reasons.keys().isdisjoint(schema.sources(f))]
    if not reasons or len(features) == len(schema.kinds):
        return schema, []
    findings = [
        _finding(schema, [name for name in reasons if reasons[name] == why], why)
        for why in dict.fromkeys(reasons.values())
    ]
    return schema.without(features, "restates the label"), findings


def _finding(schema: Schema, names: list[str], why: str) -> Finding:
    reason = {
        "recoding": "the label under other names",
        "dummy": "a dummy of the same variable as the label",
        "filled": "filled for most rows of one class, and for no other",
    }[why]
    subject = "it is" if len(names) == 1 else "each is"
    message = (
        f"Left out {format_list(names)}, as {subject} {reason}. If that is known when you predict, "
        f"pass --column '{names[0]}={schema.inputs[names[0]].name}'."
    )
    return Finding(FindingKind.RESTATED_LABEL, names, message)


def _cross_table(codes: NDArray, y: NDArray) -> NDArray:
    """Return the number of rows for each code and class."""
    n_classes = y.max() + 1
    cells = np.bincount(codes * n_classes + y, minlength=(codes.max() + 1) * n_classes)
    return cells.reshape(-1, n_classes)


def _evidence(table: NDArray) -> float:
    """Return n times the mutual information. Luck gives this much with a chance of about e^-it."""
    shares = table / table.sum()
    information = entr(shares.sum(0)).sum() + entr(shares.sum(1)).sum() - entr(shares).sum()
    return float(table.sum() * information)


def _is_recoding(column: CodedColumn, y: NDArray, least_evidence: float) -> bool:
    """Say whether each class has one value, and each value one class."""
    n_classes = y.max() + 1
    if len(y) < MIN_RECODING_ROWS:
        return False
    if not 1 < n_classes <= len(column.values) <= n_classes + 1:  # One more may be a blank.
        return False
    table = _cross_table(column.codes, y)
    own_values = table.argmax(axis=0)
    matches = table[own_values, np.arange(n_classes)]
    is_pure = matches >= (1 - MAX_EXCEPTIONS) * np.maximum(table.sum(0), table.sum(1)[own_values])
    # Luck has K! ways to pair the values with the classes.
    return is_pure.all() and _evidence(table) > least_evidence + math.lgamma(n_classes + 1)


def _is_filled_for_one_class(column: CodedColumn, y: NDArray, least_evidence: float) -> bool:
    return any(
        _marks_one_class(is_filled, y, least_evidence)
        for is_filled in _ways_of_being_filled(column)
        if is_filled.any() and not is_filled.all()
    )


def _ways_of_being_filled(column: CodedColumn) -> Iterator[NDArray]:
    """Yield the rows that are not blank, and those that hold no stand-in for a blank, such as 0."""
    yield column.is_filled
    # The other values must vary, as amounts and reasons do. A flag that is set is no filled field.
    if len(column.values) > MIN_FILLED_VALUES and len(column.codes) >= MIN_RECODING_ROWS:
        commonest = column.counts.argmax()
        if column.counts[commonest] >= MIN_STAND_IN_SHARE * len(column.codes):
            yield column.is_filled & (column.codes != commonest)


def _marks_one_class(is_filled: NDArray, y: NDArray, least_evidence: float) -> bool:
    table = _cross_table(is_filled.astype(int), y)
    filled = table[1]
    own = filled.argmax()
    is_own = filled[own] >= (1 - MAX_EXCEPTIONS) * filled.sum()
    is_usual = filled[own] >= MIN_FILLED * table[:, own].sum()
    # A class of 99% of the rows has nearly all the filled ones in any column.
    n_others = len(y) - table[:, own].sum()
    is_blank_elsewhere = filled.sum() - filled[own] <= max(1, MAX_EXCEPTIONS * n_others)
    return is_own and is_usual and is_blank_elsewhere and _evidence(table) > least_evidence


def _sibling_dummies(
    label: str, columns: list[CodedColumn], y: NDArray, least_evidence: float
) -> list[str]:
    """Return the 0/1 columns that were made from the same variable as the label."""
    dummies = {column.name: marks for column in columns if (marks := _as_dummy(column)) is not None}
    tables = {name: _cross_table(marks.astype(int), y) for name, marks in dummies.items()}
    prefix = _prefix(label)
    if y.max() > 1:  # The label is the variable itself, and a dummy of it is named for it.
        # A name such as is_fox is tried too, since each is then tested against the classes.
        prefixes = {label.casefold(), prefix, "is"} - {None}
        named = [name for name in dummies if _prefix(name) in prefixes]
        indicators = [name for name in named if _indicates_a_class(tables[name])]
        return [name for name in indicators if _evidence(tables[name]) > least_evidence]
    is_flag = bool(prefix and FLAG_PREFIX.fullmatch(prefix))
    return _siblings_of_a_dummy(None if is_flag else prefix, dummies, y, least_evidence)


def _siblings_of_a_dummy(
    prefix: str | None, dummies: dict[str, NDArray], y: NDArray, least_evidence: float
) -> list[str]:
    """Of two classes, the label is a dummy too. No row of its class has a sibling's 1."""
    families = []
    for own_class in range(y.max() + 1):
        exclusive = [name for name in dummies if not dummies[name][y == own_class].any()]
        named = [name for name in exclusive if prefix and _prefix(name) == prefix]
        ones = sum((dummies[name] for name in named or exclusive), np.zeros(len(y), int))
        # With no names to go by, they must also have exactly one 1 in every other row.
        is_family = ones.max() == 1 and (named or (ones[y != own_class] == 1).all())
        if is_family and _evidence(_cross_table(ones, y)) > least_evidence:
            families.append(named or exclusive)
    # Dummies for each of the two classes are those of another variable, which is merely strong.
    return families[0] if len(families) == 1 else []


def _as_dummy(column: CodedColumn) -> NDArray | None:
    """Return a column's 1s, if it is a dummy."""
    if len(column.values) != 2 or column.kind == "text":
        return None
    values = [v.lower() if isinstance(v, str) else v for v in column.values.tolist()]
    for pair in DUMMY_VALUES:
        if set(values) == set(pair):
            return column.codes == values.index(pair[1])
    return None


def _indicates_a_class(table: NDArray) -> bool:
    """Say whether the 1s are all the rows of one class, and no others."""
    return np.count_nonzero(table[1]) == 1 and not table[0, table[1].argmax()]


def _prefix(name: str) -> str | None:
    found = DUMMY_NAME.fullmatch(name.casefold())
    return found[1] if found else None
