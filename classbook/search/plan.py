"""What a fit is for: which cases count as new, what to aim at, and how long it may take."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    import numpy as np

METRICS = ("accuracy", "balanced", "f1", "auc", "log_loss")


@dataclass(frozen=True)
class Plan:
    groups: "np.ndarray | None" = None  # a number per row; rows of one subject share a fold
    times: "np.ndarray | None" = None  # a number per row; a fold trains on earlier rows only
    metric: str = "accuracy"
    time_limit: float | None = None  # seconds, the final fit included

    def of_rows(self, rows: "np.ndarray") -> Self:
        """Return the plan for a fit on some of the rows."""
        return replace(
            self,
            groups=None if self.groups is None else self.groups[rows],
            times=None if self.times is None else self.times[rows],
        )


DEFAULT_PLAN = Plan()
