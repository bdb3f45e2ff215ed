"""What a fit is for: which cases count as new, what to aim at, and how long it may take."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    import numpy as np

METRICS = ("accuracy", "balanced", "f1", "auc", "log_loss")
CLASS_BLIND = ("balanced", "f1", "auc")  # metrics in which a rare class counts as much as any
LEAST_SECONDS = 0.01  # what a fit is given, if the work before it took all the time


@dataclass(frozen=True)
class Plan:
    groups: "np.ndarray | None" = None  # a number per row; rows of one subject share a fold
    times: "np.ndarray | None" = None  # a number per row; a fold trains on earlier rows only
    metric: str = "accuracy"
    time_limit: float | None = None  # seconds, the final fit included
    seed: int = 0  # of the folds
    positive: int | None = None  # the class whose F1 counts, if not the rarer of two
    weights: "np.ndarray | None" = None  # A predictor turns them into repeats of the rows.
    copies: "np.ndarray | None" = None  # a number per row from 0; copies of a row have one
    origins: "np.ndarray | None" = None  # the row that each repeats, where weights made repeats
    has_hidden_copies: bool = False  # whether counting equal rows would miss some of those
    further_groups: "tuple[np.ndarray, ...]" = ()  # A test row must be new in each of these too.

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
