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
        views = [view for tally in self.tallies for view in tally.weigh(rows)]
        for weight, view in zip(self.stored["ally_weights"], views, strict=True):
            scores += weight * view
        return softmax(scores)


class RetiredText(Retired):
    """A text model, and a whole search on the other columns and some words."""

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self.restore_text(state["text_model"], state["encoder"])
        if state["table"]:
            self.words = Encoding.restore(state["table"]["words"])
            self.beside = RetiredSearch({})
            self.beside.restore(state["table"]["search"])

    def probabilities(self, rows: Rows) -> np.ndarray:
        assert self.text
        rows = pd.DataFrame(rows)
        scores = self.text.scores(rows, self.vectors(rows))
        if table := self.stored["table"]:
            names = table["word_columns"]
            present = pd.DataFrame(self.words(rows).toarray().clip(max=1), rows.index, names)
            p = self.beside.probabilities(pd.concat([rows[table["columns"]], present], axis=1))
            scores += self.text.table_weight * np.log(p + FLOOR)
        return softmax(scores)
