"""Leaving out the dates and counters that would predict the label in training, but not later."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from classbook.classify.findings import Finding, FindingKind
from classbook.reading.kinds import Date
from classbook.reading.messages import format_list
from classbook.reading.schema import Schema
from classbook.reading.times import DAY, YEAR

# This is how long each part of a date takes to come round. The date itself is given a year.
CYCLES = {"": YEAR, "month": YEAR, "weekday": 7 * DAY, "hour": DAY}
# After this many cycles, a part says little about the date. Nor is the date then taken for a stamp,
# which only records when each class's rows were added to the file.
SAFE_CYCLES = 10
SEEN_CYCLES = 1  # After this many, the future holds no value of a part that the past did not.
# These are rank correlations with the time: of a date that moves on with it, and of a number that
# is the time by another name, as an invoice's is.
MIN_DATE_CORRELATION = 0.5
MIN_COUNTER_CORRELATION = 0.99
MIN_ROWS = 20  # In fewer, a number can follow the time by chance.
MAX_ROWS = 10_000  # A sample of rows is enough to measure a correlation.


def without_leaking_dates(
    schema: Schema,
    rows: pd.DataFrame,
    y: np.ndarray,
    times: np.ndarray | None,
    insisted: Collection[str],
) -> tuple[Schema, list[Finding]]:
    """Return the schema without its leaking dates and counters, and the findings on them.

    `times` has each row's time if the folds train on the past, and is otherwise None.

    The user has `insisted` on some columns, by naming them with --column.
    """
    correlations = {} if times is None else _correlations(rows, times)
    findings = []
    for name in [name for name, kind in schema.inputs.items() if isinstance(kind, Date)]:
        dates = rows[name].reset_index(drop=True)
        cycles = _cycles(schema, name, dates.max() - dates.min())
        if correlations.get(name, 0) > MIN_DATE_CORRELATION:
            unseen = [feature for feature, count in cycles.items() if count < SEEN_CYCLES]
            schema = schema.without([name, *unseen], "time")
        elif name not in insisted and not cycles[name] > 0:  # It is NaN if all are blank.
            schema = schema.without(list(cycles), "one date")
        elif name not in insisted and cycles[name] < SAFE_CYCLES and _is_stamp(dates, y):
            schema = schema.without([f for f in cycles if cycles[f] < SAFE_CYCLES], "dates")
            message = (
                f"The date in column {name!r} is left out, as it only follows the order of the "
                f"labels. To keep it, pass --column '{name}=date'."
            )
            findings.append(Finding(FindingKind.ROW_ORDER, [name], message))
    schema, on_counters = _without_counters(schema, correlations, len(rows), insisted)
    return schema, findings + on_counters


def _without_counters(
    schema: Schema, correlations: dict[str, float], n_rows: int, insisted: Collection[str]
) -> tuple[Schema, list[Finding]]:
    """Leave out the numbers that only follow the time, as an invoice's does."""
    findings = []
    counters = [n for n in schema.undated if correlations.get(n, 0) > MIN_COUNTER_CORRELATION]
    counters = [name for name in counters if name not in insisted]
    if 0 < len(counters) < len(schema.kinds) and n_rows >= MIN_ROWS:
        schema = schema.without(counters, "time")
        message = (
            f"Left out, as they only follow the time: {format_list(counters)}. To keep one, pass "
            f"--column '{counters[0]}=number'."
        )
        findings.append(Finding(FindingKind.ROW_ORDER, counters, message))
    return schema, findings


def _correlations(rows: pd.DataFrame, times: np.ndarray) -> dict:
    """Return the size of each number's rank correlation with the time."""
    stride = 1 + len(rows) // MAX_ROWS
    ranks = rows.select_dtypes("number").iloc[::stride].rank().reset_index(drop=True)
    varying = ranks.loc[:, ranks.nunique() > 1]
    return varying.corrwith(pd.Series(times[::stride]).rank()).abs().to_dict()


def _cycles(schema: Schema, date: str, span: float) -> dict[str, float]:
    """Return how often each of a date's features comes round in this many seconds."""
    parts = {feature: part for feature, (column, part) in schema.parts.items() if column == date}
    return {feature: span / CYCLES[part] for feature, part in ({date: ""} | parts).items()}


def _is_stamp(dates: pd.Series, y: np.ndarray) -> bool:
    """Say whether the classes follow each other in time, and the rows are in that order too."""
    spans = dates.groupby(y).quantile([0.05, 0.95]).unstack().dropna().sort_values(0.05)
    starts, ends = spans.to_numpy().T
    changes = np.count_nonzero(y[1:] != y[:-1])
    in_blocks = changes < max(len(spans), len(y) / 20)
    return bool(len(spans) > 1 and in_blocks and (starts[1:] >= ends[:-1]).all())
