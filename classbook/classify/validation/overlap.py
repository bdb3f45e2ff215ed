"""Which test rows a model has learnt from, as far as the hashes that it keeps can tell."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.seen import DATED, UNDATED, SeenRows
from classbook.classify.validation.coded import CodedColumn, code_columns
from classbook.classify.validation.copies import as_matrix
from classbook.reading.schema import Schema
from classbook.search.folds import log_chance

# If more of training's own cases share a key, as orders share a product, it identifies none.
MAX_NATURAL_SHARE = 0.1
MAX_STRAY_SHARE = 0.01  # A test file's own copies must not make all its matches look like chance.
# At an error rate of 1 in 5, seen rows add a fifth of their share to the accuracy, and the standard
# error of n rows is 2 / (5 sqrt(n)). The two are equal where share x sqrt(n) is this.
MIN_BIAS_TO_NOISE = 2
MAX_UNCHECKED_SHARE = 0.25  # A file with more seen rows than this is never scored whole.
MIN_Z = 3  # The matches must exceed what chance gives by this many standard errors.


@dataclass
class Overlap:
    """The test rows that repeat a training row, wholly or nearly."""

    count: int
    is_estimate: bool  # The model keeps only a sample of its keys.
    is_unseen: NDArray  # These rows are scored.


def find_overlap(seen: SeenRows, rows: pd.DataFrame, schema: Schema) -> Overlap:
    """Look for the rows by each sort of hash: of a whole row, of half its columns, or of a passage.

    A large model keeps only its lowest hashes, so only rows with low ones can be checked. The sort
    that finds the most says which rows those are.
    """
    is_seen = np.zeros(len(rows), bool)
    is_checked = np.ones(len(rows), bool)
    highest_share = 0.0
    for sort, keys in seen.keys_of(rows, schema).items():
        matches = np.isin(keys, seen.keys.get(sort, keys[:0]))
        if not matches.any():
            continue
        counts = seen.counts[sort].astype(int)
        in_sample = keys <= seen.highest_key(sort)
        # New rows match a key about as often as training's cases shared one (Good and Turing).
        natural = (1 + counts[counts > 1].sum()) / (1 + counts.sum())
        if counts.max() > 1 and natural > MAX_NATURAL_SHARE:
            continue
        if sort in (UNDATED, DATED):
            columns = code_columns(rows, schema)
            # A date's parts follow from it, so they make a match no less likely.
            dates = schema.inputs if sort == DATED or not schema.undated else ()
            columns = [c for c in columns if not c.is_dated or c.name in dates] or columns
            matches = _beyond_chance(matches, columns, counts.sum())
        else:
            error = np.sqrt(natural / in_sample.sum() + natural / counts.sum())
            matches &= matches[in_sample].mean() > 2 * natural + MIN_Z * error
        is_seen |= matches
        if (share := matches[in_sample].mean()) > highest_share:
            highest_share = share
            is_checked = in_sample
    share = is_seen[is_checked].mean()
    is_unseen = is_checked & ~is_seen
    # The rows that cannot be checked bias a score, but a few that can would give a noisier one.
    if share * np.sqrt(is_unseen.sum()) < MIN_BIAS_TO_NOISE and share < MAX_UNCHECKED_SHARE:
        is_unseen = ~is_seen
    return Overlap(round(len(rows) * share), not is_checked.all(), is_unseen)


def _beyond_chance(matches: NDArray, columns: list[CodedColumn], n_trained: int) -> NDArray:
    """Leave out the rows that a few discrete columns would repeat, and a stray match or two."""
    matches = matches & (log_chance(as_matrix(columns)) < -np.log(n_trained))
    n = len(matches)
    n_pairs = max(1, n * (n - 1))
    chance = np.prod([column.counts @ (column.counts - 1) / n_pairs for column in columns])
    expected = min(chance * n * n_trained, MAX_STRAY_SHARE * n)
    return matches & (matches.sum() > expected + MIN_Z * np.sqrt(expected))
