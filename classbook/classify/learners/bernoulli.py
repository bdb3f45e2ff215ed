"""`--model bernoulli`: hw1's naive Bayes, uncalibrated, on any columns.

A feature is a word, a category or a range of a number. Only counts are stored, so an update adds
to them.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.learners import OnlineLearner
from classbook.classify.learners.encoding import ColumnEncoder, Encoding
from classbook.classify.learners.ranges import RangeCounts, padded
from classbook.fast.word_tree import gain_from_counts
from classbook.search.arrays.steps import softmax
from decision_tree import ROUNDING
from naive_bayes import log_joint

MAX_RANGES = 12


class Bernoulli(OnlineLearner):
    """Presence and absence, of the features with the highest gain."""

    ALPHA = 1.0
    MAX_FEATURES = 5000  # Only this many of the most informative are kept.

    def __init__(self, kinds: dict[str, str]) -> None:
        self.columns = [
            ColumnEncoder(name, "ranges" if kind == "number" else kind, tokeniser="tokens")
            for name, kind in kinds.items()
        ]
        self.ranges = RangeCounts(len(self._numbers))
        # For each of the other columns, these are its terms x K counts.
        self.counts = {c.name: np.zeros((0, 0)) for c in self._terms}
        self.class_counts = np.zeros(0)
        self._model: Any = None  # This follows from the counts, once it is needed.

    def count(self, rows: pd.DataFrame, y: NDArray) -> None:
        n_classes = self._count_classes(y)
        numbers = rows[[column.name for column in self._numbers]].to_numpy(float)
        self.ranges.add(numbers.T, y, n_classes)
        for column in self._terms:
            X = column.encode(rows[column.name], learn=True)
            counts = padded(self.counts[column.name], X.shape[1], n_classes)
            classes = y.repeat(np.diff(X.indptr))  # Each entry of X has its class.
            np.add.at(counts, (X.indices, classes), self._amounts(X.data))
            self.counts[column.name] = counts

    def settle(self) -> None:
        n_ranges = int(np.clip(np.sqrt(self.class_counts.mean()), 2, MAX_RANGES))
        self.ranges.pool(n_ranges)
        for column, (edges, _) in zip(self._numbers, self.ranges.each_column(), strict=True):
            column.edges = edges
        for column in self._terms:
            self.counts[column.name] = self.counts[column.name][column.sort()]
        self._model = None

    def probabilities(self, rows: pd.DataFrame) -> NDArray:
        if self._model is None:
            if not len(counts := self._all_counts()):  # Training saw no words at all.
                return np.tile(self.class_counts / self.class_counts.sum(), (len(rows), 1))
            self._model = self._finish(counts)
        return self._score(Encoding(self.columns)(rows), self._model)

    def state(self) -> dict[str, Any]:
        return {
            "columns": Encoding(self.columns).state(),
            "counts": self._all_counts(),
            "class_counts": self.class_counts,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.columns = Encoding.restore(state["columns"]).columns
        self.class_counts = state["class_counts"]
        sizes = [len(c.edges) + 1 if c.form == "ranges" else len(c.keys) for c in self.columns]
        if state["counts"].shape != (sum(sizes), len(self.class_counts)):
            raise ValueError("the counts do not match the vocabulary")
        parts = np.split(state["counts"], np.cumsum(sizes)[:-1])
        stored = {column.name: part for column, part in zip(self.columns, parts, strict=True)}
        self.counts = {column.name: stored[column.name] for column in self._terms}
        filled = [stored[column.name] for column in self._numbers]
        with_blanks = [np.vstack([self.class_counts - each.sum(axis=0), each]) for each in filled]
        self.ranges = RangeCounts.of([column.edges for column in self._numbers], with_blanks)

    @property
    def _numbers(self) -> list[ColumnEncoder]:
        return [column for column in self.columns if column.form == "ranges"]

    @property
    def _terms(self) -> list[ColumnEncoder]:
        return [column for column in self.columns if column.form != "ranges"]

    def _all_counts(self) -> NDArray:
        """Return features x K. A blank is no feature."""
        pairs = zip(self._numbers, self.ranges.each_column(), strict=True)
        counts = self.counts | {column.name: levels[1:] for column, (_, levels) in pairs}
        return np.vstack([counts[column.name] for column in self.columns])

    def _amounts(self, counts: NDArray) -> NDArray:
        return counts > 0

    def _finish(self, counts: NDArray) -> Any:
        totals = self.class_counts.astype(np.int64)
        gain = gain_from_counts(counts.T.astype(np.int64), totals)
        # Words tied for the last place all stay, so the order in which they arrived is no matter.
        kept = np.flatnonzero(gain >= np.sort(gain)[-self.MAX_FEATURES :][0] - ROUNDING)
        # This is the model that `naive_bayes_train` would make of the rows that were counted.
        with_word = counts[kept].T
        total = totals[:, None]
        model = {
            "log_prior": np.log(totals / totals.sum()),
            "log_present": np.log((with_word + self.ALPHA) / (total + 2 * self.ALPHA)),
            "log_absent": np.log((total - with_word + self.ALPHA) / (total + 2 * self.ALPHA)),
        }
        return kept, model

    def _score(self, X: Any, model: Any) -> NDArray:
        kept, estimates = model
        return softmax(log_joint(X[:, kept].T, estimates))
