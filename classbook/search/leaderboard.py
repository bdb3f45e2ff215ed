"""How each candidate did in a search, in the form that users get."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict


class LeaderboardRow(TypedDict):
    """One candidate's out-of-fold record. One that finished no fold has None for its figures.

    A search that aims at another metric adds two keys, such as `auc` and `auc_interval`.
    """

    name: str
    accuracy: float | None
    interval: Sequence[float] | None  # The accuracy's 95% interval has these two ends.
    weight: float  # The candidate has this share of the blend.
    folds: int  # The candidate finished this number of folds.
    note: str  # The note says why it left the race, or why it learned from only some rows.
    balanced_accuracy: NotRequired[float | None]
    f1: NotRequired[float | None]
    auc: NotRequired[float | None]
    log_loss: NotRequired[float | None]
