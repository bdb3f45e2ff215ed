"""Which test rows a model has learnt from, as far as the hashes that it keeps can tell."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.fingerprints import NO_KEY
from classbook.classify.seen import DATED, UNDATED, SeenRows
from classbook.classify.validation.coded import CodedColumn, code_columns
from classbook.classify.validation.copies import as_matrix
from classbook.reading.schema import Schema
from classbook.search.folds import log_chance

# A sort of key is ignored if over this share of training's own cases have a key in common with
# another, as orders share a product. A match would then prove nothing.
MAX_NATURAL_SHARE = 0.1
# At most this share of the test rows is expected to match by chance. The estimate is capped, as
# copies within the test file inflate it.
MAX_STRAY_SHARE = 0.01
# Scoring seen rows biases the accuracy, and scoring only the n checked rows makes it noisy. At an
# error rate of 1 in 5, the bias is the seen share / 5, and the standard error is 2 / (5 sqrt(n)).
# So the bias is the larger once share x sqrt(n) exceeds this.
MIN_BIAS_TO_NOISE = 2
MAX_UNCHECKED_SHARE = 0.25  # A file with more seen rows than this is never scored whole.
MIN_Z = 3  # The matches must exceed what chance gives by this many standard errors.


@dataclass
class Overlap:
    """The test rows that repeat a training row, wholly or nearly."""

    count: int
    is_estimate: bool  # The model keeps only a sample of its keys.
    is_scored: NDArray  # These rows are new, or could not be checked and would hardly bias a score.


def find_overlap(seen: SeenRows, rows: pd.DataFrame, schema: Schema) -> Overlap:
    """Return how many test rows repeat a training row, and which rows should be scored.

    Each row has several sorts of key, or hash: of the whole row, of half its columns, and of its
    passages. A large model keeps only its lowest keys, so only rows with low ones can be checked.
    The sort with the highest share of matches decides which rows count as checked.
    """
    is_seen = np.zeros(len(rows), bool)
    is_checked = np.ones(len(rows), bool)
    highest_share = 0.0
    keys_by_sort = seen.keys_of(rows, schema)
    for sort, keys in keys_by_sort.items():
        matches = np.isin(keys, seen.keys.get(sort, keys[:0]))
        if not matches.any() or _is_shared_by_nature(seen.counts[sort]):
            continue
        in_sample = _are_in_sample(keys, seen.highest_key(sort), keys_by_sort[UNDATED])
        if sort in (UNDATED, DATED):
            columns = _columns_in_key(rows, schema, sort)
            matches = _beyond_chance(matches, columns, int(seen.counts[sort].sum()))
        elif not _are_clearly_too_many(matches[in_sample & (keys != NO_KEY)], seen.counts[sort]):
            continue
        is_seen |= matches
        if (share := matches[in_sample].mean()) > highest_share:
            highest_share = share
            is_checked = in_sample
    # The checked rows are a random sample, so their share of seen rows stands for the whole file.
    seen_share = is_seen[is_checked].mean()
    count = round(len(rows) * seen_share)
    return Overlap(count, not is_checked.all(), _rows_to_score(is_seen, is_checked))


def _are_in_sample(keys: NDArray, highest_key: int, whole_row_keys: NDArray) -> NDArray:
    """Mark the rows whose keys are low enough to be checked, which are a random sample.

    A short text has no passage, and so no key. It is drawn at the same rate by its whole row's key,
    or the sample would hold too many short texts.
    """
    rate = highest_key / np.iinfo(keys.dtype).max
    is_drawn = whole_row_keys / np.iinfo(whole_row_keys.dtype).max <= rate
    return np.where(keys == NO_KEY, is_drawn, keys <= highest_key)


def _natural_share(counts: NDArray) -> float:
    """Return how often a new row would match anyway, given how many cases held each key.

    That is about as often as training's own cases shared a key (the Good-Turing estimate).
    """
    return (1 + int(counts[counts > 1].sum())) / (1 + int(counts.sum()))


def _is_shared_by_nature(counts: NDArray) -> bool:
    return bool(counts.max() > 1 and _natural_share(counts) > MAX_NATURAL_SHARE)


def _are_clearly_too_many(matches: NDArray, counts: NDArray) -> bool:
    """A key of part of a row is weak evidence, so it must match over twice as often as natural."""
    natural = _natural_share(counts)
    error = np.sqrt(natural / len(matches) + natural / counts.sum())
    return bool(matches.mean() > 2 * natural + MIN_Z * error)


def _columns_in_key(rows: pd.DataFrame, schema: Schema, sort: str) -> list[CodedColumn]:
    """A date's parts follow from it, so they make a match no less likely, and are left out."""
    columns = code_columns(rows, schema)
    has_dates = sort == DATED or not schema.undated
    hashed_dates = [c for c in columns if has_dates and c.is_dated and c.name in schema.inputs]
    undated = [column for column in columns if not column.is_dated]
    return (undated + hashed_dates) or columns


def _rows_to_score(is_seen: NDArray, is_checked: NDArray) -> NDArray:
    """Unchecked rows are scored too, if that adds less bias than leaving them out adds noise."""
    share = is_seen[is_checked].mean()
    is_known_new = is_checked & ~is_seen
    if share * np.sqrt(is_known_new.sum()) < MIN_BIAS_TO_NOISE and share < MAX_UNCHECKED_SHARE:
        return ~is_seen
    return is_known_new


def _beyond_chance(matches: NDArray, columns: list[CodedColumn], n_trained: int) -> NDArray:
    """Return the matches that chance does not explain.

    A match is dropped if the row's values are so common that training would hold them anyway. The
    rest are all dropped, unless they clearly outnumber the matches that chance would give.
    """
    matches = matches & (log_chance(as_matrix(columns)) < -np.log(n_trained))
    n = len(matches)
    n_pairs = max(1, n * (n - 1))
    chance = np.prod([column.counts @ (column.counts - 1) / n_pairs for column in columns])
    expected = min(chance * n * n_trained, MAX_STRAY_SHARE * n)
    are_too_many = matches.sum() > expected + MIN_Z * np.sqrt(expected)
    return matches if are_too_many else np.zeros(n, bool)
