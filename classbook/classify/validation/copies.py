"""Copies and near copies of a row, which share a fold. Cases are numbered from 0.

Equal rows are copies, unless their columns have so few values that rows would repeat by chance.
A row's *near copies* are its nearest rows, up to a gap: the next row out is much farther away.
They join its case only if a sample shows that they tell its label better than that next row does.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from classbook.classify.validation.coded import (
    CodedColumn,
    factorize_rows,
    first_rows,
    most_varied,
    set_apart,
)
from classbook.classify.validation.distances import MAX_COLUMNS, Distances
from classbook.reading.kinds.base import MANY_NUMBERS
from classbook.search.folds import group_copies, log_chance

# If a column's distinct values are under this share of the distinct rows, rows share its values.
MAX_OWN_SHARE = 0.8
MIN_GRID_ROWS = 30  # Fewer different rows can fill a small grid by chance.
MIN_GRID_SHARE = 1 / 3  # Independent rows fill half of a grid before most of them repeat.
# A row's farthest near copy may lie at this share of the distance to the next row after it.
MAX_DISTANCE_RATIO = 0.5
PROBE_ROWS = 300  # These show whether near copies matter, before all the rows are searched.
MAX_PROBE_PAIRS = 10_000_000
MIN_PROBE_ROWS = 100
PAIRS_AT_ONCE = 200_000  # Their distances stay in the processor's cache.
# In a larger table, each row is compared only with a block of its likely neighbours, a few times.
MAX_ROWS_COMPARED_IN_FULL = 6000
BLOCK_ROWS = 1000
BLOCK_ROUNDS = 4
# Near copies matter if they nearly always share their label, and if knowing them would get more
# rows right than the next nearest row does: a percent more, and by this many standard errors.
MIN_AGREEMENT = 0.9
MIN_GAIN = 0.01
MIN_Z = 2.5
# Noise in every column leaves a narrower gap, such as sound data has here and there. So a loose
# search takes that, but asks for a far greater gain.
MAX_LOOSE_RATIO = 0.75
MIN_LOOSE_GAIN = 0.15


def exact_copies(columns: list[CodedColumn], y: NDArray) -> NDArray:
    """Rows that are equal are one case, unless chance or a stock phrase explains them."""
    copies = group_copies(as_matrix(columns), y)
    return set_apart(copies, in_narrow_classes(columns, y))


def in_narrow_classes(columns: list[CodedColumn], y: NDArray) -> NDArray:
    """Mark the rows of each class that has so few values that most of its rows repeat by chance."""
    kinds = factorize_rows(columns)
    is_repeated = np.bincount(kinds)[kinds] > 1
    is_narrow = np.bincount(y, is_repeated) > np.bincount(y) / 2
    for k in np.flatnonzero(is_narrow):
        members = np.flatnonzero(y == k)
        own = [column.take(members) for column in columns]
        # A row is expected to repeat among n rows if its chance is at least 1 / n.
        is_likely = np.median(log_chance(as_matrix(own))) >= -np.log(len(members))
        is_narrow[k] = is_likely or _fill_a_grid(own, columns)
    return is_narrow[y]


def _fill_a_grid(columns: list[CodedColumn], table: list[CodedColumn]) -> bool:
    """Say whether a class's rows take many of the possible combinations of a few columns' values.

    `columns` has the class's rows, and `table` has all the rows. Those few columns are the sides of
    a *grid*, and the others follow from them, as a total does from a list price and a quantity.
    Copies of rows that were measured are scattered far more thinly over such a grid.
    """
    firsts = first_rows(factorize_rows(columns))
    if len(firsts) < MIN_GRID_ROWS or len(columns) > MAX_COLUMNS:
        return False
    # Each column is dropped if the rest still tell all the distinct rows apart.
    free = [column.take(firsts) for column in columns]
    for column in most_varied(free, len(free)):
        others = [other for other in free if other is not column]
        if others and factorize_rows(others).max() + 1 == len(firsts):
            free = others
    sides = {column.name for column in free}
    n_combinations = math.prod(len(column.values) for column in table if column.name in sides)
    # A column that tells the rows apart alone is a measurement, and no side of a grid.
    is_grid = all(len(column.values) <= MAX_OWN_SHARE * len(firsts) for column in free)
    return is_grid and len(firsts) >= MIN_GRID_SHARE * n_combinations


def as_matrix(columns: list[CodedColumn]) -> NDArray:
    """Return the rows' codes for `log_chance`, with 0.5 added to those of each measurement.

    That function takes a fraction for a value that never repeats by chance. Numbers that rows share
    while they differ in other ways, as list prices do, are no measurement.
    """
    codes = np.column_stack([column.codes for column in columns])
    n_distinct = factorize_rows(columns).max() + 1
    # A lone column has no other ways to differ in.
    most_values = n_distinct if len(columns) == 1 else max(MANY_NUMBERS, MAX_OWN_SHARE * n_distinct)
    is_discrete = [
        column.is_whole or (column.kind == "number" and len(column.values) <= most_values)
        for column in columns
    ]
    return codes + np.where(is_discrete, 0, 0.5)


@dataclass
class Neighbours:
    """For each of m rows, its k nearest others in order, of which the first few are near copies."""

    rows: NDArray
    nearest: NDArray  # This is m x k.
    n_copies: NDArray

    def links(self) -> NDArray:
        """Return 2 x pairs: each row, with each of its near copies."""
        is_copy = np.arange(self.nearest.shape[1]) < self.n_copies[:, None]
        return np.array([self.rows.repeat(self.n_copies), self.nearest[is_copy]])


@dataclass
class NearCopySearch:
    """The search for rows that are far closer to each other than to any other row."""

    distances: Distances
    y: NDArray
    copies: NDArray  # Each row has its case so far, and a case's first row stands for it.
    # Each row may have this many near copies. A larger clump is a common sort of row, which will
    # turn up in new data too, and so is no leak.
    max_copies: NDArray
    is_loose: bool = False

    def cases(self) -> NDArray:
        """Return the cases with their near copies joined, if those give their labels away."""
        rows = first_rows(self.copies)
        rng = np.random.default_rng(0)
        n_probes = np.clip(MAX_PROBE_PAIRS // len(rows), MIN_PROBE_ROWS, PROBE_ROWS)
        if len(rows) < 3 or not self._matter(self._search(rng.permutation(rows)[:n_probes], rows)):
            return self.copies
        return self.joined(rng)

    def joined(self, rng: np.random.Generator | None = None) -> NDArray:
        """Return the cases with their near copies joined."""
        rows = first_rows(self.copies)
        rng = rng or np.random.default_rng(0)
        links = np.hstack([self._search(block, block).links() for block in self._blocks(rows, rng)])
        n_cases = self.copies.max() + 1
        graph = sparse.coo_array((np.ones(links.shape[1]), self.copies[links]), (n_cases, n_cases))
        joined = connected_components(graph, directed=False)[1]
        # Links can form a long chain, whose ends are nothing like each other. So a group with more
        # cases than any of its rows' `max_copies` allows is taken apart again.
        most = np.zeros(n_cases, int)
        np.maximum.at(most, joined[self.copies], self.max_copies)
        is_chain = np.bincount(joined)[joined] > most[joined] + 1
        return set_apart(joined, is_chain)[self.copies]

    def _blocks(self, rows: NDArray, rng: np.random.Generator) -> list[NDArray]:
        if len(rows) <= MAX_ROWS_COMPARED_IN_FULL:
            return [rows]
        blocks = []
        for _ in range(BLOCK_ROUNDS):
            order = self.distances.order(rng)
            blocks += np.array_split(order[np.isin(order, rows)], len(rows) // BLOCK_ROWS)
        return blocks

    def _search(self, rows: NDArray, others: NDArray) -> Neighbours:
        """Return the neighbours of some rows among the `others`, which include them."""
        k = min(self.max_copies.max() + 1, len(others) - 1)
        n_parts = min(len(rows) // 16, len(rows) * len(others) // PAIRS_AT_ONCE)
        found = [self._nearest(part, others, k) for part in np.array_split(rows, n_parts or 1)]
        nearest, distances = map(np.vstack, zip(*found, strict=True))
        ratio = MAX_LOOSE_RATIO if self.is_loose else MAX_DISTANCE_RATIO
        # Column j is true if a gap follows the row's j + 1 nearest others. Its near copies are
        # those before the last gap that the two limits below allow.
        is_gap = distances[:, :-1] < ratio * distances[:, 1:]
        # Rows that make up half of their class are what that class is like.
        sizes = np.arange(1, k)
        is_gap &= 2 * (sizes + 1) < self._class_sizes[self.y[rows], None]
        is_gap &= sizes <= self.max_copies[rows, None]
        return Neighbours(rows, nearest, (is_gap * sizes).max(axis=1, initial=0))

    @cached_property
    def _class_sizes(self) -> NDArray:
        return np.bincount(self.y[first_rows(self.copies)], minlength=self.y.max() + 1)

    def _nearest(self, rows: NDArray, others: NDArray, k: int) -> tuple[NDArray, NDArray]:
        """Return each row's k nearest others, and their distances."""
        distances = self.distances.between(rows, others).astype(np.float32)
        distances[rows[:, None] == others] = np.inf
        places = np.argpartition(distances, k - 1, axis=1)[:, :k]
        order = np.take_along_axis(distances, places, axis=1).argsort(axis=1, kind="stable")
        places = np.take_along_axis(places, order, axis=1)
        return others[places], np.take_along_axis(distances, places, axis=1)

    def _matter(self, probes: Neighbours) -> bool:
        """Compare the labels of near copies with those of the next rows out, by McNemar's test."""
        copied = np.flatnonzero(probes.n_copies)
        own = self.y[probes.rows[copied]]
        copy_agrees = self.y[probes.nearest[copied, 0]] == own
        next_agrees = self.y[probes.nearest[copied, probes.n_copies[copied]]] == own
        gain = copy_agrees.sum() - next_agrees.sum()
        error = np.sqrt(np.sum(copy_agrees != next_agrees))
        least = MIN_LOOSE_GAIN if self.is_loose else MIN_GAIN
        is_clear = gain > max(MIN_Z * error, least * len(probes.rows))
        return bool(is_clear and copy_agrees.mean() >= MIN_AGREEMENT)
