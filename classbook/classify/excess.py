"""The one test for drift: do new rows have more of some sort of cell than training had?

The excess must be more than chance, by Fisher's exact test, and enough to matter.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

MIN_CHANGE = 0.3  # A Cohen's h of 0.3 is a change from 0 to 2%, from 10 to 21%, or from 50 to 65%.


class DriftFinding(NamedTuple):
    """A sort of cell that is commoner in a feature's new rows than it was in training."""

    feature: str
    sort: str  # The sort of cell is given in words, as in "is blank".
    found: float  # This many new cells are of the sort.
    cells: float  # There are this many new cells.
    usual: float  # This share of training's cells were of the sort.
    known: float  # Training had this many cells.
    rivals: float = 1  # This many sorts are tested together, such as all of a column's categories.
    examples: Sequence[str] = ()

    @property
    def size(self) -> float:
        return cohens_h(self.found / self.cells, self.usual)

    def is_real(self, alarms: float) -> bool:
        """`alarms` is the false-alarm rate for all the sorts that are tested together."""
        level = alarms / self.rivals  # This is Bonferroni's correction.
        # The p-value is never under usual ** found, which spares most sorts the arithmetic.
        if not self.known or self.usual**self.found > level or self.size < MIN_CHANGE:
            return False
        return fisher_tail(self.found, self.cells, self.usual, self.known) < level

    def __str__(self) -> str:
        examples = ", ".join(list(dict.fromkeys(self.examples))[:3])
        text = (
            f"column {self.feature!r} {self.sort} in {self.found / self.cells:.0%} of its cells, "
            f"against {self.usual:.0%} in training"
        )
        return f"{text}, such as {examples}" if examples else text


def cohens_h(share: Any, usual: Any) -> Any:
    """Return the size of a change from the usual share of cells to a new one."""
    return 2 * (np.arcsin(np.sqrt(share)) - np.arcsin(np.sqrt(usual)))


def fisher_tail(count: float, cells: float, usual: float, known: float) -> float:
    """Return a close upper bound on the one-sided p-value.

    The hypergeometric terms fall ever faster, so they sum to less than a geometric series. SciPy's
    own test will not do: it takes only whole counts, and importing it takes about a second, which a
    service's first odd row would have to wait for.
    """

    def log_choose(n: float, k: float) -> float:
        return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)

    had = usual * known
    ways = log_choose(cells, count) + log_choose(known, had)
    ways -= log_choose(cells + known, count + had)
    ratio = (cells - count) * had / ((count + 1) * (known - had + 1))
    return math.exp(ways) / (1 - ratio) if ratio < 1 else 1.0
