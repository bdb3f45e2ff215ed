"""A table of counts, which is read as the rows that it counts."""

import numpy as np

from classbook.classify.validation.coded import code_columns
from classbook.classify.validation.copies import exact_copies
from classbook.reading.batches import WEIGHT, Examples
from classbook.reading.schema import Schema

MAX_COUNTED_ROWS = 500_000
MIN_DISTINCT_SHARE = 0.9  # This share of the repeats must be cases of their own.


def as_counted_rows(schema: Schema, examples: Examples) -> Examples:
    """Return a frequency table with each row repeated by its weight, and any other as it is.

    A frequency table has whole weights, and rows that would repeat without being taken for copies.
    """
    weights = examples.weights
    n_rows = len(examples.rows)
    if weights is None or (weights % 1).any() or not n_rows < weights.sum() <= MAX_COUNTED_ROWS:
        return examples
    counted = examples.take(np.arange(n_rows).repeat(weights.astype(int)))
    del counted.extra_columns[WEIGHT]
    _, y = counted.class_numbers()
    n_cases = exact_copies(code_columns(counted.rows, schema), y).max() + 1
    return counted if n_cases - n_rows >= MIN_DISTINCT_SHARE * (len(y) - n_rows) else examples
