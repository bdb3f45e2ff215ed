"""The columns beside a text, searched as any table is, with a column more for each common word.

The words are chosen without labels, so the search's held-out probabilities stay honest.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from classbook.classify.kinds.encoding import Column, Encoding
from classbook.classify.kinds.search import Search
from classbook.search.plan import Plan

WORDS, LEAST_SHARE = 30, 0.02  # of a text column, and of the rows that each must be in
MOST_CLASSES = 12  # with more, words make the search slow, and crosses with columns serve
SAMPLE_ROWS = 1000  # enough to find words that common
FLOOR = 1e-6  # under a probability, so that its logarithm is finite


@dataclass
class Table:
    columns: list[str]
    words: Encoding
    learner: Search

    @classmethod
    def learn(cls, rows: pd.DataFrame, kinds: dict[str, str], y: np.ndarray, plan: Plan) -> Self:
        columns = [name for name in kinds if kinds[name] != "text"]
        sample = rows.sample(min(len(rows), SAMPLE_ROWS), random_state=0)
        most = WORDS if y.max() < MOST_CLASSES else 0
        words = Encoding([_common_words(sample[n], most) for n in kinds if n not in columns])
        table = cls(columns, words, Search({}))
        cells = table._cells(rows)
        table.learner = Search({name: kinds.get(name, "number") for name in cells})
        table.learner.fit(cells, y, plan)
        return table

    def scores(self, rows: pd.DataFrame) -> np.ndarray:
        return np.log(self.learner.probabilities(self._cells(rows)) + FLOOR)

    def held_out_scores(self, n: int) -> np.ndarray:
        """Return n x K scores, which are NaN for a row that the search never held out."""
        assert self.learner.held_out
        positions, probabilities = self.learner.held_out
        scores = np.full((n, probabilities.shape[1]), np.nan)
        scores[positions] = np.log(probabilities + FLOOR)
        return scores

    def leaderboard(self, weight: float) -> list[dict]:
        """Return the search's rows, with weights that add up to the table's own."""
        return [
            row | {"name": f"{row['name']}, on columns", "weight": weight * row["weight"]}
            for row in self.learner.search.leaderboard_
        ]

    def state(self) -> dict[str, Any]:
        return {
            "columns": self.columns,
            "words": self.words.state(),
            "search": self.learner.state(),
        }

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        table = cls(state["columns"], Encoding.restore(state["words"]), Search({}))
        table.learner.restore(state["search"])
        return table

    def _cells(self, rows: pd.DataFrame) -> pd.DataFrame:
        names = [name for column in self.words.columns for name in column.describe()]
        present = pd.DataFrame(self.words(rows).toarray().clip(max=1), rows.index, names)
        return pd.concat([rows[self.columns], present], axis=1)


def _common_words(texts: pd.Series, most: int) -> Column:
    column = Column(str(texts.name), "text", tokeniser="tokens")
    shares = (column.encode(texts, learn=True) > 0).mean(axis=0)
    commonest = np.argsort(-shares, kind="stable")[:most]
    terms = [column.terms[j] for j in commonest if shares[j] >= LEAST_SHARE]
    return Column(column.name, "text", terms, tokeniser="tokens")
