"""What a fit is for: which cases count as new, what to aim at, and how long it may take."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    import numpy as np

METRICS = ("accuracy", "balanced", "f1", "auc", "log_loss")
BALANCED_METRICS = ("balanced", "f1", "auc")  # In these, a rare class counts as much as any.
MIN_FIT_SECONDS = 0.01  # A fit is given this, if the work before it took all the time.


@dataclass(frozen=True)
class Plan:
    """How a search makes its folds, and what it aims at. Each array has a number for each row."""

    groups: "np.ndarray | None" = None  # Rows of one subject share a fold.
    times: "np.ndarray | None" = None  # A fold trains on earlier rows only.
    metric: str = "accuracy"
    time_limit: float | None = None  # This is in seconds, and includes the final fit.
    seed: int = 0  # This shuffles the folds.
    positive: int | None = None  # This class's F1 counts. By default it is the rarer of two.
    weights: "np.ndarray | None" = None  # A predictor turns them into repeats of the rows.
    copies: "np.ndarray | None" = None  # Rows that are copies share a number. These start at 0.
    origins: "np.ndarray | None" = None  # Where weights made repeats, each names its first row.
    # Naive Bayes finds copies for itself, but only if they are equal and few. This is true if some
    # are hidden from it: near copies, or the many repeats of a heavy row. It then uses the folds.
    has_hidden_copies: bool = False
    # The folds divide by `groups`. A test row must be new by each of these other groupings too.
    further_groups: "tuple[np.ndarray, ...]" = ()

    def copies_of(self, n_rows: int) -> "np.ndarray":
        """Return the rows' copies. If none are known, each row is a case of its own."""
        import numpy as np  # The command line imports this module, and starts without NumPy.

        return np.arange(n_rows) if self.copies is None else self.copies

    def unrepeated(self, n_rows: int) -> "np.ndarray":
        """Return the rows without the repeats that weights made."""
        import numpy as np

        if self.origins is None:
            return np.arange(n_rows)
        return np.unique(self.origins, return_index=True)[1]

    def of_rows(self, rows: "np.ndarray") -> Self:
        """Return the plan for a fit on some of the rows."""
        import numpy as np

        def part(values: "np.ndarray | None") -> "np.ndarray | None":
            return None if values is None else values[rows]

        copies = part(self.copies)
        return replace(
            self,
            groups=part(self.groups),
            times=part(self.times),
            weights=part(self.weights),
            origins=part(self.origins),
            copies=None if copies is None else np.unique(copies, return_inverse=True)[1],
            further_groups=tuple(groups[rows] for groups in self.further_groups),
        )


DEFAULT_PLAN = Plan()
