"""From typed rows to a matrix: a feature per number, range, category or word."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib import import_module
from itertools import count, groupby, islice
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from classbook.errors import InputError
from classbook.fast.quantiles import round_edges
from classbook.privacy.terms import key_of
from classbook.reading.frames import columns_of
from classbook.reading.options import MAX_CATEGORIES
from classbook.search.text.words import terms, tokens, words

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from classbook.classify.learners import Rows

BLANK = -1  # This and the next stand in place of a category's position.
UNKNOWN = -2
# Up to this many cells, it is quicker to look up each one than to find their distinct values first.
MAX_CELLS_ONE_BY_ONE = 100
MAX_BLOCK_CELLS = 100_000  # This many numbers are turned into steps at once, in a dense array.
# In texts of more characters, pairs of words add little, and swell the vocabulary.
MAX_PAIRED_LENGTH = 500


def _terms_if_short(text: str) -> list[str]:
    return terms(text) if len(text) <= MAX_PAIRED_LENGTH else tokens(text)


# A stored model names its tokeniser. Format 1 names none, and means "words".
TOKENISERS = {"words": words, "tokens": tokens, "terms": _terms_if_short}


@dataclass(eq=False)
class ColumnEncoder:
    """Makes one column's features.

    If `form` is "category" or "text", there is a feature for each term's key, which is its hash.
    A column of numbers has one of four forms. "value" is the number itself, and "rank" is its place
    among `edges`, from 0 to 1. "ranges" has a feature for each range between the edges. "steps" has
    one for each edge, set if the number is above it, and one for a blank.

    A term that training never saw sets no feature. Nor does a blank, except in "steps", and in
    "value", where it stays NaN.
    """

    name: str
    form: str
    keys: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint64))
    edges: list[float] = field(default_factory=list)
    tokeniser: str = "words"

    def __post_init__(self) -> None:
        self.keys = np.asarray(self.keys, np.uint64)
        self._places = {key: j for j, key in enumerate(self.keys.tolist())}

    def encode(self, cells: pd.Series, learn: bool = False) -> "csr_array":
        """Return the n x features matrix. With `learn`, new terms become features."""
        if self.form == "text":
            return self._count(map(TOKENISERS[self.tokeniser], cells.tolist()), learn)
        if self.form == "category":
            places = self.places(cells, learn)  # This comes first, as it may add terms.
            return _one_each(places, len(self.keys))
        x = cells.to_numpy(float)
        if self.form == "value":
            return _one_each(np.where(x == 0, -1, 0), 1, x)
        if self.form == "steps":
            return _sparse().csr_array(self.steps(x))
        place = np.searchsorted(self.edges, x)
        known = ~np.isnan(x)
        levels = len(self.edges) + 1
        if self.form == "rank":
            return _one_each(np.where(known, 0, -1), 1, (place + 1) / levels)
        return _one_each(np.where(known, place, -1), levels)

    def steps(self, x: np.ndarray) -> np.ndarray:
        """Return n x (edges + 1): marks for each edge that a number is above, and for a blank."""
        marks = x[:, None] > [*self.edges, np.inf]
        marks[:, -1] = np.isnan(x)
        return marks

    def places(self, cells: pd.Series, learn: bool = False) -> np.ndarray:
        """Return each category's position in `keys`, or else BLANK or UNKNOWN."""
        codes = slice(None)
        found = cells
        if len(cells) > MAX_CELLS_ONE_BY_ONE:
            codes, found = pd.factorize(cells, use_na_sentinel=False)
        categories = found.tolist()
        if learn:
            self._learn(map(key_of, filter(None, categories)))
            if len(self.keys) > MAX_CATEGORIES:
                raise InputError(
                    f"Column {self.name!r} has over {MAX_CATEGORIES:,} categories, the limit. "
                    f"Pass --column '{self.name}=ignore', or =text."
                )
        places = [self._places.get(key_of(each), UNKNOWN) if each else BLANK for each in categories]
        return np.array(places, int)[codes]

    def terms_in(self, cells: pd.Series) -> set[str]:
        """Return the words or the categories that some cells hold."""
        if self.form == "text":
            return {term for text in cells.tolist() for term in TOKENISERS[self.tokeniser](text)}
        return set(cells.unique()) if self.form == "category" else set()

    def sort(self) -> np.ndarray:
        """Sort the keys, to hide the order in which they were learned. Return their old places."""
        order = self.keys.argsort()
        self.keys = self.keys[order]
        self.__post_init__()
        return order

    def state(self) -> dict[str, Any]:
        state = {"name": self.name, "form": self.form, "tokeniser": self.tokeniser}
        # Each array takes its own part of the model file, so an empty one is stored as a list.
        return state | {"edges": self.edges, "keys": self.keys if len(self.keys) else []}

    def _learn(self, keys: Iterable[int]) -> None:
        """Add the new keys, sorted. The rows' order would show which terms came from one row."""
        new = sorted({key for key in keys if key not in self._places})
        self._places.update(zip(new, count(len(self.keys))))
        self.keys = np.r_[self.keys, np.array(new, np.uint64)]

    def _count(self, documents: Iterable[list[str]], learn: bool) -> "csr_array":
        numbers: dict[str, int] = defaultdict(count().__next__)  # So each term is hashed only once.
        found = array("q")
        ends = [0]
        for document in documents:
            found.extend(map(numbers.__getitem__, document))
            ends.append(len(found))
        keys = list(map(key_of, numbers))
        if learn:
            self._learn(keys)
        places = np.array([self._places.get(key, UNKNOWN) for key in keys], int)[np.array(found)]
        is_known = places != UNKNOWN
        starts = np.r_[0, is_known.cumsum()][ends]
        entries = np.ones(starts[-1], np.int32), places[is_known], starts
        counts = _sparse().csr_array(entries, (len(ends) - 1, len(self.keys)))
        counts.sum_duplicates()
        return counts


class Encoding:
    """The columns' features side by side, with the words last."""

    def __init__(self, columns: list[ColumnEncoder]) -> None:
        self.columns = columns

    @classmethod
    def learn(
        cls, rows: pd.DataFrame, kinds: dict[str, str], cuts: int
    ) -> tuple["Encoding", "csr_array"]:
        """Return a tree's encoding, with up to `cuts` steps for a number, and the rows' matrix."""
        columns = []
        for name in sorted(kinds, key=lambda name: kinds[name] == "text"):
            if kinds[name] != "number":
                columns.append(ColumnEncoder(name, kinds[name], tokeniser="tokens"))
            else:
                columns.append(ColumnEncoder(name, "steps", edges=round_edges(rows[name], cuts)))
        encoding = cls(columns)
        X = encoding(rows, learn=True)
        if X.shape[1] == 0:
            raise InputError("There is nothing to learn from: the rows hold no values or words.")
        return encoding, X

    def __call__(self, rows: pd.DataFrame, learn: bool = False) -> "csr_array":
        """Return the n x features matrix. With `learn`, new terms become features."""
        blocks = []
        block_columns = max(1, MAX_BLOCK_CELLS // max(1, len(rows)))
        for form, run in groupby(self.columns, lambda column: column.form):
            if form != "steps":
                blocks += [column.encode(rows[column.name], learn) for column in run]
                continue
            # A sparse matrix is costly to make, so the short columns of a wide table share one.
            while own := list(islice(run, block_columns)):
                numbers = rows[[column.name for column in own]].to_numpy(float).T
                steps = [column.steps(x) for column, x in zip(own, numbers, strict=True)]
                blocks.append(_sparse().csr_array(np.hstack(steps)))
        return side_by_side(blocks)

    def codes(self, rows: "Rows", learn: bool = False) -> np.ndarray:
        """Return a dense table of numbers, of codes for categories, and of 1 for a word present.

        A category's code is 0 if it is unknown and 1 if it is blank. `learn` adds new ones.
        """
        parts = []
        by_name = columns_of(rows)
        for column in self.columns:
            cells = by_name[column.name]
            if column.form == "text":
                parts.append(column.encode(cells).toarray().T > 0)
            else:
                parts.append(cells if column.form == "value" else 2 + column.places(cells, learn))
        return np.vstack(parts, dtype=float).T

    def sizes(self) -> list[int]:
        """Return for each column of that table how many codes it has, or 0 for a number."""
        sizes = []
        for column in self.columns:
            terms = len(column.keys)
            sizes += {"text": [0] * terms, "value": [0], "category": [2 + terms]}[column.form]
        return sizes

    def state(self) -> list[dict[str, Any]]:
        return [column.state() for column in self.columns]

    @classmethod
    def restore(cls, state: list[dict[str, Any]]) -> "Encoding":
        return cls([ColumnEncoder(**column) for column in state])


def _sparse() -> Any:
    return import_module("scipy.sparse")  # It is slow to import, and a table's codes do without it.


def side_by_side(blocks: list["csr_array"]) -> "csr_array":
    """Return the columns of all the blocks as one sparse matrix."""
    return _sparse().hstack(blocks, format="csr", dtype=float)


def _one_each(places: np.ndarray, width: int, values: np.ndarray | None = None) -> "csr_array":
    """Return rows that each hold 1, or their value, at their place. Below 0 they hold nothing."""
    held = places >= 0
    data = np.ones(held.sum(), np.int32) if values is None else values[held]
    shape = (len(places), width)
    ends = np.r_[0, held.cumsum()]
    indices = _sparse().get_index_dtype(maxval=max(shape))  # scikit-learn wants 32 bits.
    return _sparse().csr_array((data, places[held].astype(indices), ends.astype(indices)), shape)
