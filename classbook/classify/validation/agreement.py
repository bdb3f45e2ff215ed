"""How often rows that are alike in one column share their label."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

MAX_ROWS = 20_000  # More would not change a verdict.


@dataclass(frozen=True)
class Agreement:
    """Cohen's kappa of some pairs of rows: 0 if labels agree by chance, and 1 if always."""

    kappa: float
    pairs: int

    @property
    def z(self) -> float:
        """The kappa in standard errors, each of which is at most 1 / sqrt(pairs)."""
        return self.kappa * np.sqrt(self.pairs)


class Labels:
    """The classes of a table's rows, ready to be compared with any of its columns."""

    def __init__(self, y: NDArray, rows: NDArray) -> None:
        """Only these rows are compared."""
        self.y = y
        self.chance = float(np.sum((np.bincount(y) / len(y)) ** 2))
        # In a file that is sorted by label, neighbours would agree whatever the column says.
        self.rows = np.random.default_rng(0).permutation(rows)[:MAX_ROWS]

    def adjacent_when_sorted(self, codes: NDArray) -> tuple[NDArray, NDArray]:
        """Return pairs of rows that stand side by side once they are sorted by these codes."""
        keys = codes[self.rows].astype(np.min_scalar_type(codes.max()))  # Small ones sort sooner.
        order = self.rows[keys.argsort(kind="stable")]
        return order[:-1], order[1:]

    def agreement(self, first: NDArray, second: NDArray) -> Agreement:
        """Return how far each row of `first` agrees with the same place's of `second`."""
        if not len(first) or self.chance == 1:
            return Agreement(0.0, 0)
        share = np.count_nonzero(self.y[first] == self.y[second]) / len(first)
        return Agreement((share - self.chance) / (1 - self.chance), len(first))
