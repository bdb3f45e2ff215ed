"""One column's counts by class, and the evidence that naive Bayes draws from them.

Counts add up in any order, so a stream equals one batch. They also subtract, which gives the
evidence that a row would have met had it been held out. Evidence is a log likelihood per
class, up to a constant per row. A value that training never saw gives none.

A model file holds the counts, so a change to this arithmetic changes what stored models say.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from classbook.classify.learners.encoding import Column
from classbook.classify.learners.ranges import RangeCounts, padded
from classbook.search.mixing import log_lift

Coded: TypeAlias = np.ndarray | sparse.csr_array  # cells, in the form that their tally counts
Scorer = Callable[[Coded], np.ndarray]  # gives views x n x K evidence

RANGES = 64  # that a column of numbers is pooled into
DECAYS = np.array([0, 0.3, 0.55, 0.75, 0.87, 0.94])  # each about doubles the reach of the last
TIE_DIGITS = 6  # so that the order of a sum cannot choose between equally good decays
WORD_ALPHA, COMPLEMENT_ALPHA = 0.01, 0.3  # smoothing, for documents of length 1
GRAIN = 2.0**-20  # as multiples of this, amounts add and subtract without rounding


class Tally(ABC):
    VIEWS = 1  # sets of evidence that the column gives

    def __init__(self, column: Column) -> None:
        self.column = column
        self.counts: Any = np.zeros((1, 0))  # values x K
        self._scorer: Scorer | None = None

    def add(self, coded: Coded, y: np.ndarray, K: int) -> None:
        """Count these rows. K may have grown since the last call."""
        self._count(coded, y, K)
        self._scorer = None

    def pool(self) -> None:
        """Make the rows that were added ready to be scored."""
        return

    def sort(self) -> None:
        """Put the terms in order. Any cells that were coded before are then out of date."""
        return

    def weigh(self, cells: pd.Series) -> np.ndarray:
        """Return the views x n x K evidence of new cells."""
        coded = self.encode(cells)
        self._scorer = self._scorer or self.scorer(coded[:0], np.arange(0))
        return self._scorer(coded)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_scorer": None}  # a closure can be neither pickled nor copied

    @abstractmethod
    def encode(self, cells: pd.Series, learn: bool = False) -> Coded: ...

    @abstractmethod
    def scorer(self, without: Coded, y: np.ndarray) -> Scorer:
        """Return the function that weighs cells, as if these counted rows had never come."""

    def join(self, earlier: Coded, later: Coded) -> Coded:
        return np.r_[earlier, later]

    @abstractmethod
    def _count(self, coded: Coded, y: np.ndarray, K: int) -> None: ...

    @abstractmethod
    def size(self) -> int:
        """Return the number of rows that the counts should have."""


class Categories(Tally):
    """Row 0 of the counts is the blank, which is a category like any other. Unknown is -1."""

    def encode(self, cells: pd.Series, learn: bool = False) -> np.ndarray:
        return 1 + self.column.places(cells, learn)

    def _count(self, coded: Coded, y: np.ndarray, K: int) -> None:
        self.counts = padded(self.counts, self.size(), K)
        np.add.at(self.counts, (coded, y), 1)

    def sort(self) -> None:
        self.counts = self.counts[np.r_[0, 1 + self.column.sort()]]

    def scorer(self, without: Coded, y: np.ndarray) -> Scorer:
        counts = self.counts.copy()
        np.subtract.at(counts, (without, y), 1)
        table = _evidence_table(counts, _prior(counts))
        return lambda coded: table.take(coded, axis=0)[None]

    def size(self) -> int:
        return 1 + len(self.column.keys)


class Numbers(Tally):
    """Each range of a number borrows counts from its neighbours."""

    def __init__(self, column: Column) -> None:
        super().__init__(column)
        self.ranges = RangeCounts()

    def encode(self, cells: pd.Series, learn: bool = False) -> np.ndarray:
        return cells.to_numpy(float)

    def _count(self, coded: Coded, y: np.ndarray, K: int) -> None:
        self.ranges.add(coded, y, K)

    def pool(self) -> None:
        self.ranges.pool(RANGES)
        self.counts = self.ranges.counts

    def scorer(self, without: Coded, y: np.ndarray) -> Scorer:
        counts = self.counts.copy()
        np.subtract.at(counts, (self.ranges.levels(without), y), 1)
        prior = _prior(counts)
        counts[1:] = _smoothed(counts[1:].clip(min=0), prior)
        table = _evidence_table(counts, prior)
        return lambda coded: table.take(self.ranges.levels(coded), axis=0)[None]

    def size(self) -> int:
        return 2 + len(self.ranges.edges)


class Words(Tally):
    """Multinomial naive Bayes with the repairs of Rennie et al. (2003).

    A word's amount is ln(1 + count), and each document is scaled to length 1. The two views are
    how well a class's own words fit the document, and how badly all the other classes' words do.
    """

    VIEWS = 2

    def __init__(self, column: Column) -> None:
        super().__init__(column)
        self.counts = sparse.csr_array((0, 0))

    def encode(self, cells: pd.Series, learn: bool = False) -> sparse.csr_array:
        return self.column.encode(cells, learn)

    def _count(self, coded: Coded, y: np.ndarray, K: int) -> None:
        self.counts.resize((self.size(), K))
        self.counts = self.counts + _by_class(coded, y, K)

    def sort(self) -> None:
        self.counts = self.counts[self.column.sort()]

    def scorer(self, without: Coded, y: np.ndarray) -> Scorer:
        counts = self.counts - _by_class(without, y, self.counts.shape[1])
        of_word, of_class = counts.sum(axis=1), counts.sum(axis=0)
        known = np.flatnonzero(of_word)
        counts, of_word, V = counts[known], of_word[known], max(1, len(known))
        # Each logarithm is split into a part that is 0 where the count is, and so stays sparse,
        # a part for the class, and a part for the word, which no class gains by.
        #   own:     ln (N_wc + a) / (N_c + a V)
        #   others: -ln (N_w - N_wc + a) / (N - N_c + a V)
        shares = sparse.diags_array(1 / (of_word + COMPLEMENT_ALPHA)) @ counts
        views = [
            ((counts / WORD_ALPHA).log1p(), -np.log(of_class + WORD_ALPHA * V)),
            (-(-shares).log1p(), np.log(of_class.sum() - of_class + COMPLEMENT_ALPHA * V)),
        ]

        def score(coded: Coded) -> np.ndarray:
            X = _amounts(coded[:, known])
            lengths = X.sum(axis=1)[:, None]
            return np.array([(X @ table).toarray() + lengths * offset for table, offset in views])

        return score

    def join(self, earlier: Coded, later: Coded) -> Coded:
        widened = sparse.csr_array(earlier, copy=True)
        widened.resize((earlier.shape[0], later.shape[1]))
        return sparse.vstack([widened, later], format="csr")

    def size(self) -> int:
        return len(self.column.keys)


def new_tally(column: Column) -> Tally:
    if column.form == "text":
        return Words(column)
    return Categories(column) if column.form == "category" else Numbers(column)


def tallies_state(tallies: list[Tally], K: int) -> dict[str, Any]:
    """Return the counts in few arrays: with one to a column, a wide table's model opens slowly."""
    numbers = [tally for tally in tallies if isinstance(tally, Numbers)]
    levels = [tally.counts for tally in tallies if not isinstance(tally, Words)]
    return {
        "counts": np.vstack([np.zeros((0, K)), *levels]),
        "word_counts": [tally.counts for tally in tallies if isinstance(tally, Words)],
        "edges": [tally.ranges.edges.tolist() for tally in numbers],
    }


def restore_tallies(columns: list[Column], state: dict[str, Any], K: int) -> list[Tally]:
    tallies = list(map(new_tally, columns))
    counts = state["counts"]
    words = iter(state["word_counts"])
    edges = iter(state["edges"])
    for tally in tallies:
        if isinstance(tally, Numbers):
            tally.ranges.edges = np.array(next(edges), float)
        if isinstance(tally, Words):
            tally.counts = next(words)
        else:
            tally.counts, counts = np.split(counts, [tally.size()])
        if isinstance(tally, Numbers):
            tally.ranges.counts = tally.counts
        if tally.counts.shape != (tally.size(), K):
            raise ValueError(f"the counts of {tally.column.name!r} do not match its values")
    return tallies


def _prior(counts: np.ndarray) -> np.ndarray:
    of_class = counts.sum(axis=0).clip(min=1)
    return of_class / of_class.sum()


def _evidence_table(counts: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Return each value's evidence, and a last row of 0 for an unknown one."""
    table = log_lift(counts, counts.sum(axis=1, keepdims=True), prior)
    return np.vstack([table, np.zeros(len(prior))])


def _smoothed(counts: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Add to each range its neighbours' counts, times decay^distance.

    The decay is the one that best foretells each row from all the others, less what luck could
    give it. A sharp threshold thus stays sharp, while a noisy trend is averaged over many ranges.
    """
    reach, luck = _reaches(len(counts))
    choices, (place, k) = reach @ counts, counts.nonzero()
    lifts = log_lift(choices[:, place, k] - 1, choices.sum(axis=2)[:, place] - 1, prior[k])
    return choices[np.argmax((lifts @ counts[place, k] - luck).round(TIE_DIGITS))]


@cache
def _reaches(ranges: int) -> tuple[np.ndarray, np.ndarray]:
    """Return decay^distance for each decay and two ranges, and its root degrees of freedom."""
    steps = np.arange(ranges)
    reach = (DECAYS[:, None] ** steps)[:, np.abs(steps[:, None] - steps)]
    return reach, np.sqrt((1 / reach.sum(axis=2)).sum(axis=1))


def _amounts(counts: sparse.csr_array) -> sparse.csr_array:
    amounts = counts.astype(float).log1p()
    lengths = np.sqrt(amounts.power(2).sum(axis=1))
    amounts.data = np.rint(amounts.data / lengths.repeat(np.diff(amounts.indptr)) / GRAIN) * GRAIN
    return amounts


def _by_class(counts: sparse.csr_array, y: np.ndarray, K: int) -> sparse.csr_array:
    """Return the words x K totals of these documents' amounts."""
    membership = sparse.csr_array((np.ones(len(y)), (np.arange(len(y)), y)), (len(y), K))
    return (_amounts(counts).T @ membership).tocsr()
