"""How far apart rows are, by their cells or by a text. A distance is 0 for equal rows."""

from itertools import chain
from typing import Protocol, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from classbook.classify.validation.coded import CodedColumn, most_varied
from classbook.search.text.words import tokens

# Two numbers are wholly different once a tenth of the rows lie between them. So one cell that was
# changed by a great deal costs no more than another category would.
FULL_RANK_GAP = 0.1
CELL_STEPS = 250  # A cell's cost is a whole number up to this, so that 16 bits hold a row's.
MAX_COLUMNS = 24  # Rows that are near copies in all the columns are so in these too.
SORTING_RANGES = 4
SORTING_PLANES = 16
TAIL_SHARE = 0.005  # This share of a column's numbers at each end is pulled in.
# This is the mean squared gap of two z-scores. Two different categories count as that far apart.
MEAN_SQUARE_GAP = np.float32(2)
MIN_SQUARE = 1e-4  # Below this is rounding error, which must not look like a gap between rows.
TEXT_END_LENGTH = 600  # This many characters at each end stand for a long text.


class Distances(Protocol):
    """A way to measure how far apart a table's rows are."""

    def between(self, rows: NDArray, others: NDArray) -> NDArray:
        """Return a rows x others matrix."""

    def order(self, rng: np.random.Generator) -> NDArray:
        """Return all the rows in a random order, in which near ones are likely to be near."""


class CellDistances:
    """The number of cells that differ, in which a number that is nearly equal counts as less."""

    def __init__(self, columns: list[CodedColumn]) -> None:
        self.columns = columns
        self.places = [self._places(column) for column in columns]

    @staticmethod
    def _places(column: CodedColumn) -> NDArray:
        if column.kind == "number":
            return (column.ranks * CELL_STEPS / FULL_RANK_GAP).astype(np.int16)
        return column.codes.astype(np.uint16)

    def between(self, rows: NDArray, others: NDArray) -> NDArray:
        total = np.zeros((len(rows), len(others)), np.int16)
        categories = np.zeros(total.shape, np.uint8)
        full = np.full(len(others), CELL_STEPS, np.int16)
        gaps = np.empty_like(total)
        for column, places in zip(self.columns, self.places, strict=True):
            if column.kind == "number":
                np.subtract(places[rows, None], places[others], out=gaps)
                np.abs(gaps, out=gaps)
                total += np.minimum(gaps, full, out=gaps)
            else:
                categories += (places[rows, None] != places[others]).view(np.uint8)
        return total + categories * np.int16(CELL_STEPS)

    def order(self, rng: np.random.Generator) -> NDArray:
        """Sort by each column's quarter, with the columns in a random order."""
        quarters = [(column.ranks * SORTING_RANGES).astype(np.int8) for column in self.columns]
        return np.lexsort(rng.permutation(quarters))


class StandardDistances:
    """The Euclidean distance in standard deviations. It sees through noise in every column."""

    def __init__(self, numbers: NDArray, categories: NDArray) -> None:
        """Both have a line for each row: of z-scores, and of codes."""
        self.numbers = numbers.astype(np.float32)
        self.categories = categories
        self.squares = np.einsum("nd,nd->n", self.numbers, self.numbers)

    @classmethod
    def of(cls, columns: list[CodedColumn]) -> Self:
        zeros = np.zeros(len(columns[0].codes), np.uint16)  # With these, neither sort is empty.
        numbers = [_z_scores(column) for column in columns if column.kind == "number"]
        codes = [column.codes.astype(np.uint16) for column in columns if column.kind != "number"]
        return cls(np.transpose([zeros, *numbers]), np.transpose([zeros, *codes]))

    def take(self, rows: NDArray) -> Self:
        """Return the same distance among some of the rows."""
        return type(self)(self.numbers[rows], self.categories[rows])

    def between(self, rows: NDArray, others: NDArray) -> NDArray:
        squares = -2 * self.numbers[rows] @ self.numbers[others].T
        squares += self.squares[rows, None]
        squares += self.squares[others]
        mismatches = np.zeros(squares.shape, np.uint8)
        for codes in self.categories.T:
            mismatches += (codes[rows, None] != codes[others]).view(np.uint8)
        squares += mismatches * MEAN_SQUARE_GAP
        return np.sqrt(squares.clip(min=MIN_SQUARE, out=squares), out=squares)

    def order(self, rng: np.random.Generator) -> NDArray:
        """Sort by the side that each row is on of some random planes."""
        planes = rng.normal(size=(self.numbers.shape[1], SORTING_PLANES))
        return np.lexsort((self.numbers @ planes > 0).T)


class TextDistances:
    """One minus the cosine of two texts' sets of words, in which rare words count for more."""

    def __init__(self, texts: list[str]) -> None:
        words = [dict.fromkeys(tokens(_ends(text))) for text in texts]
        codes = pd.factorize(np.array(list(chain(*words)), object))[0]
        rows = np.repeat(np.arange(len(texts)), list(map(len, words)))
        # A word of one text alone, such as a reference number, should not outweigh all the others.
        # So its entry is the square root of its inverse document frequency, and not the frequency
        # itself. Each text's vector has length 1.
        weights = np.log1p(len(texts) / np.bincount(codes))[codes]
        weights /= np.bincount(rows, weights)[rows]
        # Each text has this many different words.
        self.n_words = np.bincount(rows, minlength=len(texts))
        shape = len(texts), codes.max(initial=0) + 1
        self.vectors = sparse.csr_array((np.sqrt(weights, dtype=np.float32), (rows, codes)), shape)

    def between(self, rows: NDArray, others: NDArray) -> NDArray:
        own = self.vectors[rows]
        words = np.unique(own.indices)  # Only these can be shared, and they fit in a dense matrix.
        cosines = self.vectors[others][:, words] @ own[:, words].T.toarray()
        return np.maximum(1 - cosines.T, 0)

    def order(self, rng: np.random.Generator) -> NDArray:
        """Sort by each text's first word in a random order of the words (MinHash)."""
        ranks = self.vectors.copy()
        ranks.data = rng.random(ranks.shape[1])[ranks.indices]
        return np.argsort(ranks.max(axis=1).toarray().ravel(), kind="stable")


def varied_cells(columns: list[CodedColumn]) -> list[CodedColumn]:
    """Return the columns to compare rows by: no text, and no date, which an export stamps."""
    cells = [c for c in columns if c.kind != "text" and not c.is_dated and len(c.values) > 1]
    return most_varied(cells, MAX_COLUMNS)


def distances_by_all(rows: pd.DataFrame, columns: list[CodedColumn]) -> Distances:
    """Return the distances by the texts together or, if there are none, by the cells."""
    if texts := [rows[column.name].tolist() for column in columns if column.kind == "text"]:
        return TextDistances(list(map(" ".join, zip(*texts, strict=True))))
    return StandardDistances.of(varied_cells(columns) or columns[:1])


def _z_scores(column: CodedColumn) -> NDArray:
    """An outlier would squeeze the other rows together, so it is first pulled in. A blank is 0."""
    filled = column.is_filled
    if not filled.any():
        return np.zeros(len(filled))
    numbers = column.values[column.codes]
    numbers = numbers.clip(
        *np.quantile(numbers[filled], [TAIL_SHARE, 1 - TAIL_SHARE], method="nearest")
    )
    numbers = numbers / (np.abs(numbers[filled]).max() or 1)  # Then no square can overflow.
    return np.nan_to_num((numbers - numbers[filled].mean()) / (numbers[filled].std() or 1))


def _ends(text: str) -> str:
    if len(text) <= 2 * TEXT_END_LENGTH:
        return text
    return f"{text[:TEXT_END_LENGTH]} {text[-TEXT_END_LENGTH:]}"
