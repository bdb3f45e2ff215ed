"""What `best` and `boost` stored in formats 1 and 2. Such a model is saved as it was."""

from typing import Any, NoReturn

import numpy as np
import pandas as pd

from classbook.classify.learners import Learner, Rows, blended
from classbook.classify.learners.encoding import Encoding
from classbook.classify.learners.tallies import restore_tallies
from classbook.classify.migrations.bayes import Multinomial
from classbook.classify.migrations.steps import StoredSearch, Votes
from classbook.search.arrays.steps import dense, softmax, unpack

FLOOR = 1e-6  # This is added to the probabilities of the columns beside a text.


def retired_learner(name: str, kinds: dict[str, str], state: dict[str, Any]) -> Learner:
    """Return a learner that still has the arithmetic of an older file's model."""
    if name == "bayes":
        return Multinomial(kinds)
    if name == "boost":
        return RetiredBoost(kinds)
    return RetiredText(kinds) if "text_model" in state else RetiredSearch(kinds)


class Retired(blended.Search):
    """A learner that only predicts, and gives back the state that it was given."""

    def fit(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("A model of format 1 or 2 cannot learn again: fit a new one.")

    def state(self) -> dict[str, Any]:
        return self.stored

    def restore(self, state: dict[str, Any]) -> None:
        self.stored = state


class RetiredSearch(Retired):
    """A blend of a table's candidates."""

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self.encoding = Encoding.restore(state["columns"])
        self.search = unpack(state["search"])
        if not isinstance(self.search, StoredSearch):
            raise ValueError("it holds no search")

    def probabilities(self, rows: Rows) -> np.ndarray:
        X = self.encoding(pd.DataFrame(rows))
        return self.search(dense(X) if self.stored["dense"] else X)


class RetiredBoost(Retired):
    """One forest, and naive Bayes on the columns with rare categories or words."""

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self.encoding = Encoding.restore(state["columns"])
        self.votes = Votes(state["forest"])
        tallied = [column for column in self.encoding.columns if column.name in state["tallied"]]
        self.tallies = restore_tallies(tallied, state["tallies"], len(state["forest"]["bias"]))

    def probabilities(self, rows: Rows) -> np.ndarray:
        rows = pd.DataFrame(rows)
        scores = self.votes(self.encoding(rows)[:, self.stored["kept"]].toarray())
        # Each naive Bayes model gives n x K scores, and the file has a weight for each.
        bayes_scores = [each for tally in self.tallies for each in tally.weigh(rows)]
        bayes_weights = self.stored["ally_weights"]
        for weight, each in zip(bayes_weights, bayes_scores, strict=True):
            scores += weight * each
        return softmax(scores)


class RetiredText(Retired):
    """A text model, and a whole search on the other columns and some words."""

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self.restore_text(state["text_model"], state["encoder"])
        if state["table"]:
            self.words = Encoding.restore(state["table"]["words"])
            self.table_search = RetiredSearch({})
            self.table_search.restore(state["table"]["search"])

    def probabilities(self, rows: Rows) -> np.ndarray:
        assert self.text
        rows = pd.DataFrame(rows)
        scores = self.text.scores(rows, self.vectors(rows))
        if table := self.stored["table"]:
            # The search reads the other columns, and a column of 0 or 1 for each chosen word.
            is_present = self.words(rows).toarray().clip(max=1)
            word_columns = pd.DataFrame(is_present, rows.index, table["word_columns"])
            inputs = pd.concat([rows[table["columns"]], word_columns], axis=1)
            p = self.table_search.probabilities(inputs)
            scores += self.text.table_weight * np.log(p + FLOOR)
        return softmax(scores)
