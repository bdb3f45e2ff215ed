"""Telling whether a class was made larger with copies of its own rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.validation.coded import (
    CodedColumn,
    factorize_pairs,
    factorize_rows,
    first_rows,
)
from classbook.classify.validation.copies import in_narrow_classes

# Oversampling repeats at least this share of a class's cases. Natural repeats come from only a few.
MIN_REPEATED_SHARE = 0.25
# An untouched class's rate of repeats is under this multiple of an oversampled one's.
MAX_SHARE_ELSEWHERE = 0.1
MIN_REPEATED_CASES = 3
MIN_EXTRA_ROWS = 10
# The class must have grown this many times as much as the one with the most cases.
MIN_GROWTH = 1.3
MIN_Z = 3  # Its mean rows per case must exceed that class's by this many standard errors.
MAX_VALUES_PER_CASE = 0.75  # A column with more values than this tells the cases apart alone.
# Texts that repeat are stock phrases, unless there are this many and they have this many words.
MIN_REPEATED_TEXTS = 10
MIN_WORDS = 5


def oversampled_classes(
    rows: pd.DataFrame, columns: list[CodedColumn], y: NDArray, copies: NDArray
) -> list[int]:
    """Return the classes in which the copies are concentrated. `copies` numbers each row's case."""
    cases = factorize_pairs(copies, y)
    firsts = first_rows(cases)
    sizes = np.bincount(cases)[cases[firsts]]
    n_cases = np.bincount(y[firsts])
    usual = sizes[y[firsts] == n_cases.argmax()]
    found = []
    for k in np.unique(y[firsts[sizes > 1]]).tolist():
        is_own = y[firsts] == k
        if _is_inflated(sizes[is_own], usual):
            repeated = firsts[is_own & (sizes > 1)]
            by_chance = _repeats_by_chance(columns, np.flatnonzero(y == k), n_cases[k])
            if not by_chance and not _repeats_by_nature(rows, columns, y, repeated):
                found.append(k)
    return _lacking_singles(columns, y, cases, found) if found else []


def copies_differ_by_class(cases: NDArray, y: NDArray) -> bool:
    """Say whether rows often share their case in one class, and hardly ever in another."""
    is_shared = np.bincount(cases)[cases] > 1
    sizes = np.bincount(y)
    shares = (np.bincount(y, is_shared) / sizes.clip(min=1))[sizes >= MIN_EXTRA_ROWS]
    highest = shares.max(initial=0)
    return bool(highest >= MIN_REPEATED_SHARE and shares.min() < MAX_SHARE_ELSEWHERE * highest)


def _lacking_singles(
    columns: list[CodedColumn], y: NDArray, cases: NDArray, suspects: list[int]
) -> list[int]:
    """Return the `suspects` in which far fewer cases have a single row than in the other classes.

    Natural repeats pile up on a few common rows, and leave the others single. Oversampling draws
    from all the rows alike. Equal rows count as repeats here, even if chance explains them.
    """
    patterns = factorize_pairs(factorize_rows(columns), y)
    is_single = (np.bincount(cases)[cases] == 1) & (np.bincount(patterns)[patterns] == 1)
    n_single = np.bincount(y, is_single)
    n_distinct = np.minimum(np.bincount(y[first_rows(cases)]), np.bincount(y[first_rows(patterns)]))
    usual_share = np.delete(n_single, suspects).sum() / np.delete(n_distinct, suspects).sum()
    most = (1 - MIN_REPEATED_SHARE) * usual_share
    return [k for k in suspects if n_single[k] / n_distinct[k] <= most]


def _is_inflated(sizes: NDArray, usual: NDArray) -> bool:
    """Say whether a class's cases are clearly larger than those of the class with most cases."""
    n_repeated = np.sum(sizes > 1)
    is_widespread = n_repeated >= max(MIN_REPEATED_CASES, MIN_REPEATED_SHARE * len(sizes))
    error = usual.std() * np.sqrt(1 / len(sizes) + 1 / len(usual))
    least = max(MIN_GROWTH * usual.mean(), usual.mean() + MIN_Z * error)
    return bool(is_widespread and sizes.mean() > least and np.sum(sizes - 1) >= MIN_EXTRA_ROWS)


def _repeats_by_chance(columns: list[CodedColumn], members: NDArray, n_cases: int) -> bool:
    """Say whether a class's rows would repeat about as often if each column were shuffled a little.

    That happens if the columns are a few rounded measurements. But if one column tells the cases
    apart alone, shuffling cannot show anything.
    """
    if any(len(column.take(members).values) > MAX_VALUES_PER_CASE * n_cases for column in columns):
        return False
    rng = np.random.default_rng(0)
    shuffled = [_shuffled_a_little(column.take(members), rng) for column in columns]
    return bool(factorize_rows(shuffled).max() + 1 < MIN_GROWTH * n_cases)


def _shuffled_a_little(column: CodedColumn, rng: np.random.Generator) -> CodedColumn:
    """Shuffle a category freely, and numbers only between neighbouring values.

    Numbers then still depend on each other, which crowds a real class into few different rows.
    """
    bins = column.codes // 2 if column.kind == "number" else np.zeros_like(column.codes)
    codes = np.empty_like(column.codes)
    codes[np.argsort(bins)] = column.codes[np.argsort(bins + rng.random(len(bins)))]
    return replace(column, codes=codes)


def _repeats_by_nature(
    rows: pd.DataFrame, columns: list[CodedColumn], y: NDArray, repeated: NDArray
) -> bool:
    """Say whether stock phrases, or the few values that this class has, explain its repeats."""
    columns = [column for column in columns if not column.is_dated] or columns
    texts = [column.name for column in columns if column.kind == "text"]
    others = [column for column in columns if column.kind != "text"]
    if texts and len(repeated) >= MIN_REPEATED_TEXTS:
        words = sum(rows[name].iloc[repeated].str.count(r"\S+") for name in texts)
        if np.median(words) >= MIN_WORDS:
            return False
    any_member = repeated[0]  # All the rows of a class get the same answer.
    return not others or bool(in_narrow_classes(others, y)[any_member])
