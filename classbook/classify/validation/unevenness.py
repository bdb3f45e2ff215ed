"""Whether a class's counts jump from one value to the next more than independent rows allow.

In a table of few values, such as an age and two flags, real rows repeat, and so no repeat shows
anything. But about as many real rows are aged 41 as are aged 40. Made rows come in batches, one
for each original, so that one age has dozens and the next has none.
"""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from classbook.classify.validation.coded import CodedColumn, factorize_pairs, factorize_rows
from classbook.classify.validation.distances import varied_cells

MIN_VALUES = 8  # A column with fewer may be a code, whose neighbouring values have no likeness.
MIN_SHARED_VALUES = 0.75  # Another class must have this share of a class's values too.
MIN_PAIRS = 20  # The mean jump of fewer pairs varies too much by chance.
# This share of the largest jumps is passed over, as one value may be special to a class.
TRIMMED_SHARE = 0.1
# A class's *dispersion* is its mean jump, which is at most 1 for independent rows. Round values
# that people favour raise it, but in every class. An uneven class has this many times another's.
MIN_RATIO = 2


def uneven_classes(columns: list[CodedColumn], y: NDArray, suspects: Collection[int]) -> list[int]:
    """Return those of the `suspects` that are far more uneven than the other rows."""
    cells = varied_cells(columns)
    if not cells or len(np.unique(y)) < 2:
        return []
    patterns = factorize_rows(cells)
    found = []
    for k in suspects:
        rows = np.flatnonzero(y == k)
        if MIN_RATIO * len(np.unique(patterns[rows])) > len(rows):
            continue  # Rows that seldom repeat cannot be uneven, and this is quick to tell.
        # Favoured values stand out more among more rows, so the largest other class is compared.
        real_rows = np.flatnonzero(y == np.bincount(y[y != k]).argmax())
        ordered = [column for column in cells if _is_a_shared_scale(column, rows, real_rows)]
        usual = max(1, _dispersion(cells, ordered, real_rows))
        if _dispersion(cells, ordered, rows) > MIN_RATIO * usual:
            found.append(k)
    return found


def _is_a_shared_scale(column: CodedColumn, rows: NDArray, real_rows: NDArray) -> bool:
    """Say whether the class has many numbers in this column, most of which real rows have too.

    A class that has its own list of prices does not.
    """
    own_values = np.unique(column.codes[rows])
    is_shared = np.isin(own_values, column.codes[real_rows])
    has_many = column.kind == "number" and len(own_values) >= MIN_VALUES
    return bool(has_many and is_shared.mean() >= MIN_SHARED_VALUES)


def _dispersion(cells: list[CodedColumn], ordered: list[CodedColumn], rows: NDArray) -> float:
    """Return the least mean jump along any `ordered` column, or 1 if there is none to measure."""
    jumps = [_jumps(column, [c for c in cells if c is not column], rows) for column in ordered]
    kept = [np.sort(each)[: round((1 - TRIMMED_SHARE) * len(each))] for each in jumps]
    return min((each.mean() for each in kept if len(each) >= MIN_PAIRS), default=1.0)


def _jumps(column: CodedColumn, others: list[CodedColumn], rows: NDArray) -> NDArray:
    """Return (a - b)² / (a + b) for the counts a and b of each pair of neighbouring sorts of row.

    Two such sorts have neighbouring values in this column, and are equal in the `others`. If each
    row falls on either side by chance, the result is Pearson's chi-squared, whose mean is 1.
    """
    # The codes are in the order of the values. Code 0 is paired with 1, code 2 with 3, and so on.
    halves, sides = np.divmod(column.codes[rows], 2)
    pairs = factorize_pairs(halves, factorize_rows(others)[rows] if others else halves)
    differences = np.bincount(pairs, 2 * sides - 1)
    return differences**2 / np.bincount(pairs)
