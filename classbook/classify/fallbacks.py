"""Answering for a subject or a time that training never saw.

A model that has learnt its subjects by heart is too sure of a new one. So such a row goes to a
second predictor, which was chosen and calibrated on folds that hold whole subjects out.
"""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.fingerprints import row_keys
from classbook.classify.learners.predictor import Predictor
from classbook.privacy import MIN_HOLDERS
from classbook.privacy.numbers import blurred
from classbook.reading.frames import Columns, columns_of
from classbook.search.plan import DEFAULT_PLAN, Plan


@dataclass
class KnownValues:
    """What training saw of one unit: its subjects' hashes in order, or its first and last time."""

    kinds: dict[str, str]  # Each feature of the unit has its kind.
    is_time: bool
    values: NDArray = field(default_factory=lambda: np.zeros(0, np.uint64))

    def add(self, rows: Columns) -> None:
        if not self.is_time:
            self.values = np.union1d(self.values, row_keys(rows, self.kinds))
        else:
            times = np.r_[self.values, self._times(rows)]
            ends = [np.nanmin(times), np.nanmax(times)]
            # The old ends are blurred already. Repeated, they count as common and do not move.
            earlier = self.values.repeat(MIN_HOLDERS)
            # For privacy, an end that few rows hold is moved. It moves inwards, so that any time
            # after training's last still counts as new.
            self.values = blurred(ends, np.r_[earlier, times], inward=True)

    def knows(self, rows: Columns) -> NDArray:
        """Mark the rows whose value training saw."""
        if self.is_time:
            return (self.values[0] <= self._times(rows)) & (self._times(rows) <= self.values[1])
        keys = row_keys(rows, self.kinds)
        return self.values.take(self.values.searchsorted(keys), mode="clip") == keys

    def _times(self, rows: Columns) -> NDArray:
        [name] = self.kinds
        return np.asarray(rows[name], float)


@dataclass
class Fallback:
    """A predictor for rows with a subject or a time, in one of `units`, that training never saw.

    It also copes with new values in the units of the fallbacks before it. So a row that is new
    to several fallbacks goes to the last of them.
    """

    units: list[KnownValues]
    predictor: Predictor

    def learn(self, rows: pd.DataFrame, labels: NDArray, plan: Plan = DEFAULT_PLAN) -> None:
        """Add a batch of typed rows to a naive Bayes predictor."""
        self.predictor.fit(rows, labels, plan)
        for unit in self.units:
            unit.add(columns_of(rows))

    def state(self) -> dict[str, Any]:
        return self.predictor.facts() | {
            "known": [asdict(unit) for unit in self.units],
            "state": self.predictor.learner.state(),
        }

    @classmethod
    def restore(cls, stored: dict[str, Any], main: Predictor) -> "Fallback":
        predictor = Predictor.new(main.name, stored["kinds"])
        predictor.restore(stored, stored["state"])
        if predictor.learner.encoder:  # One network serves both, wherever the user says it is.
            predictor.learner.encoder = main.learner.encoder
        return cls([KnownValues(**unit) for unit in stored["known"]], predictor)


def choose_predictors(fallbacks: list[Fallback], rows: Columns) -> NDArray:
    """Return 0 for a row that is known in every unit, and otherwise its fallback's place from 1."""
    places = [
        place * ~unit.knows(rows)
        for place, fallback in enumerate(fallbacks, 1)
        for unit in fallback.units
    ]
    return np.max(places, axis=0)
