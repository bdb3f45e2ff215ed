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
    weights: "np.ndarray | None" = None  # `fit_weighted` turns them into repeats, with `origins`
    origins: "np.ndarray | None" = None  # for each row, the one that it repeats

    def of_rows(self, rows: "np.ndarray") -> Self:
        """Return the plan for a fit on some of the rows."""
        by_row = {name: getattr(self, name) for name in ("groups", "times", "weights", "origins")}
        return replace(self, **{name: v[rows] for name, v in by_row.items() if v is not None})


DEFAULT_PLAN = Plan()
