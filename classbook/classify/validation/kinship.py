"""Whether a class's rows come in families, as rows that were made from the same originals do.

Hide one column, and find a row's nearest neighbours by the others. If the rows are independent,
those are hardly closer to it in the hidden column than further neighbours are. If they are its
kin, they are closer in every column. This still shows after rounding, and in categories.

A class's *kinship* is (closer - further) / (closer + further), where these count the comparisons in
which a near neighbour is the closer or the further one in the hidden column. Columns that depend on
each other give some kinship by nature, so what that explains is taken off.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri

from classbook.classify.validation.class_sizes import MAX_CLASSES
from classbook.classify.validation.coded import CodedColumn, first_rows
from classbook.classify.validation.copies import exact_copies
from classbook.classify.validation.distances import varied_cells
from classbook.classify.validation.segments import some_rows

MIN_COLUMNS = 5  # A formula, such as price times quantity, may well tie all of fewer together.
# Each column costs a search, and in a wider table `interpolation.py` finds the made rows.
MAX_COLUMNS = 12
MIN_ROWS = 40  # Fewer rows have no further neighbours to compare with.
MIN_SUSPECT_ROWS = 200  # The kinship of fewer varies too much by chance to be the only sign.
MAX_SHARE_OF_ROWS = 2 / 3  # Nobody oversamples a class until it is twice all the others together.
MAX_ROWS = 2000
FIRST_PROBES = 60  # Most classes are cleared by this many rows.
PROBES = 500
NEAR_NEIGHBOURS = 2
# What dependent columns explain is measured on a *twin*, which is a sample of independent rows with
# the same correlations. It copies only part of the dependence, so it counts this many times.
TWIN_FACTOR = 2
# A class of made rows has this much more kinship than a real one, and by this many standard errors.
# Real classes that hold near copies by nature, as spam does, come close to both.
MIN_EXCESS = 0.25
MIN_Z = 10
# A formula gives kinship only in its own columns. So all but this share of the columns must have at
# least half of the kinship that is asked of them together.
SPARED_COLUMNS = 0.25
# Doubling a class adds about 0.2 or more to its kinship. With under half of that, it is real.
MAX_EXCESS_IF_REAL = 0.1


@dataclass(frozen=True)
class Kinship:
    """A kinship, or a difference of two, with its standard error."""

    value: float = 0
    standard_error: float = 0
    # Only the share SPARED_COLUMNS of the class's columns have less. Nothing is taken off this one.
    in_weak_columns: float = 0

    def beyond(self, usual: "Kinship") -> "Kinship":
        """Return how far this exceeds a real class's. One below 0 is taken for 0."""
        error = float(np.hypot(self.standard_error, usual.standard_error))
        return Kinship(self.value - max(0, usual.value), error, self.in_weak_columns)

    def exceeds(self, least: float, standard_errors: float) -> bool:
        """Say whether this is above a value, and is so many standard errors above 0."""
        is_in_all_columns = self.in_weak_columns > least / 2
        return is_in_all_columns and self.value > max(least, standard_errors * self.standard_error)


def classes_of_kin(columns: list[CodedColumn], y: NDArray) -> list[int]:
    """Return the classes that have far more kinship than all the others."""
    cells = varied_cells(columns)
    if not _can_show_kin(cells) or y.max() >= MAX_CLASSES:
        return []
    sizes = np.bincount(y)
    classes = np.flatnonzero(sizes >= MIN_ROWS).tolist()
    most_rows = MAX_SHARE_OF_ROWS * len(y)
    large = [k for k in classes if MIN_SUSPECT_ROWS <= sizes[k] <= most_rows]
    if not large or len(classes) < 2:
        return []

    # All classes but one may have been oversampled, so each is first compared with the least.
    rough = {k: _Sample.of(cells, np.flatnonzero(y == k)).kinship(FIRST_PROBES) for k in classes}
    least, *others = sorted(classes, key=lambda k: rough[k].value)
    suspects = [k for k in large if rough[k].beyond(rough[least]).value > MIN_EXCESS / 2]
    if not suspects:
        return []

    # Copies share a fold, and so leak nothing. Repeats that chance explains stay, as kin may be.
    cases = first_rows(exact_copies(columns, y))

    def stands_out(k: int, real_class: int) -> bool:
        excess = excess_kinship(cells, cases[y[cases] == k], cases[y[cases] == real_class])
        return excess.exceeds(MIN_EXCESS, MIN_Z)

    found = [k for k in suspects if stands_out(k, least)]
    # Of many real classes, one is far from another by nature, but it is not far from them all.
    remaining = [k for k in others if k not in found]
    return [k for k in found if not remaining or stands_out(k, remaining[-1])]


def classes_without_kin(
    columns: list[CodedColumn], y: NDArray, suspects: Collection[int]
) -> list[int]:
    """Return the `suspects` that clearly have too little kinship to have been oversampled.

    That clears them of any other sign, which real rows in a few coarse columns now and then show.
    """
    sizes = np.bincount(y)
    # A sample of a larger class would part the kin that it has.
    measurable = [k for k in suspects if MIN_ROWS <= sizes[k] <= MAX_ROWS]
    others = [k for k in np.flatnonzero(sizes >= MIN_ROWS).tolist() if k not in suspects]
    cells = varied_cells(columns)
    if not (measurable and 2 <= len(cells) <= MAX_COLUMNS):
        return []

    def kinship_of(k: int) -> Kinship:
        return _Sample.of(cells, np.flatnonzero(y == k)).kinship(PROBES)

    in_order = sorted(map(kinship_of, others), key=lambda kinship: kinship.value)
    usual = in_order[(len(in_order) - 1) // 2] if others else Kinship()
    # Kinship is at most 1, so made rows add little if every class has much, as patients' visits do.
    most = MAX_EXCESS_IF_REAL * (1 - max(0, usual.value))
    excesses = {k: kinship_of(k).beyond(usual) for k in measurable}
    return [k for k, excess in excesses.items() if excess.value + excess.standard_error < most]


def excess_kinship(cells: list[CodedColumn], rows: NDArray, real_rows: NDArray) -> Kinship:
    """Return how much more kinship some rows have than the `real_rows`."""
    # A sample parts a patient's visits, which are kin too, so both lose the same share of them.
    share = min(1, MAX_ROWS / max(len(rows), len(real_rows)))
    own_count = int(share * len(rows))
    real_count = max(int(share * len(real_rows)), MIN_SUSPECT_ROWS)  # More can only show more kin.
    samples = some_rows(rows, own_count), some_rows(real_rows, real_count)
    if min(map(len, samples)) < MIN_ROWS or not _can_show_kin(cells):
        return Kinship()
    own, real = (_Sample.of(cells, sample).unexplained_kinship() for sample in samples)
    return own.beyond(real)


def _can_show_kin(cells: list[CodedColumn]) -> bool:
    return MIN_COLUMNS <= len(cells) <= MAX_COLUMNS


@dataclass
class _Sample:
    """Some rows of one class, in a random order."""

    cells: NDArray  # This is n x d. It has the rank of each number, and the code of each category.
    is_number: NDArray

    @classmethod
    def of(cls, columns: list[CodedColumn], rows: NDArray) -> Self:
        rows = np.random.default_rng(0).permutation(rows)[:MAX_ROWS]
        is_number = np.array([column.kind == "number" for column in columns])
        cells = [(c.ranks if c.kind == "number" else c.codes)[rows] for c in columns]
        return cls(np.column_stack(cells).astype(np.float32), is_number)

    def unexplained_kinship(self) -> Kinship:
        """Return the kinship, less that of independent rows with such columns."""
        own = self.kinship(PROBES)
        natural = self._independent_twin().kinship(PROBES)
        return replace(own, value=own.value - TWIN_FACTOR * max(0, natural.value))

    def kinship(self, n_probes: int) -> Kinship:
        """Measure it from the neighbours of the first few rows."""
        n_rows = len(self.cells)
        probes = np.arange(min(n_probes, n_rows))
        gaps = self._square_gaps(probes)
        # A little noise breaks ties, so that no rows are the neighbours of all.
        noise = np.random.default_rng(0).random(gaps[0].shape, np.float32) / 1000
        distances = sum(gaps) + noise
        distances[probes, probes] = np.inf
        # The further neighbours lie beyond the rows that were made from one original.
        reach = int(1.5 * np.sqrt(n_rows))
        net_closer = np.empty((len(gaps), len(probes)))
        untied = np.empty(len(gaps))
        for j, hidden in enumerate(gaps):
            neighbours = _nearest_first(distances - hidden, reach)
            in_order = np.take_along_axis(hidden, neighbours, axis=1)
            signs = np.sign(in_order[:, None, reach // 2 :] - in_order[:, :NEAR_NEIGHBOURS, None])
            net_closer[j] = signs.mean(axis=(1, 2))
            untied[j] = np.abs(signs).mean()
        if not untied.any():
            return Kinship()
        by_probe = net_closer.sum(axis=0) / untied.sum()
        by_column = net_closer.mean(axis=1)[untied > 0] / untied[untied > 0]
        return Kinship(
            float(by_probe.mean()),
            float(by_probe.std() / np.sqrt(len(probes))),
            float(np.quantile(by_column, SPARED_COLUMNS)),
        )

    def _square_gaps(self, probes: NDArray) -> list[NDArray]:
        """Return a probes x rows matrix for each column, in units of that column's mean gap."""
        squares = []
        for column, is_number in zip(self.cells.T, self.is_number, strict=True):
            gaps = np.abs(column[probes, None] - column)
            if not is_number:
                gaps = np.sign(gaps)
            squares.append((gaps / max(gaps.mean(), 1e-3)) ** 2)
        return squares

    def _independent_twin(self) -> "_Sample":
        """Return independent rows with the same cells, whose numbers are correlated as these are.

        They come from a Gaussian copula.
        """
        rng = np.random.default_rng(0)
        twin = rng.permuted(self.cells, axis=0)
        numbers = self.cells[:, self.is_number]
        if numbers.shape[1] > 1:
            ranks = pd.DataFrame(numbers).rank().to_numpy()
            normal = ndtri((ranks - 0.5) / len(numbers))
            centre = np.zeros(numbers.shape[1])
            draws = rng.multivariate_normal(centre, np.cov(normal.T), len(numbers), "ignore")
            places = draws.argsort(axis=0).argsort(axis=0)
            twin[:, self.is_number] = np.take_along_axis(np.sort(numbers, axis=0), places, axis=0)
        return _Sample(twin, self.is_number)


def _nearest_first(distances: NDArray, count: int) -> NDArray:
    """Return the places of each line's `count` smallest distances, in rising order."""
    nearest = np.argpartition(distances, count, axis=1)[:, :count]
    order = np.take_along_axis(distances, nearest, axis=1).argsort(axis=1)
    return np.take_along_axis(nearest, order, axis=1)
