"""Rows that were made from others of their class, by whatever method, if the file shows which.

Two signs propose a class's originals: programs append the rows that they make, and leave those with
more decimals than were ever measured. The other rows must then lie nearer to the originals than
the originals do to each other, which rows that are drawn alike never would.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.validation.class_sizes import MAX_CLASSES
from classbook.classify.validation.coded import CodedColumn
from classbook.classify.validation.distances import Distances, distances_by_all
from classbook.classify.validation.segments import (
    MAX_DECIMALS,
    has_more_decimals,
    some_rows,
    usual_decimals,
)

MIN_ORIGINALS = 5
MIN_SHARE = 0.15  # A smaller share of a class at the end of a file is a run that chance could give.
MAX_TESTED_ROWS = 300
MIN_PRECISE_CELLS = 2  # One column may be measured more finely in one class.
# A synthetic row must be nearer than an original in this share of the pairs, and by this many
# standard errors (Mann and Whitney's test).
MIN_NEARER_SHARE = 0.65
MIN_Z = 4
# Synthetic rows come from all over their class. Real ones that crowd in one corner of it are a
# subtype.
MIN_COVERAGE = 0.5


def synthetic_rows(
    rows: pd.DataFrame,
    columns: list[CodedColumn],
    y: NDArray,
    filled_up: Collection[int],
    groups: NDArray | None = None,
) -> NDArray:
    """Return the positions of such rows.

    Less evidence is needed in a class whose size looks `filled_up` to that of the largest. Rows
    of one of the user's `groups` are alike by nature, so that is no evidence.
    """
    found = [np.arange(0)]
    if not 0 < y.max() < MAX_CLASSES:
        return found[0]
    is_precise = _unusually_precise(columns, y)
    for k in range(y.max() + 1):
        members = np.flatnonzero(y == k)
        # These members lie in the class's last unbroken run of rows. Within a run, a member's
        # position in the table less its position among the members is constant.
        is_in_last_run = members - np.arange(len(members)) == members[-1] + 1 - len(members)
        for is_synthetic in filter(_leaves_originals, (is_in_last_run, is_precise[members])):
            distances = distances_by_all(rows.iloc[members], [c.take(members) for c in columns])
            subjects = members if groups is None else groups[members]
            if _lie_nearer(
                distances, is_synthetic, subjects, 0 if k in filled_up else MIN_COVERAGE
            ):
                found.append(members[is_synthetic])
                break
        else:
            # Noise may be too large to leave a row near its original, but it shows in the decimals.
            # One decimal more is no such sign, as a second laboratory may measure more finely.
            if k in filled_up and _leaves_originals(is_precise[members]):
                is_synthetic = _unusually_precise(columns, y, spare_decimals=1)[members]
                if _leaves_originals(is_synthetic):
                    found.append(members[is_synthetic])
    return np.concatenate(found)


def _leaves_originals(is_synthetic: NDArray) -> bool:
    return bool(np.sum(~is_synthetic) >= MIN_ORIGINALS and is_synthetic.mean() >= MIN_SHARE)


def _unusually_precise(columns: list[CodedColumn], y: NDArray, spare_decimals: int = 0) -> NDArray:
    """Mark the rows in which most numbers have more decimals than another class's ever do.

    A column of two values is left out, as oversampling copies it and does not interpolate it.
    So is a column that no class has rounded.
    """
    numbers = [c for c in columns if c.kind == "number" and not c.is_dated and len(c.values) > 2]
    samples = [some_rows(np.flatnonzero(y == k), MAX_TESTED_ROWS) for k in range(y.max() + 1)]
    samples = [sample for sample in samples if len(sample) >= MIN_ORIGINALS] or samples
    if not numbers:
        return np.zeros(len(y), bool)
    decimals = usual_decimals(
        np.array([column.values[column.codes[sample]] for column in numbers]).T
        for sample in samples
    )
    counts = np.zeros(len(y), int)
    for column, usual in zip(numbers, decimals, strict=True):
        counts += has_more_decimals(column.values, usual + spare_decimals)[column.codes]
    n_rounded = np.sum(decimals <= MAX_DECIMALS)
    return (counts > n_rounded / 2) & (counts >= MIN_PRECISE_CELLS)


def _lie_nearer(
    distances: Distances, is_synthetic: NDArray, subjects: NDArray, min_coverage: float
) -> bool:
    """Compare how far synthetic rows and originals are from another subject's nearest original."""
    originals = np.flatnonzero(~is_synthetic)

    def to_originals(rows: NDArray) -> NDArray:
        tested = some_rows(rows, MAX_TESTED_ROWS)
        is_own = subjects[tested, None] == subjects[originals]
        return np.where(is_own, np.finfo(float).max, distances.between(tested, originals))

    among = to_originals(originals)
    made = to_originals(np.flatnonzero(is_synthetic))
    gaps = among.min(axis=1)[:, None] - made.min(axis=1)
    nearer_share = np.mean(1 + np.sign(gaps)) / 2
    # This is the standard error of that share, if the rows were all drawn alike.
    error = np.sqrt((1 / len(among) + 1 / len(made)) / 12)
    # This is how many different originals this many even draws would bring.
    n_expected = len(originals) * -np.expm1(-len(made) / len(originals))
    is_all_over = len(np.unique(made.argmin(axis=1))) >= min_coverage * n_expected
    return bool(is_all_over and nearer_share >= max(MIN_NEARER_SHARE, 0.5 + MIN_Z * error))
