"""How much a class repeats its *coarse* columns: its categories, and numbers with few values.

A synthetic row takes those from the row that it was made from. So an oversampled class has few
different combinations of them, however much its measurements were mixed.
"""

import numpy as np
from numpy.typing import NDArray

from classbook.classify.validation.coded import CodedColumn, factorize_rows
from classbook.classify.validation.segments import some_rows
from classbook.reading.kinds.base import MANY_NUMBERS

MIN_ROWS = 20  # Fewer rows seldom repeat at all.
MAX_ROWS = 20_000
SHUFFLES = 5


def repetition_ratio(cells: list[CodedColumn], rows: NDArray, real_rows: NDArray) -> float:
    """Return the repetition of some rows, as a multiple of that of as many `real_rows`."""
    count = min(len(rows), len(real_rows), MAX_ROWS)
    real_rows = some_rows(real_rows, MAX_ROWS)
    coarse = [column for column in cells if _is_coarse(column.take(real_rows))]
    if not coarse or count < MIN_ROWS:
        return 1.0
    return _repetition(coarse, some_rows(rows, count)) / _repetition(coarse, real_rows[:count])


def _is_coarse(column: CodedColumn) -> bool:
    return column.kind == "category" or len(column.values) <= MANY_NUMBERS


def _repetition(coarse: list[CodedColumn], rows: NDArray) -> float:
    """Return how many times more different rows there are, once each column has been shuffled."""
    return _distinct_when_shuffled(coarse, rows) / _distinct([c.take(rows) for c in coarse])


def _distinct_when_shuffled(columns: list[CodedColumn], rows: NDArray) -> float:
    """Return how many different rows chance would make of these rows' cells, on average."""
    rng = np.random.default_rng(0)
    shuffles = ([c.take(rng.permutation(rows)) for c in columns] for _ in range(SHUFFLES))
    return float(np.mean([_distinct(shuffled) for shuffled in shuffles]))


def _distinct(columns: list[CodedColumn]) -> int:
    return int(factorize_rows(columns).max()) + 1
