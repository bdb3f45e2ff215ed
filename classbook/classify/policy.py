"""How probabilities become actions: by a budget, a threshold, a loss, or as the model does."""

from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.labels import as_type, unused_name
from classbook.classify.losses import read_loss
from classbook.classify.metrics.measures import choose_classes
from classbook.classify.model import Model, positive_number
from classbook.decisions import ROUNDING, decide
from classbook.errors import InputError
from classbook.reading.options import Reading


@dataclass(frozen=True)
class Rule:
    """The flags that say how to decide."""

    top: int | None = None
    threshold: float | None = None
    loss: str | Path | pd.DataFrame | None = None
    reject_cost: float | None = None
    positive: object = None

    def __post_init__(self) -> None:
        if sum(each is not None for each in (self.top, self.threshold, self.loss)) > 1:
            raise InputError("Pass one of --top, --threshold and --loss: each decides its own way.")
        if self.top is not None and not (isinstance(self.top, Integral) and self.top >= 0):
            raise InputError(f"--top must be a whole number of rows, not {self.top}.")
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise InputError(f"--threshold must be from 0 to 1, not {self.threshold}.")
        if self.reject_cost is not None and not 0 <= self.reject_cost < np.inf:
            raise InputError(f"--reject-cost must be a number, 0 or more, not {self.reject_cost}.")
        if self.reject_cost is not None and self.top is not None:
            raise InputError("--top marks a fixed number of rows, so it takes no --reject-cost.")

    @property
    def has_budget(self) -> bool:
        return self.top is not None or self.threshold is not None


class Policy:
    """Actions are numbered: the classes, then a loss matrix's further rows, then reject."""

    def __init__(self, model: Model, rule: Rule, options: Reading) -> None:
        self.rule = rule
        self.K = len(model.classes)
        self.thresholds = model.thresholds
        is_named = rule.has_budget or rule.positive is not None
        self.positive = positive_number(model, rule.positive) if is_named else None
        if rule.has_budget and (self.positive is None or self.K == 1):
            raise InputError(
                f"The model has {self.K} classes: name the one to find with --positive."
            )
        self.actions = model.classes
        self.costs = self._implied_costs()
        if rule.loss is not None:
            self.actions, self.costs = read_loss(rule.loss, model.classes, options)
        if rule.reject_cost is not None:
            self.actions = [*self.actions, unused_name("reject", self.actions)]

    def _implied_costs(self) -> NDArray:
        """Return the K x K costs, by action and true class, that any thresholds imply.

        A threshold t says that a false alarm costs 2t, and a miss 2(1 - t). With a threshold for
        each class, missing a class costs in proportion to 1/t, and 1 in the mean."""
        costs = np.ones((self.K, self.K))
        if (t := self.rule.threshold) is not None:
            costs[self.positive] = 2 * t
            costs[:, self.positive] = 2 * (1 - t)
        elif self.thresholds:
            costs *= (misses := 1 / np.array(self.thresholds)) / misses.mean()
        return costs * (1 - np.eye(self.K))

    def choose(self, p: NDArray, eligible: NDArray) -> NDArray:
        """Return each row's action number. --top never marks a row that is not `eligible`."""
        if self.rule.has_budget:
            own = p[:, self.positive]
            others = p.copy()
            others[:, self.positive] = -1
            actions = others.argmax(axis=1)
            if self.rule.top is None:
                actions[own >= self.rule.threshold] = self.positive
            else:
                ranked = np.flatnonzero(eligible)[np.argsort(-own[eligible], kind="stable")]
                actions[ranked[: self.rule.top]] = self.positive
        elif self.rule.loss is not None or not self.thresholds:
            actions = decide(p, self.costs)
        else:
            actions = choose_classes(p, self.thresholds)
        if self.rule.reject_cost is not None:
            # Rejecting is weighed only against the action already chosen, so that a threshold's
            # choice of class stands. A row that costs exactly as much is not rejected.
            expected = np.einsum("nk,nk->n", p, self.costs[actions])
            actions[expected > self.rule.reject_cost * (1 + ROUNDING)] = len(self.costs)
        return actions

    def name(self, actions: NDArray, label_dtype: Any) -> Any:
        """Return the actions' names, the classes among them in the type of the caller's labels."""
        names = as_type(self.actions[: self.K], label_dtype) + self.actions[self.K :]
        return pd.Series(names).array.take(actions)
