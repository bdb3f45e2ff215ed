"""A learner with its features, its labels and its units of weight."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.learners import FitResult, Learner, OnlineLearner, Rows, new_learner
from classbook.classify.learners.weights import class_units, once_each, repeated_rows, rescaled
from classbook.errors import InputError
from classbook.reading.frames import Columns, columns_of
from classbook.reading.labels import check_class_count
from classbook.search.plan import DEFAULT_PLAN, Plan

if TYPE_CHECKING:
    from classbook.classify.learners.encoder import Encoder

# An update may repeat a row at most this often on average, as the unit of weight is fixed by then.
MAX_REPEATS_IN_AN_UPDATE = 100
MIN_HEAVY_REPEATS = 10  # This many equal rows would be taken for a common case, and not for copies.


@dataclass
class Predictor:
    """Wraps a learner, and gives its probabilities in the order of the sorted labels.

    A learner knows only class numbers and unweighted rows. This class numbers the labels, and turns
    weights into repeats of the rows, as weights.py explains.
    """

    name: str  # The name is spelt as for --model.
    kinds: dict[str, str]
    learner: Learner
    labels: list = field(default_factory=list)  # The learner's class k has the label at place k.
    # A row is repeated weight / unit times, and its class's probability is multiplied by the unit.
    units: list[float] | None = None
    power: float = 1.0  # This tempers a self-trained learner's probabilities.

    @classmethod
    def new(cls, name: str, kinds: dict[str, str], encoder: "Encoder | None" = None) -> "Predictor":
        return cls(name, kinds, new_learner(name, kinds, encoder))

    def fit(self, rows: pd.DataFrame, labels: NDArray, plan: Plan = DEFAULT_PLAN) -> FitResult:
        """Learn from typed rows. Naive Bayes adds them to what it has learnt."""
        n_known = len(self.labels)
        y = self._numbered(labels)
        rows = self._own_features(rows)
        if plan.weights is None:
            self._add_units()
            return self.learner.fit(rows, y, plan)
        self.units = self.units or [1.0] * n_known  # Any earlier rows weighed 1.
        if (is_new := y >= n_known).any():
            self.units += class_units(plan.weights[is_new], y[is_new] - n_known).tolist()
        units = np.array(self.units)
        times = plan.weights / units[y]
        if times.mean() > MAX_REPEATS_IN_AN_UPDATE:
            raise InputError(
                f"These weights are {times.mean():,.0f} times the model's earlier ones."
            )
        origins = repeated_rows(times, y, plan.seed)
        is_heavy = bool(np.bincount(origins).max() >= MIN_HEAVY_REPEATS)
        plan = replace(
            plan,
            weights=None,
            origins=np.arange(len(y)),
            copies=plan.copies_of(len(y)),
            has_hidden_copies=plan.has_hidden_copies or is_heavy,
        )
        repeats = rows.iloc[origins].reset_index(drop=True)
        result = self.learner.fit(repeats, y[origins], plan.of_rows(origins))
        held_out = result.held_out and once_each(result.held_out, origins, times, units)
        return replace(result, held_out=held_out)

    def count(self, rows: pd.DataFrame, labels: NDArray) -> None:
        """Add one batch of a stream to naive Bayes, with no weights. `settle` must follow."""
        assert isinstance(self.learner, OnlineLearner)
        self.learner.count(self._own_features(rows), self._numbered(labels))
        self._add_units()

    def settle(self) -> None:
        assert isinstance(self.learner, OnlineLearner)
        self.learner.settle()

    def probabilities(self, rows: Rows) -> NDArray:
        """Return n x K probabilities."""
        return self.from_learner(self.learner_probabilities(rows))

    def learner_probabilities(self, rows: Rows) -> NDArray:
        """Return the learner's own, before the units and the power."""
        if isinstance(rows, pd.DataFrame):
            return self.learner.probabilities(self._own_features(rows))
        own = {name: rows[name] for name in self.kinds} | self._ids_as_text(rows)
        return self.learner.probabilities(own if self.learner.takes_columns else pd.DataFrame(own))

    def from_learner(self, p: NDArray) -> NDArray:
        """Return the learner's probabilities as the predictor's."""
        order = sorted(range(len(self.labels)), key=self.labels.__getitem__)
        return rescaled(p, self.units, self.power)[:, order]

    def facts(self) -> dict[str, Any]:
        """Return what a model file keeps beside the learner's state."""
        return {
            "labels": self.labels,
            "units": self.units,
            "power": self.power,
            "kinds": self.kinds,
        }

    def restore(self, facts: dict[str, Any], state: dict[str, Any]) -> None:
        self.labels = facts["labels"]
        self.units = facts["units"]
        self.power = facts["power"]
        self.learner.restore(state)

    def _numbered(self, labels: NDArray) -> NDArray:
        """Return the learner's class numbers. New labels get the next ones."""
        if self.labels and isinstance(self.labels[0], str) != isinstance(labels[0], str):
            raise InputError(f"Labels mix text and numbers: {self.labels[0]!r}, {labels[0]!r}.")
        self.labels = self.labels + sorted(set(labels.tolist()) - set(self.labels))
        check_class_count(len(self.labels))
        return pd.Index(self.labels).get_indexer(labels)

    def _add_units(self) -> None:
        """A new class whose rows have no weights gets a unit of 1."""
        self.units = self.units and self.units + [1.0] * (len(self.labels) - len(self.units))

    def _own_features(self, rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows if rows.shape[1] == len(self.kinds) else rows[list(self.kinds)]
        return rows.assign(**names) if (names := self._ids_as_text(columns_of(rows))) else rows

    def _ids_as_text(self, rows: Columns) -> Columns:
        """Return, as text, any whole numbers that this predictor takes for categories."""
        return {
            name: pd.array(["" if x != x else f"{x:z.0f}" for x in rows[name].tolist()], "str")
            for name, kind in self.kinds.items()
            if kind == "category" and rows[name].dtype.kind == "f"
        }
