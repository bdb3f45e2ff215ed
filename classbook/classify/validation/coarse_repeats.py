"""Repeated rows in a table of so few values that real rows repeat too.

There, no single repeat shows oversampling. But real rows also have rare combinations that stand
only once, and a class whose every row was repeated has lost those.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.validation.coded import CodedColumn, factorize_rows
from classbook.classify.validation.copies import exact_copies

MIN_SINGLES = 10  # Chance must leave this many rows single, for their lack to show anything.
# A repeated class has at most the first share of the singles that chance would leave. A real one
# has at least the second, though its columns depend on each other.
MAX_SHARE_IF_REPEATED = 0.15
MIN_SHARE_IF_REAL = 0.5


def surplus_repeats(columns: list[CodedColumn], y: NDArray, filled_up: Collection[int]) -> NDArray:
    """Return the rows to leave out, of the `filled_up` classes that were enlarged so."""
    kinds = factorize_rows(columns)  # Equal rows are of one kind.

    def share_of_chance(rows: NDArray) -> float:
        """Return the rows' singles as a share of those that shuffled columns give, or else NaN."""
        rng = np.random.default_rng(0)
        shuffled = factorize_rows([column.take(rng.permutation(rows)) for column in columns])
        by_chance = _count_singles(shuffled)
        return _count_singles(kinds[rows]) / by_chance if by_chance >= MIN_SINGLES else np.nan

    surplus = [np.arange(0)]
    for k in filled_up:
        rows = np.flatnonzero(y == k)
        if _count_singles(kinds[rows]) > MAX_SHARE_IF_REPEATED * len(rows):
            continue  # Most classes end here, with no shuffling.
        lacks_singles = share_of_chance(rows) <= MAX_SHARE_IF_REPEATED
        if not (lacks_singles and share_of_chance(np.flatnonzero(y != k)) >= MIN_SHARE_IF_REAL):
            continue
        own_kinds = pd.factorize(kinds[rows])[0]
        # If chance explains none of the repeats, the search for copies finds them exactly.
        if len(np.unique(exact_copies(columns, y)[rows])) > own_kinds.max() + 1:
            surplus.append(rows[_are_surplus(own_kinds)])
    return np.concatenate(surplus)


def _count_singles(kinds: NDArray) -> int:
    return int(np.sum(np.bincount(kinds) == 1))


def _are_surplus(kinds: NDArray) -> NDArray:
    """Mark all but the originals of each kind of row.

    Most kinds had one original, so the median count is the number of times that each was repeated.
    """
    counts = np.bincount(kinds)
    n_originals = np.round(counts / np.median(counts)).clip(min=1)
    turns = pd.Series(kinds).groupby(kinds).cumcount().to_numpy()
    return turns >= n_originals[kinds]
