"""`--model bernoulli`: hw1's naive Bayes, uncalibrated, on any columns.

Only counts are stored, so an update equals one fit on everything.

A number is counted under its first few digits. Those counts are pooled into ranges only
when the model is used, because good ranges depend on all the data.
"""

from typing import Any

import numpy as np
import pandas as pd

from classbook.classify.learners import FitResult, Learner
from classbook.classify.learners.encoding import Column, Encoding
from classbook.fast.quantiles import quantile_edges
from classbook.fast.word_tree import gain_from_counts
from classbook.search.arrays.steps import softmax
from classbook.search.plan import DEFAULT_PLAN, Plan
from decision_tree import ROUNDING
from naive_bayes import log_joint

DIGITS, MOST_RANGES = 5, 12
NEAR_TIE = 1e-6  # this close to a half, arithmetic may round otherwise than spelling does
EXACT_POWERS = 22  # a float holds the powers of ten up to this one exactly


class Bernoulli(Learner):
    """Presence and absence, of the features with the highest gain."""

    ALPHA, FEATURES = 1.0, 5000

    def __init__(self, kinds: dict[str, str]) -> None:
        self.columns = [Column(name, kind, tokeniser="tokens") for name, kind in kinds.items()]
        self.counts = [np.zeros((0, 0)) for _ in kinds]  # per column, terms x K
        self.class_counts = np.zeros(0)
        self._pooled: tuple[Encoding, Any] | None = None

    def fit(self, rows: pd.DataFrame, y: np.ndarray, plan: Plan = DEFAULT_PLAN) -> FitResult:
        K = max(len(self.class_counts), y.max() + 1)
        self.class_counts = np.pad(self.class_counts, (0, K - len(self.class_counts)))
        for j, column in enumerate(self.columns):
            if column.form == "number":
                spellings = map(_spell, rows[column.name].tolist())
                X = column.count_terms([term] * (term != "nan") for term in spellings)
            else:
                X = column.encode(rows[column.name], learn=True)
            d, old = X.shape[1], self.counts[j]
            self.counts[j] = np.pad(old, [(0, d - old.shape[0]), (0, K - old.shape[1])])
            classes = y.repeat(np.diff(X.indptr))  # of each entry of X
            np.add.at(self.counts[j], (X.indices, classes), self._amounts(X.data))
        self.class_counts += np.bincount(y, minlength=K)
        self._pooled = None
        return FitResult()

    def probabilities(self, rows: pd.DataFrame) -> np.ndarray:
        if self._pooled is None:
            columns, counts = zip(*map(self._pool, self.columns, self.counts), strict=True)
            encoding, amounts = Encoding(list(columns)), np.vstack(counts)
            self._pooled = encoding, self._finish(amounts) if len(amounts) else None
        encoding, model = self._pooled
        if model is None:  # training saw no words at all
            return np.tile(self.class_counts / self.class_counts.sum(), (len(rows), 1))
        numbers = [column.name for column in self.columns if column.form == "number"]
        rounded = rows.assign(**{name: _round(rows[name].to_numpy(float)) for name in numbers})
        return self._score(encoding(rounded), model)

    def state(self) -> dict[str, Any]:
        return {
            "columns": Encoding(self.columns).state(),
            "counts": np.vstack(self.counts),
            "class_counts": self.class_counts,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.columns = Encoding.restore(state["columns"]).columns
        self.class_counts = state["class_counts"]
        ends = np.cumsum([len(column.terms) for column in self.columns])
        if state["counts"].shape != (ends[-1], len(self.class_counts)):
            raise ValueError("the counts do not match the vocabulary")
        self.counts = np.split(state["counts"], ends[:-1])

    def _pool(self, column: Column, counts: np.ndarray) -> tuple[Column, np.ndarray]:
        if column.form != "number":
            return column, counts
        values = np.array(column.terms, dtype=float)
        order = np.argsort(values)
        ranges = int(np.clip(np.sqrt(self.class_counts.mean()), 2, MOST_RANGES))
        edges = quantile_edges(values[order], counts.sum(axis=1)[order], ranges - 1)
        pooled = np.zeros((len(edges) + 1, counts.shape[1]))
        np.add.at(pooled, np.searchsorted(edges, values), counts)
        return Column(column.name, "ranges", edges=edges), pooled

    def _amounts(self, counts: np.ndarray) -> np.ndarray:
        return counts > 0

    def _finish(self, counts: np.ndarray) -> Any:
        totals = self.class_counts.astype(np.int64)
        gain = gain_from_counts(counts.T.astype(np.int64), totals)
        # Words tied for the last place all stay, so the order in which they arrived is no matter.
        kept = np.flatnonzero(gain >= np.sort(gain)[-self.FEATURES :][0] - ROUNDING)
        # This is the model that `naive_bayes_train` would make of the rows that were counted.
        with_word = counts[kept].T
        total = totals[:, None]
        model = {
            "log_prior": np.log(totals / totals.sum()),
            "log_present": np.log((with_word + self.ALPHA) / (total + 2 * self.ALPHA)),
            "log_absent": np.log((total - with_word + self.ALPHA) / (total + 2 * self.ALPHA)),
        }
        return kept, model

    def _score(self, X: Any, model: Any) -> np.ndarray:
        kept, estimates = model
        return softmax(log_joint(X[:, kept].T, estimates))


def _spell(value: float) -> str:
    return f"{value + 0:.{DIGITS}g}"  # + 0 turns -0.0 into 0.0


def _round(values: np.ndarray) -> np.ndarray:
    """Return the numbers that `_spell` would write, spelling only those that need it."""
    with np.errstate(all="ignore"):
        shift = DIGITS - 1 - np.floor(np.log10(np.abs(values)))
        up, down = 10 ** shift.clip(min=0), 10 ** (-shift).clip(min=0)
        digits = values * up / down
        rounded = np.where(values == 0, 0.0, np.rint(digits) * down / up)
        doubtful = (np.abs(digits % 1 - 0.5) < NEAR_TIE) | (np.abs(shift) > EXACT_POWERS)
    doubtful &= values != 0
    rounded[doubtful] = [float(_spell(value)) for value in values[doubtful].tolist()]
    return rounded
