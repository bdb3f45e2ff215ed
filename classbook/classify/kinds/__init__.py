"""The five kinds of model that `classbook fit` trains: each a learner behind an encoding."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol

from classbook.errors import InputError
from classbook.search.plan import DEFAULT_PLAN, Plan

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

_HOMES = {
    "best": ("search", "Search"),
    "boost": ("boost", "Boost"),
    "bayes": ("bayes", "Multinomial"),
    "bernoulli": ("bayes", "Bernoulli"),
    "tree": ("tree", "Tree"),
}
NAMES = tuple(_HOMES)
ONLINE = ("bayes", "bernoulli")  # whose `fit` adds to the model


class Learner(Protocol):
    """Rows are typed as `kinds` says. Classes are numbered from 0, and every one has a row."""

    def fit(self, rows: "pd.DataFrame", y: "np.ndarray", plan: Plan = DEFAULT_PLAN) -> None: ...

    def probabilities(self, rows: "pd.DataFrame") -> "np.ndarray": ...

    def state(self) -> dict[str, Any]:
        """Return what was learned, as named arrays, bytes and JSON values."""

    def restore(self, state: dict[str, Any]) -> None:
        """Take back a state, raising ValueError if it does not hold together."""


def new_learner(name: str, kinds: dict[str, str]) -> Learner:
    if name not in _HOMES:
        raise InputError(f"The model can be {', '.join(NAMES)}, but not {name!r}.")
    module, learner = _HOMES[name]
    return getattr(import_module(f"{__name__}.{module}"), learner)(kinds)
