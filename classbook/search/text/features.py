"""From rows with text to TF-IDF features, and the linear model that is stored over them."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from classbook.fast.quantiles import round_edges
from classbook.search.arrays.steps import Step
from classbook.search.text.grams import Bag, Occurrences, Texts, bag, code, extend

# A view is one way of cutting a text into things to count, each known by a hash, its key (see
# grams.py). "levels" are the other columns' categories or quartiles, and "crosses" pair them with
# words. Each view's part of a row's vector is scaled to this Euclidean length, which weighs it.
LENGTHS = {
    "words": 1.0,
    "phrases": 0.68,
    "spellings": 0.68,
    "openings": 0.27,
    "crosses": 1.0,
    "levels": 0.7,
}
LARGE_TEXT_CHARACTERS = 8_000_000  # With more text, words alone do about as well, ten times sooner.
# A view's features times the classes are limited, which bounds the memory and the file.
MAX_WEIGHTS = 8_000_000
# However many classes there are, the limit on its features stays within these.
FEATURE_RANGE = (20_000, 400_000)
MAX_CROSSED_COLUMNS = 6  # Those with the fewest values are crossed. More would dilute each other.
LEVEL_CUTS = 3  # A number's level is its quartile.
INTERCEPT = 0.3  # The constant feature is about a word's size, so that it is learned as fast.


class ViewCounts(NamedTuple):
    """A view of some rows, as 1 + log(count)."""

    known: sparse.csr_array  # This is rows x the view's keys.
    unknown: np.ndarray  # This is each row's sum of squares over all other keys.

    def idf(self) -> np.ndarray:
        """Return each key's rarity in these rows, as a share of an unseen key's."""
        holders = np.bincount(self.known.indices, minlength=self.known.shape[1])
        return (1 - np.log1p(holders) / (1 + np.log1p(self.known.shape[0]))).astype(np.float32)

    def weigh(self, idf: np.ndarray, length: float) -> sparse.csr_array:
        """Return TF-IDF rows of that length.

        Unknown keys take their share of it, so a text that is mostly new scores near zero.
        """
        X = self.known
        values = X.data * idf[X.indices]
        lengths = np.sqrt(self.unknown + with_values(X, values**2).sum(axis=1)).clip(min=1e-9)
        return with_values(X, values * np.repeat(length / lengths, np.diff(X.indptr)))


@dataclass(eq=False)
class View(Step):
    """One way of cutting a column, and the keys that are its features, in increasing order."""

    way: str
    column: str
    keys: np.ndarray
    length: float

    def __post_init__(self) -> None:
        if self.way not in LENGTHS or self.keys.dtype != np.uint64:
            raise ValueError("a view of its text is of no known kind")
        if (self.keys[1:] <= self.keys[:-1]).any():
            raise ValueError("its words are out of order")

    @property
    def is_text_alone(self) -> bool:
        return self.way not in ("crosses", "levels")

    def __call__(self, found: Bag) -> ViewCounts:
        amounts = with_values(found.counts, 1 + np.log(found.counts.data))
        places = np.searchsorted(self.keys, found.keys)
        is_known = np.searchsorted(self.keys, found.keys, side="right") > places
        known = amounts[:, np.flatnonzero(is_known)]
        columns = places[is_known].astype(known.indices.dtype)[known.indices]
        shape = amounts.shape[0], len(self.keys)
        return ViewCounts(
            sparse.csr_array((known.data, columns, known.indptr), shape),
            with_values(amounts, amounts.data**2) @ (~is_known).astype(np.float32),
        )


@dataclass(eq=False)
class Features(Step):
    """Which things are counted. Choosing them takes no labels, so it leaks none into a fold."""

    views: list[View]  # Those of text alone come first.
    edges: dict[str, list[float] | None]  # A numeric column has its levels' edges; a category None.

    @classmethod
    def learn(
        cls, rows: pd.DataFrame, kinds: dict[str, str], classes: int
    ) -> tuple[Self, list[ViewCounts]]:
        """Return the features of these rows, and each view's counts of them."""
        texts = [name for name in kinds if kinds[name] == "text"]
        others = sorted((n for n in kinds if n not in texts), key=lambda n: rows[n].nunique())
        edges = {
            name: round_edges(rows[name].to_numpy(), LEVEL_CUTS)
            if kinds[name] == "number"
            else None
            for name in others
        }
        is_large = sum(rows[name].str.len().sum() for name in texts) > LARGE_TEXT_CHARACTERS
        # "words" has words and neighbouring pairs. "phrases" has those, and pairs that skip a word.
        ways = ["words"] if is_large else ["phrases", "spellings", "openings"]
        wanted = [(way, name) for name in texts for way in ways]
        if others:
            wanted += [*(("crosses", name) for name in texts), ("levels", "")]
        features = cls([], edges)
        most = int(np.clip(MAX_WEIGHTS / classes, *FEATURE_RANGE))
        cutter = _Cutter(rows, edges)
        counts = []
        for way, name in wanted:
            found = cutter.cut(way, name)
            view = View(way, name, _commonest(found, most), LENGTHS[way] / len(texts) ** 0.5)
            features.views.append(view)
            counts.append(view(found))
        return features, counts

    def __call__(self, rows: pd.DataFrame) -> list[ViewCounts]:
        cutter = _Cutter(rows, self.edges)
        return [view(cutter.cut(view.way, view.column)) for view in self.views]

    @property
    def text_width(self) -> int:
        """How many columns of the matrix come before the sentence vectors."""
        return 1 + sum(len(view.keys) for view in self.views if view.is_text_alone)

    def matrix(
        self, counts: list[ViewCounts], idfs: list[np.ndarray], vectors: np.ndarray
    ) -> sparse.csr_array:
        """Return side by side a constant, the text alone, its sentence vectors, and the rest."""
        parts = zip(self.views, counts, idfs, strict=True)
        blocks = [each.weigh(idf, view.length) for view, each, idf in parts]
        blocks.insert(sum(view.is_text_alone for view in self.views), sparse.csr_array(vectors))
        constant = sparse.csr_array(np.full((len(vectors), 1), INTERCEPT, np.float32))
        return sparse.hstack([constant, *blocks], format="csr", dtype=np.float32)


@dataclass(eq=False)
class TextModel(Step):
    """A blend of linear models is one linear model. A kernel on sentence vectors is added to it."""

    features: Features
    idfs: list[np.ndarray]
    # These are features x K whole multiples of `unit`, which keeps the file small.
    weights: np.ndarray
    unit: float
    bias: np.ndarray
    kernel: Step | None
    # In format 2, this weighed the scores of a search on the other columns.
    table_weight: float = 0.0

    def __post_init__(self) -> None:
        if [len(idf) for idf in self.idfs] != [len(view.keys) for view in self.features.views]:
            raise ValueError("its words and their weights differ in number")
        if (
            self.weights.shape[1:] != self.bias.shape
            or not np.isfinite(self.unit + self.bias).all()
        ):
            raise ValueError("its weights do not match its classes")

    def scores(self, rows: pd.DataFrame, vectors: np.ndarray) -> np.ndarray:
        """Return n x K scores, whose softmax is the probabilities."""
        X = self.features.matrix(self.features(rows), self.idfs, vectors)
        scores = self.unit * (X @ self.weights).astype(float) + self.bias
        return scores if self.kernel is None else scores + self.kernel(vectors)


class _Cutter:
    """Cuts some rows in each way, and finds each column's words only once."""

    def __init__(self, rows: pd.DataFrame, edges: dict[str, list[float] | None]) -> None:
        self.rows = rows
        self.texts: dict[str, Texts] = {}
        self.levels = [_levels(rows[name], edges[name]) for name in edges]

    def cut(self, way: str, column: str) -> Bag:
        if way == "levels":
            everyone = np.arange(len(self.rows))
            return bag([Occurrences(everyone, level) for level in self.levels], len(self.rows))
        if column not in self.texts:
            self.texts[column] = Texts(self.rows[column].tolist())
        texts = self.texts[column]
        return (
            texts.crosses(self.levels[:MAX_CROSSED_COLUMNS])
            if way == "crosses"
            else getattr(texts, way)()
        )


def with_values(X: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    """Return X's pattern with other values. SciPy's own `power` and `sign` sort X in place."""
    return sparse.csr_array((values, X.indices, X.indptr), X.shape)


def _levels(cells: pd.Series, edges: list[float] | None) -> np.ndarray:
    """Return a key for each cell's category or range. A blank is a level of its own."""
    if edges is None:
        codes = np.array(list(map(code, cells.tolist())))
    else:
        codes = np.where(cells.isna(), len(edges) + 1, np.searchsorted(edges, cells))
    return extend(np.full(len(cells), code(str(cells.name)), np.uint64), codes.astype(np.uint64))


def _commonest(found: Bag, most: int) -> np.ndarray:
    holders = np.bincount(found.counts.indices, minlength=len(found.keys))
    return np.sort(found.keys[np.argsort(-holders, kind="stable")[:most]])
