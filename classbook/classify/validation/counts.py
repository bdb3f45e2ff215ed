"""A table of counts, which is read as the rows that it counts."""

import numpy as np
from numpy.typing import NDArray

from classbook.classify.validation.coded import (
    CodedColumn,
    code_columns,
    factorize_pairs,
    factorize_rows,
)
from classbook.classify.validation.copies import exact_copies
from classbook.reading.batches import WEIGHT, Examples
from classbook.reading.schema import Schema

MAX_COUNTED_ROWS = 500_000
MIN_DISTINCT_SHARE = 0.9  # This share of the repeats must be cases of their own.
# Rows that never repeat were tallied if chance would make this many pairs of equal rows per row.
MIN_EQUAL_PAIRS_BY_CHANCE = 0.05
# A table is also taken for a frequency table if rows with equal features share their label less
# often than chance would give, by this many standard errors.
MIN_Z = 2.3


def as_counted_rows(schema: Schema, examples: Examples) -> Examples:
    """Return a frequency table with each row repeated by its weight, and any other as it is.

    A frequency table has whole weights, and rows that would repeat without being taken for copies.
    """
    weights = examples.weights
    n_rows = len(examples.rows)
    if weights is None or (weights % 1).any() or not n_rows < weights.sum() <= MAX_COUNTED_ROWS:
        return examples
    _, y = examples.class_numbers()
    if not _is_tallied(code_columns(examples.rows, schema), y):
        return examples
    counted = examples.take(np.arange(n_rows).repeat(weights.astype(int)))
    del counted.extra_columns[WEIGHT]
    _, y = counted.class_numbers()
    n_cases = exact_copies(code_columns(counted.rows, schema), y).max() + 1
    return counted if n_cases - n_rows >= MIN_DISTINCT_SHARE * (len(y) - n_rows) else examples


def _is_tallied(columns: list[CodedColumn], y: NDArray) -> bool:
    """Say whether the labelled rows repeat less than chance would have them.

    A survey's weights may be whole too. But its rows are single people, who do repeat by chance.
    """
    inputs = factorize_rows(columns)
    n_equal_inputs = _equal_pairs(np.bincount(inputs))
    n_equal_rows = _equal_pairs(np.bincount(factorize_pairs(inputs, y)))
    same_label = _chance_of_equal(np.bincount(y))
    shortfall = same_label * n_equal_inputs - n_equal_rows
    if shortfall > MIN_Z * np.sqrt(n_equal_inputs * same_label * (1 - same_label)):
        return True
    # That cannot show in a tiny table, nor if each input has just one label.
    same_row = same_label * np.prod([_chance_of_equal(column.counts) for column in columns])
    expected = same_row * _equal_pairs(np.array([len(y)]))
    return not n_equal_rows and expected >= MIN_EQUAL_PAIRS_BY_CHANCE * len(y)


def _equal_pairs(counts: NDArray) -> float:
    return float(counts @ (counts - 1) / 2)


def _chance_of_equal(counts: NDArray) -> float:
    return float(counts @ counts / counts.sum() ** 2)
