"""Each row's main reasons for its prediction: `predict --why`.

A row is turned into a typical one, a column at a time, and each column is credited with what the
predicted class loses at its step. Averaged over several typical rows and orders, that estimates
Shapley values (Strumbelj and Kononenko, 2014), so two causes that would each be enough share the
credit, where leaving out one column at a time would find neither.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.column_weights import column_weights
from classbook.classify.explanations.words import words_of_rows
from classbook.classify.model import Model
from classbook.progress import progress

REASONS = 3
# A walk replaces a row's cells with a typical row's, one column at a time, and costs a prediction
# per column. Half of the walks take random orders, and the rest take those orders in reverse.
WALKS = 6
MAX_COLUMNS = 30  # Of more, only the weightiest are tried.
MIN_CREDIT = 0.005  # Less would be shown as +0.00.

Reason = tuple[float, str]  # A reason has its credit, and its words.


class Reasons:
    """Called with typed rows and a class number for each, gives the columns of their reasons."""

    def __init__(self, model: Model) -> None:
        self.model = model
        rng = np.random.default_rng(0)
        self.names = _worth_trying(model)
        typical = model.typical.draw(model.schema.kinds, WALKS, rng)
        self.ends = typical.assign(**dict.fromkeys(model.typical.words, ""))  # Texts end up empty.
        orders = [rng.permutation(len(self.names)) for _ in range(WALKS // 2)]
        self.orders = orders + [order[::-1] for order in orders]

    def __call__(self, rows: pd.DataFrame, classes: NDArray) -> dict[str, NDArray]:
        credits = self.credits(rows, classes)
        by_column = [
            self._of_words(rows, name, classes, credit)
            if self.model.schema.kinds[name] == "text"
            else self._of_values(rows[name], credit)
            for name, credit in zip(self.names, credits.T, strict=True)
        ]
        table = np.full((len(rows), REASONS), "", dtype=object)
        for i, offers in enumerate(zip(*by_column, strict=True)):
            first, *rest = sorted((r for offer in offers for r in offer), key=lambda r: -r[0])
            texts = [first[1], *(text for credit, text in rest if credit >= MIN_CREDIT)][:REASONS]
            table[i, : len(texts)] = texts
        return {f"reason_{place}": texts for place, texts in enumerate(table.T, 1)}

    def credits(self, rows: pd.DataFrame, classes: NDArray) -> NDArray:
        """Return n x columns: the probability of its class that each cell gives its row."""
        if len(self.names) == 1 and self.model.typical.words:
            return np.ones((len(rows), 1))  # A text on its own has no rival for the credit.
        credits = np.zeros((len(rows), len(self.names)))
        start = self._score(rows, classes)
        for walk, order in enumerate(progress(self.orders, "Finding reasons")):
            current = rows.copy(deep=False)
            p = start.copy()
            for j in order:
                name = self.names[j]
                end = self.ends[name].iloc[walk]
                moved = np.flatnonzero(rows[name] != end)
                current[name] = end
                if len(moved):
                    after = self._score(current.iloc[moved], classes[moved])
                    credits[moved, j] += (p[moved] - after) / WALKS
                    p[moved] = after
        return credits

    def _score(self, rows: pd.DataFrame, classes: NDArray) -> NDArray:
        """Return each row's probability of its class. Equal rows are scored only once."""
        _, firsts, places = np.unique(
            pd.util.hash_pandas_object(rows, index=False), return_index=True, return_inverse=True
        )
        return self.model.score_rows(rows.iloc[firsts])[places, classes]

    def _of_values(self, cells: pd.Series, credits: NDArray) -> Iterator[list[Reason]]:
        name = str(cells.name)
        codes, values = pd.factorize(cells.mask(cells == ""))
        facts = [f"{name} = {self.model.schema.show(name, value)}" for value in values.tolist()]
        facts.append(f"{name} is blank")  # A blank's code is -1.
        for code, credit in zip(codes, credits.tolist(), strict=True):
            yield [(credit, f"{facts[code]} ({credit:+z.2f})")]

    def _of_words(
        self, rows: pd.DataFrame, name: str, classes: NDArray, credits: NDArray
    ) -> Iterator[list[Reason]]:
        """Share each text's credit among the words that pull hardest toward its class."""
        found = words_of_rows(self.model, rows, name, classes)
        for pulls, credit in zip(found, credits.tolist(), strict=True):
            share = credit / (sum(pulls.values()) or 1)
            reasons = [(share * pull, f"{name} has '{word}'") for word, pull in pulls.items()]
            yield reasons or [(credit, f"{name} has no telling word")]


def _worth_trying(model: Model) -> list[str]:
    names = list(model.schema.kinds)
    if len(names) <= MAX_COLUMNS:
        return names
    places = {column: place for place, column in enumerate(column_weights(model))}
    ranked = sorted(names, key=lambda name: places.get(model.schema.sources(name)[0], len(places)))
    return [name for name in names if name in ranked[:MAX_COLUMNS]]
