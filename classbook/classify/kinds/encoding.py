"""From typed rows to a matrix: a feature per number, range, category or word."""

from array import array
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from classbook.errors import InputError
from classbook.reading.documents import words
from classbook.reading.options import MAX_CATEGORIES


@dataclass
class Column:
    """One column's features. `form` is "category" or "text", with a feature for each of `terms`;
    or a number as its "value", its "rank" among `edges`, the one of the "ranges" between them
    that it falls in, or the "steps" that it lies above.

    A blank, and a term that training never saw, set no feature.
    """

    name: str
    form: str
    terms: list[str] = field(default_factory=list)
    edges: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._places = {term: j for j, term in enumerate(self.terms)}

    def encode(self, cells: pd.Series, learn: bool = False) -> sparse.csr_array:
        """Return the n x features matrix. With `learn`, new terms become features."""
        if self.form == "text":
            return self._count(map(words, cells), learn)
        if self.form == "category":
            counts = self._count(([cell] if cell else [] for cell in cells.tolist()), learn)
            if learn and len(self.terms) > MAX_CATEGORIES:
                raise InputError(
                    f"Column {self.name!r} has over {MAX_CATEGORIES:,} categories, the limit. "
                    f"Pass --column '{self.name}=ignore', or =text."
                )
            return counts
        x = cells.to_numpy(float)
        if self.form == "value":
            return sparse.csr_array(x[:, None])
        place, known = np.searchsorted(self.edges, x)[:, None], ~np.isnan(x)[:, None]
        if self.form == "rank":
            return sparse.csr_array(known * (place + 1) / (len(self.edges) + 1))
        levels = np.arange(len(self.edges) + 1)
        if self.form == "ranges":
            return sparse.csr_array(known & (place == levels), dtype=np.int32)
        return sparse.csr_array(np.hstack([known & (place > levels[:-1]), ~known]))

    def count_terms(self, documents: Iterable[list[str]]) -> sparse.csr_array:
        """Return the counts of terms that the caller has made, learning the new ones."""
        return self._count(documents, learn=True)

    def describe(self) -> list[str]:
        """Return, for each feature of a tree's encoding, what its presence says about a row."""
        if self.form == "steps":
            return [*(f"{self.name} > {edge:.6g}" for edge in self.edges), f"{self.name} is blank"]
        verb = "has" if self.form == "text" else "is"
        return [f'{self.name} {verb} "{term}"' for term in self.terms]

    def _count(self, documents: Iterable[list[str]], learn: bool) -> sparse.csr_array:
        places, found, ends = self._places, array("q"), [0]
        for terms in documents:
            if learn:
                found.extend([places.setdefault(term, len(places)) for term in terms])
            else:
                found.extend([places[term] for term in terms if term in places])
            ends.append(len(found))
        if learn:
            self.terms = list(places)
        shape = len(ends) - 1, len(places)
        counts = sparse.csr_array((np.ones(len(found), np.int32), np.array(found), ends), shape)
        counts.sum_duplicates()
        return counts


class Encoding:
    """The columns' features side by side, with the words last."""

    def __init__(self, columns: list[Column]) -> None:
        self.columns = columns

    @classmethod
    def learn(
        cls, rows: pd.DataFrame, kinds: dict[str, str], numbers: str = "value", cuts: int = 0
    ) -> tuple["Encoding", sparse.csr_array, int]:
        """Return the encoding, the rows' matrix, and how many of its features are not words."""
        columns = []
        for name in sorted(kinds, key=lambda name: kinds[name] == "text"):
            if kinds[name] != "number":
                columns.append(Column(name, kinds[name]))
            else:
                edges = quantile_edges(*np.unique(rows[name].dropna(), return_counts=True), cuts)
                columns.append(Column(name, numbers, edges=edges))
        X = side_by_side([column.encode(rows[column.name], learn=True) for column in columns])
        if X.shape[1] == 0:
            raise InputError("There is nothing to learn from: the rows hold no values or words.")
        return cls(columns), X, X.shape[1] - sum(len(c.terms) for c in columns if c.form == "text")

    def __call__(self, rows: pd.DataFrame) -> sparse.csr_array:
        return side_by_side([column.encode(rows[column.name]) for column in self.columns])

    def state(self) -> list[dict[str, Any]]:
        return [asdict(column) for column in self.columns]

    @classmethod
    def restore(cls, state: list[dict[str, Any]]) -> "Encoding":
        return cls([Column(**column) for column in state])


def side_by_side(blocks: list[sparse.csr_array]) -> sparse.csr_array:
    return sparse.hstack(blocks, format="csr", dtype=float)


def quantile_edges(values: np.ndarray, counts: np.ndarray, cuts: int) -> list[float]:
    """Return up to `cuts` edges between sorted distinct values, parting their counts evenly."""
    after = np.arange(len(values) - 1)
    if len(after) > cuts:
        targets = counts.sum() * np.arange(1, cuts + 1) / (cuts + 1)
        after = np.unique(np.searchsorted(counts.cumsum(), targets).clip(max=after[-1]))
    return (values[after] / 2 + values[after + 1] / 2).tolist()
