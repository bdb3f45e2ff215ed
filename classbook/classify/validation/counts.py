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
# Rows were tallied if chance would make this many pairs of equal rows per row, and if there are at
# most a tenth as many.
MIN_EQUAL_PAIRS_BY_CHANCE = 0.05
MAX_SHARE_OF_CHANCE = 0.1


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
    """Say whether each labelled row stands once, though chance would repeat many of them.

    A survey's weights may be whole too. But its rows are single people, who repeat by chance.
    """
    n_pairs = len(y) * (len(y) - 1) / 2
    margins = [np.bincount(y), *(column.counts for column in columns)]
    chance_of_equal = np.prod([counts @ counts / len(y) ** 2 for counts in margins])
    expected = n_pairs * chance_of_equal
    sizes = np.bincount(factorize_pairs(factorize_rows(columns), y))
    n_equal_pairs = sizes @ (sizes - 1) / 2
    could_repeat = expected >= MIN_EQUAL_PAIRS_BY_CHANCE * len(y)
    return bool(could_repeat and n_equal_pairs <= MAX_SHARE_OF_CHANCE * expected)
