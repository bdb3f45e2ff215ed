"""Columns' counts by class, and the evidence that naive Bayes draws from them.

Counts add up in any order, so a stream equals one batch. They also subtract, which gives the
evidence that a row would have met had it been held out. Evidence is a log likelihood per
class, up to a constant per row. A value that training never saw gives none. A column gives one
view, which is an n x K array of evidence, except that a text gives two.

A model file holds the counts, so a change to this arithmetic changes what stored models say.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from classbook.classify.learners.encoding import ColumnEncoder
from classbook.classify.learners.ranges import RangeCounts, padded
from classbook.search.mixing import log_lift

Coded: TypeAlias = np.ndarray | sparse.csr_array  # These are cells, as their tally counts them.
Scorer = Callable[[Coded], np.ndarray]  # It gives views x n x K evidence.

RANGES = 64  # A column of numbers is pooled into about this many ranges.
MAX_BLOCK_COLUMNS = 64  # This many columns of numbers share a tally. More would save little time.
DECAYS = np.array([0, 0.3, 0.55, 0.75, 0.87, 0.94])  # Each about doubles the reach of the last.
TIE_DIGITS = 6  # With so few, the order of a sum cannot choose between equally good decays.
# These smooth the counts of words, in documents of length 1.
WORD_ALPHA = 0.01
COMPLEMENT_ALPHA = 0.3
GRAIN = 2.0**-20  # As multiples of this, amounts add and subtract without rounding.


class Tally(ABC):
    """The counts of one column, or of several neighbouring columns of numbers."""

    VIEWS_PER_COLUMN = 1  # A view is one set of evidence, with a weight of its own.

    def __init__(self, columns: list[ColumnEncoder]) -> None:
        self.columns = columns
        self._scorer: Scorer | None = None

    @property
    def n_views(self) -> int:
        return self.VIEWS_PER_COLUMN * len(self.columns)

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

    def weigh(self, rows: pd.DataFrame) -> np.ndarray:
        """Return the views x n x K evidence of new rows."""
        coded = self.encode(rows)
        self._scorer = self._scorer or self.scorer(coded[:0], np.arange(0))
        return self._scorer(coded)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_scorer": None}  # A closure can be neither pickled nor copied.

    @abstractmethod
    def encode(self, rows: pd.DataFrame, learn: bool = False) -> Coded:
        """Return its own cells of the rows. With `learn`, new terms become known."""

    @abstractmethod
    def scorer(self, without: Coded, y: np.ndarray) -> Scorer:
        """Return the function from coded cells to their views x n x K evidence.

        The rows `without`, whose classes are y, were counted earlier and are first subtracted.
        """

    def join(self, earlier: Coded, later: Coded) -> Coded:
        """Return the cells of two batches of rows as one."""
        return np.r_[earlier, later]

    @abstractmethod
    def _count(self, coded: Coded, y: np.ndarray, K: int) -> None: ...


class Categories(Tally):
    """One column's values x K counts. Row 0 is the blank, which is a category like any other."""

    def __init__(self, column: ColumnEncoder) -> None:
        super().__init__([column])
        self.column = column
        self.counts = np.zeros((1, 0))

    def encode(self, rows: pd.DataFrame, learn: bool = False) -> np.ndarray:
        """An unknown category is -1."""
        return 1 + self.column.places(rows[self.column.name], learn)

    def _count(self, coded: Coded, y: np.ndarray, K: int) -> None:
        self.counts = padded(self.counts, 1 + len(self.column.keys), K)
        np.add.at(self.counts, (coded, y), 1)

    def sort(self) -> None:
        self.counts = self.counts[np.r_[0, 1 + self.column.sort()]]

    def scorer(self, without: Coded, y: np.ndarray) -> Scorer:
        counts = self.counts.copy()
        np.subtract.at(counts, (without, y), 1)
        known = _evidence(counts, _prior(counts))
        table = np.vstack([known, np.zeros(counts.shape[1])])  # An unknown one gets the last row.
        return lambda coded: table.take(coded, axis=0)[None]


class Numbers(Tally):
    """The counts of d columns by range. Each range borrows counts from its neighbours."""

    def __init__(self, columns: list[ColumnEncoder]) -> None:
        super().__init__(columns)
        self.ranges = RangeCounts(len(columns))

    def encode(self, rows: pd.DataFrame, learn: bool = False) -> np.ndarray:
        return rows[[column.name for column in self.columns]].to_numpy(float)

    def _count(self, coded: Coded, y: np.ndarray, K: int) -> None:
        self.ranges.add(coded.T, y, K)

    def pool(self) -> None:
        self.ranges.pool(RANGES)

    def scorer(self, without: Coded, y: np.ndarray) -> Scorer:
        counts = self.ranges.counts.copy()
        d, n_levels, K = counts.shape
        # Level 0 is the blank, and the others are ranges. All the columns' levels are numbered in
        # one run, so that a single table holds their evidence.
        first_levels = n_levels * np.arange(d)[:, None]

        def places(coded: Coded) -> np.ndarray:
            return first_levels + self.ranges.levels(coded.T)

        cells = places(without) * K + y
        left_out = np.bincount(cells.ravel(), minlength=counts.size)
        counts -= left_out.reshape(counts.shape)
        prior = _prior(counts)
        counts[:, 1:] = _smoothed(counts[:, 1:].clip(min=0), prior, 1 + self.ranges.n_edges)
        table = _evidence(counts, prior).reshape(-1, K)
        return lambda coded: table.take(places(coded), axis=0)


class Words(Tally):
    """Multinomial naive Bayes with the repairs of Rennie et al. (2003).

    A word's amount is ln(1 + count), and each document is scaled to length 1. The two views are
    how well a class's own words fit the document, and how badly all the other classes' words do.
    """

    VIEWS_PER_COLUMN = 2

    def __init__(self, column: ColumnEncoder) -> None:
        super().__init__([column])
        self.column = column
        self.counts = sparse.csr_array((0, 0))

    def encode(self, rows: pd.DataFrame, learn: bool = False) -> sparse.csr_array:
        return self.column.encode(rows[self.column.name], learn)

    def _count(self, coded: Coded, y: np.ndarray, K: int) -> None:
        self.counts.resize((len(self.column.keys), K))
        self.counts = self.counts + _by_class(coded, y, K)

    def sort(self) -> None:
        self.counts = self.counts[self.column.sort()]

    def scorer(self, without: Coded, y: np.ndarray) -> Scorer:
        counts = self.counts - _by_class(without, y, self.counts.shape[1])
        of_word = counts.sum(axis=1)
        of_class = counts.sum(axis=0)
        known = np.flatnonzero(of_word)
        counts = counts[known]
        of_word = of_word[known]
        V = max(1, len(known))
        # Each logarithm is split into a part that is 0 where the count is, and so stays sparse,
        # a part for the class, and a part for the word, which no class gains by.
        # N_wc is the amount of word w in class c. N_w, N_c and N are its sums by word, by class and
        # in all. V is the number of words, and a is the view's alpha.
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


def new_tallies(columns: list[ColumnEncoder]) -> list[Tally]:
    """Return empty tallies for the columns, whose views come in the columns' order."""
    tallies: list[Tally] = []
    for form, run in groupby(columns, lambda column: column.form):
        own = list(run)
        if form == "text":
            tallies += map(Words, own)
        elif form == "category":
            tallies += map(Categories, own)
        else:
            starts = range(0, len(own), MAX_BLOCK_COLUMNS)
            tallies += [Numbers(own[start : start + MAX_BLOCK_COLUMNS]) for start in starts]
    return tallies


def tallies_state(tallies: list[Tally], K: int) -> dict[str, Any]:
    """Return the counts in few arrays: with one to a column, a wide table's model opens slowly."""
    counts = [np.zeros((0, K))]
    word_counts = []
    edges = []
    for tally in tallies:
        if isinstance(tally, Words):
            word_counts.append(tally.counts)
        elif isinstance(tally, Categories):
            counts.append(tally.counts)
        elif isinstance(tally, Numbers):
            for own_edges, own_counts in tally.ranges.each_column():
                edges.append(own_edges)
                counts.append(own_counts)
    return {"counts": np.vstack(counts), "word_counts": word_counts, "edges": edges}


def restore_tallies(columns: list[ColumnEncoder], state: dict[str, Any], K: int) -> list[Tally]:
    """Return the tallies that `tallies_state` was given."""
    counts = state["counts"]
    word_counts = iter(state["word_counts"])
    edges = iter(state["edges"])

    def checked(own: Any, n_values: int, column: ColumnEncoder) -> Any:
        if own.shape != (n_values, K):
            raise ValueError(f"the counts of {column.name!r} do not match its values")
        return own

    def next_counts(n_values: int, column: ColumnEncoder) -> np.ndarray:
        nonlocal counts
        own = counts[:n_values]
        counts = counts[n_values:]
        return checked(own, n_values, column)

    tallies = new_tallies(columns)
    for tally in tallies:
        if isinstance(tally, Words):
            tally.counts = checked(next(word_counts), len(tally.column.keys), tally.column)
        elif isinstance(tally, Categories):
            tally.counts = next_counts(1 + len(tally.column.keys), tally.column)
        elif isinstance(tally, Numbers):
            own_edges = [next(edges) for _ in tally.columns]
            n_levels = [2 + len(each) for each in own_edges]
            tally.ranges = RangeCounts.of(
                own_edges, list(map(next_counts, n_levels, tally.columns))
            )
    return tallies


def _prior(counts: np.ndarray) -> np.ndarray:
    """Return the classes' shares, as ... x 1 x K, of ... x values x K counts."""
    of_class = counts.sum(axis=-2, keepdims=True).clip(min=1)
    return of_class / of_class.sum(axis=-1, keepdims=True)


def _evidence(counts: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Return a smoothed ln(P(class | value) / P(class)), for each value and class."""
    return log_lift(counts, counts.sum(axis=-1, keepdims=True), prior)


def _smoothed(counts: np.ndarray, prior: np.ndarray, n_ranges: np.ndarray) -> np.ndarray:
    """Add to each range its neighbours' counts, times decay^distance. Counts are d x ranges x K.

    A column's decay is the one that best foretells each row from all the others, less what luck
    could give it. A sharp threshold thus stays sharp, while a noisy trend is averaged widely.
    """
    d, n_levels, K = counts.shape
    reaches = _reaches(n_levels)
    by_level = counts.transpose(1, 0, 2).reshape(n_levels, d * K)
    totals = counts.sum(axis=2).T.copy()
    # Only the entries that hold rows have any to foretell. These are their flat positions.
    cells = np.flatnonzero(by_level)
    columns = cells // K % d
    own_prior = prior.take(cells % (d * K))
    gains = []
    for reach in reaches:
        own = (reach @ by_level).take(cells)
        total = (reach @ totals).take(cells // K)
        # Taking 1 away leaves the row itself out, so a gain is a leave-one-out log likelihood.
        # The clip is needed because, after an update, a range may hold a fraction of a row.
        lifts = log_lift((own - 1).clip(min=0), (total - 1).clip(min=0), own_prior)
        gains.append(np.bincount(columns, lifts * by_level.take(cells), d))
    luck = np.array([_luck(n) for n in n_ranges.tolist()])
    best = np.argmax((np.transpose(gains) - luck).round(TIE_DIGITS), axis=1)
    return reaches[best] @ counts


@cache
def _reaches(n_ranges: int) -> np.ndarray:
    """Return decay^distance, for each decay and each two ranges."""
    steps = np.arange(n_ranges)
    return (DECAYS[:, None] ** steps)[:, np.abs(steps[:, None] - steps)]


@cache
def _luck(n_ranges: int) -> np.ndarray:
    """Return what each decay could gain from noise: the root of its degrees of freedom.

    Those are the sum, over the ranges, of each range's own share in its smoothed count.
    """
    return np.sqrt((1 / _reaches(n_ranges).sum(axis=2)).sum(axis=1))


def _amounts(counts: sparse.csr_array) -> sparse.csr_array:
    amounts = counts.astype(float).log1p()
    lengths = np.sqrt(amounts.power(2).sum(axis=1))
    amounts.data = np.rint(amounts.data / lengths.repeat(np.diff(amounts.indptr)) / GRAIN) * GRAIN
    return amounts


def _by_class(counts: sparse.csr_array, y: np.ndarray, K: int) -> sparse.csr_array:
    """Return the words x K totals of these documents' amounts."""
    membership = sparse.csr_array((np.ones(len(y)), (np.arange(len(y)), y)), (len(y), K))
    return (_amounts(counts).T @ membership).tocsr()
