"""How each candidate did in a search, in the form that users get."""

from collections.abc import Sequence
from typing import TypedDict


class LeaderboardRow(TypedDict):
    """One candidate's record. One that finished no fold has None for its figures.

    A search that aims at another metric adds two keys, such as `auc` and `auc_interval`.
    """

    name: str
    accuracy: float | None  # This is out of fold.
    interval: Sequence[float] | None  # This is the accuracy's 95% interval.
    weight: float  # This is its share of the blend.
    folds: int  # It finished this many.
    note: str  # This says why it left the race, or why it learned from only some rows.
