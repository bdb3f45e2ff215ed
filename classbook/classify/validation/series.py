"""Finding what may order the rows in time: a date, a counter, or their own order in the file."""

import re

import numpy as np
from numpy.typing import NDArray

from classbook.classify.findings import FindingKind
from classbook.classify.validation.coded import CodedColumn, factorize_rows
from classbook.classify.validation.units import MAX_PROPOSED_UNITS, Unit
from classbook.reading.kinds.base import DECIDING_SHARE
from classbook.reading.kinds.times import BIRTH_NAME
from classbook.reading.schema import Schema

TIME_WORD = "t|ts|dt|time|timestamp|epoch|date|day|week|month|quarter|year|period|step"
TIME_NAME = re.compile(rf"(?i)(.*[\W_])?({TIME_WORD})([\W_]?(num|number|no|index|idx|id))?")
MIN_PERIODS = 6  # The folds by time need this many periods.
# With fewer runs of a label, the file is a few parts that are each sorted by label.
MIN_RUNS_PER_CLASS = 5
# Rows are a series if each shares this much information with the next, in nats. It takes one column
# with an autocorrelation of 0.8, as prices and sensors' readings have, or about ten at 0.3.
MIN_INFORMATION = 0.5
MIN_Z = 3  # An autocorrelation counts if it is this many standard errors above 0.


def likely_times(schema: Schema, columns: list[CodedColumn]) -> list[Unit]:
    """Return the dates, and the numbers with the name of a time by which the file is sorted."""
    units = []
    cycles = [column.name for column in _cycles(columns)]
    for column in columns:
        if column.name not in schema.inputs or BIRTH_NAME.search(column.name):
            continue
        if not (column.is_dated or _counts_time(column)) or column.name in cycles:
            continue
        if len(column.values) >= MIN_PERIODS and column.is_filled.mean() > DECIDING_SHARE:
            # A row with no time is taken to be among the earliest, which are never scored.
            places = np.where(column.is_filled, column.codes, 0)
            units.append(Unit(FindingKind.TIME, [column.name], places))
    return units[:MAX_PROPOSED_UNITS]


def _counts_time(column: CodedColumn) -> bool:
    """Say whether a number is named as a time, and nearly always rises or nearly always falls."""
    if column.kind != "number" or not TIME_NAME.fullmatch(column.name):
        return False
    steps = np.diff(column.codes)
    return bool(max(np.mean(steps >= 0), np.mean(steps <= 0)) > DECIDING_SHARE)


def _cycles(columns: list[CodedColumn]) -> list[CodedColumn]:
    """Return the counters that start again when a sorted one moves on, as months do each year."""
    counters = list(filter(_counts_time, columns))
    n_moves = [len(column.values) - 1 for column in counters if _is_sorted(column)]
    cycles = []
    for column in (column for column in counters if not _is_sorted(column)):
        steps = np.diff(column.codes)
        n_restarts = min(np.sum(steps < 0), np.sum(steps > 0))
        # The two need not change on the same row, as ISO weeks start again near New Year.
        if 0 < n_restarts <= 1 + max(n_moves, default=-1):
            cycles.append(column)
            n_moves.append(int(np.count_nonzero(steps)))  # Days may start again with these months.
    return cycles


def order_as_time(columns: list[CodedColumn], y: NDArray, groups: NDArray | None) -> list[Unit]:
    """Return the rows' own order, if they are a series: each row tells much about the next."""
    n_runs = 1 + np.count_nonzero(np.diff(y))
    if n_runs < MIN_RUNS_PER_CLASS * (y.max() + 1):
        return []
    # A row that repeats the one before it, as those of a table of counts do, is no step in time.
    # Nor is a further row of one of the user's groups, which are held out whole anyway.
    is_step = np.diff(factorize_rows(columns), prepend=-1) != 0
    if groups is not None:
        is_step &= np.diff(groups, prepend=-1) != 0
    steps = np.flatnonzero(is_step)
    cycles = _cycles(columns)
    # A series may be sorted by a time counter with few values, such as a year, or by one that
    # restarts, such as a month. If it is sorted by any other column, its order is not a time.
    calendar = [c for c in columns if _counts_time(c) and len(c.values) < MIN_PERIODS] + cycles
    others = [column for column in columns if all(column is not each for each in calendar)]
    is_series = not any(map(_is_sorted, others)) and _numbers_carry_on(others, y, steps)
    if is_series or _drifts_beyond_seasons(cycles, y, steps):
        return [Unit(FindingKind.TIME, [], np.arange(len(y)))]
    return []


def _numbers_carry_on(columns: list[CodedColumn], y: NDArray, steps: NDArray) -> bool:
    """Say whether the numbers of each of these rows tell much about the next one's."""
    numbers = [column for column in columns if column.kind == "number" and len(column.values) > 1]
    correlations = np.array([_autocorrelation(c.ranks[steps], y[steps]) for c in numbers])
    is_beyond_chance = correlations > MIN_Z / np.sqrt(len(steps))
    # Two normal numbers with a correlation of r share -ln(1 - r²) / 2 nats.
    information = -np.log1p(-(correlations[is_beyond_chance] ** 2)).sum() / 2
    return bool(information >= MIN_INFORMATION)


def _drifts_beyond_seasons(cycles: list[CodedColumn], y: NDArray, steps: NDArray) -> bool:
    """Say whether neighbouring rows share their label, even once each month's mean is taken out."""
    is_commonest = (y == np.bincount(y).argmax())[steps].astype(float)
    correlations = [_autocorrelation(is_commonest, cycle.codes[steps]) for cycle in cycles]
    return bool(min(correlations, default=0) > MIN_Z / np.sqrt(len(steps)))


def _is_sorted(column: CodedColumn) -> bool:
    """Categories are coded as they first appear, so equal ones that stand together count too."""
    steps = np.diff(column.codes[column.is_filled])
    is_varied = column.kind != "text" and steps.any()
    return bool(is_varied and (np.all(steps >= 0) or np.all(steps <= 0)))


def _autocorrelation(values: NDArray, codes: NDArray) -> float:
    """Return how far each value goes with the next, once the mean of its code is taken out."""
    means = np.bincount(codes, values) / np.bincount(codes).clip(min=1)
    residuals = values - means[codes]
    return float(residuals[:-1] @ residuals[1:] / (residuals @ residuals or 1))
