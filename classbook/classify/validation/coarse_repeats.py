"""Repeated rows in a table of so few values that real rows repeat too.

There, no single repeat shows oversampling. But real rows also have *rare* patterns of cells, which
occur far less often than the typical one. A class whose every row was repeated has lost those.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.validation.coded import CodedColumn, factorize_rows
from classbook.classify.validation.copies import exact_copies

# A rare pattern has one row, or at most this fraction of the rows of the median pattern.
RARE_FRACTION = 0.25
MIN_RARE_PATTERNS = 10  # Chance must leave this many, for their lack to show anything.
# A repeated class has at most the first share of the rare patterns that chance would leave. A real
# one has at least the second, though its columns depend on each other.
MAX_SHARE_IF_REPEATED = 0.15
MIN_SHARE_IF_REAL = 0.5
MAX_SHARE_OF_SINGLES = 0.15  # If more of its patterns occur only once, a class was not repeated.


def surplus_repeats(columns: list[CodedColumn], y: NDArray, filled_up: Collection[int]) -> NDArray:
    """Return the positions of the rows that oversampling added to the `filled_up` classes."""
    patterns = factorize_rows(columns)  # Equal rows have one pattern.

    def share_of_chance(rows: NDArray) -> float:
        """Return the rows' rare patterns as a share of those that shuffled columns give, or NaN."""
        counts = _counts(patterns[rows])
        most = max(1, RARE_FRACTION * np.median(counts))
        rng = np.random.default_rng(0)
        shuffled = factorize_rows([column.take(rng.permutation(rows)) for column in columns])
        by_chance = np.sum(_counts(shuffled) <= most)
        return np.sum(counts <= most) / by_chance if by_chance >= MIN_RARE_PATTERNS else np.nan

    surplus = [np.arange(0)]
    for k in filled_up:
        rows = np.flatnonzero(y == k)
        # This clears most real classes with no shuffling, and those that SMOTE has filled up.
        if np.mean(_counts(patterns[rows]) == 1) > MAX_SHARE_OF_SINGLES:
            continue
        lacks_rare = share_of_chance(rows) <= MAX_SHARE_IF_REPEATED
        if not (lacks_rare and share_of_chance(np.flatnonzero(y != k)) >= MIN_SHARE_IF_REAL):
            continue
        own_patterns = pd.factorize(patterns[rows])[0]
        # If `exact_copies` joins all the equal rows, a later step leaves them out exactly. More
        # cases than patterns means that it took some of the repeats for chance.
        if len(np.unique(exact_copies(columns, y)[rows])) > own_patterns.max() + 1:
            surplus.append(rows[_are_surplus(own_patterns)])
    return np.concatenate(surplus)


def _counts(patterns: NDArray) -> NDArray:
    return np.unique(patterns, return_counts=True)[1]


def _are_surplus(patterns: NDArray) -> NDArray:
    """Mark all but the originals of each pattern.

    Most patterns had one original, so the median count says how often each was repeated.
    """
    counts = np.bincount(patterns)
    n_originals = np.round(counts / np.median(counts)).clip(min=1)
    turns = pd.Series(patterns).groupby(patterns).cumcount().to_numpy()
    return turns >= n_originals[patterns]
