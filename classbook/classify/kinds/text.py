"""`best` for data with text: models of its words, mixed with a search on any columns beside it."""

import time
import warnings
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import special

from classbook.classify.kinds.encoder import Encoder
from classbook.classify.kinds.text_table import Table
from classbook.errors import InputError
from classbook.reading.words import units
from classbook.search.arrays.steps import pack, unpack
from classbook.search.plan import DEFAULT_PLAN, Plan
from classbook.search.text.features import TextModel

if TYPE_CHECKING:
    from classbook.search.text.search import TextSearch

TABLE_SHARE = 0.4  # of a time limit goes to the other columns, and the rest to the text
FIRST_SAMPLE = 20_000  # characters, on which a search under a time limit first takes its pace
LEAST_GROWTH, MOST_GROWTH = 1.2, 8  # of a sample: worth a new fit, and near enough to foresee


@dataclass
class Findings:
    """What the search measured, under the names that a search on a table uses."""

    leaderboard_: list[dict]
    expected_accuracy_: float
    expected_interval_: tuple[float, float]


class Text:
    def __init__(self, kinds: dict[str, str], encoder: Encoder | None = None) -> None:
        self.kinds, self.encoder = kinds, encoder
        self.texts = [name for name in kinds if kinds[name] == "text"]
        self.table: Table | None = None
        self.held_out: tuple[np.ndarray, np.ndarray] | None = None

    def fit(self, rows: pd.DataFrame, y: np.ndarray, plan: Plan = DEFAULT_PLAN) -> None:
        from classbook.search.estimates import expected_accuracy

        deadline = time.perf_counter() + (plan.time_limit or np.inf)
        table = None
        if len(self.texts) < len(self.kinds):
            share = replace(plan, time_limit=plan.time_limit and TABLE_SHARE * plan.time_limit)
            table = Table.learn(rows, self.kinds, y, share)
        elif not any(units(text, signs=True) for text in rows[self.texts].to_numpy().flat):
            raise InputError("There is nothing to learn from: the rows hold no values or words.")
        used, search = self._search_in_time(rows, y, plan, table, deadline)
        self.table = table if self.model.table_weight else None

        held_out, leaderboard = search.held_out, search.leaderboard()
        if table:
            leaderboard += table.leaderboard(leaderboard.pop()["weight"])
        leaderboard.sort(key=lambda row: (-row["weight"], -(row["accuracy"] or 0)))
        probabilities = special.softmax(search.logits[held_out], axis=1)
        right = probabilities.argmax(axis=1) == search.y[held_out]
        self.held_out, self.folds = (used[held_out], probabilities), len(search.folds)
        self.search = Findings(leaderboard, *expected_accuracy(right, search.cases[held_out]))

    def probabilities(self, rows: pd.DataFrame) -> np.ndarray:
        scores = self.model.scores(rows, self._vectors(rows))
        if self.table:
            scores += self.model.table_weight * self.table.scores(rows)
        return special.softmax(scores, axis=1)

    def state(self) -> dict[str, Any]:
        return {
            "text_model": pack(self.model),
            "table": self.table and self.table.state(),
            "encoder": self.encoder and asdict(self.encoder),
            "search": asdict(self.search),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.model, found = unpack(state["text_model"]), state["search"]
        if not isinstance(self.model, TextModel):
            raise ValueError("it holds no text model")
        interval = tuple(found["expected_interval_"])
        self.search = Findings(found["leaderboard_"], found["expected_accuracy_"], interval)
        self.table = state["table"] and Table.restore(state["table"])
        self.encoder = state["encoder"] and Encoder(**state["encoder"])

    def _search_in_time(
        self, rows: pd.DataFrame, y: np.ndarray, plan: Plan, table: Table | None, deadline: float
    ) -> tuple[np.ndarray, "TextSearch"]:
        """Search on all the rows or, under a time limit, on growing samples. Return the last."""
        from classbook.search.text.search import TextSearch

        n, order, encoding = len(y), _every_class_first(y), 0.0
        size = n if deadline == np.inf else self._first_sample(rows, y)
        by_table = table.held_out_scores(n) if table else None
        while True:
            start, used = time.perf_counter(), np.sort(order[:size])
            sample, known = rows.iloc[used], None if by_table is None else by_table[used]
            vectors = self._vectors(sample, keep=True)
            encoded = time.perf_counter()
            search = TextSearch(sample, self.kinds, vectors, known, y[used], plan.of_rows(used))
            self.model = search.run(deadline if size >= n else 0)
            if size >= n:
                return used, search
            now = time.perf_counter()
            encoding += encoded - start  # vectors are remembered, so their cost spans the samples
            affordable = int(size * (deadline - now) / (encoding + now - encoded))
            if affordable < min(n, LEAST_GROWTH * size):
                warnings.warn(f"The time limit left time for {size:,} of {n:,} rows.", stacklevel=2)
                return used, search
            size = min(affordable, MOST_GROWTH * size)

    def _first_sample(self, rows: pd.DataFrame, y: np.ndarray) -> int:
        length = sum(rows[name].str.len().mean() for name in self.texts)
        return int(max(2 * (y.max() + 1), FIRST_SAMPLE / (1 + length)))

    def _vectors(self, rows: pd.DataFrame, keep: bool = False) -> np.ndarray:
        """Return the text columns' sentence vectors side by side, with length 1 in all."""
        if self.encoder is None:
            return np.zeros((len(rows), 0), np.float32)
        vectors = [self.encoder.vectors(rows[name].tolist(), keep) for name in self.texts]
        return np.hstack(vectors) / len(vectors) ** 0.5


def _every_class_first(y: np.ndarray) -> np.ndarray:
    """Return a shuffle of the rows that starts with one of each class."""
    order = np.random.default_rng(0).permutation(len(y))
    firsts = np.unique(y[order], return_index=True)[1]
    return np.r_[order[firsts], np.delete(order, firsts)]
