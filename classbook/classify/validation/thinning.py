"""Thinning a class that is known to be oversampled, until it is spread as a real class is.

A synthetic row that was rounded, or whose originals are in another file, shows no line. But it is
still like the others that were made from the same originals: it lies close to them, is like them
in every column, and repeats their coarse ones.
"""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from classbook.classify.validation.coded import CodedColumn
from classbook.classify.validation.crowding import crowding_ratio
from classbook.classify.validation.distances import StandardDistances, varied_cells
from classbook.classify.validation.kinship import excess_kinship
from classbook.classify.validation.repetition import repetition_ratio

PART_ROWS = 5000  # Up to this many are ordered together, which takes a fraction of a second.
THINNING_STEP = 0.9  # Each try keeps this share of the rows of the last.
# A class may be this many times as crowded as a real one, and repeat its coarse columns this many
# times as much. Real classes often differ that much, and a lower bar would thin out real rows.
MAX_CROWDING_RATIO = 1.05
MAX_REPETITION_RATIO = 1.1
# It may also have this much more kinship, or as much as this many standard errors of chance.
MAX_EXCESS_KINSHIP = 0.05
KINSHIP_Z = 2


def surplus_rows(columns: list[CodedColumn], y: NDArray, oversampled: Collection[int]) -> NDArray:
    """Return the rows that must go for the `oversampled` classes to be spread as real ones are."""
    found = [np.arange(0)]
    real_sizes = np.bincount(y[~np.isin(y, list(oversampled))])
    if not oversampled or not real_sizes.size or not (cells := varied_cells(columns)):
        return found[0]
    points = StandardDistances.of(cells)
    real_rows = np.flatnonzero(y == real_sizes.argmax())

    def is_clumped(rows: NDArray) -> bool:
        return (
            crowding_ratio(points, rows, real_rows) > MAX_CROWDING_RATIO
            or repetition_ratio(cells, rows, real_rows) > MAX_REPETITION_RATIO
            or excess_kinship(cells, rows, real_rows).exceeds(MAX_EXCESS_KINSHIP, KINSHIP_Z)
        )

    for k in oversampled:
        rows = np.flatnonzero(y == k)
        if is_clumped(rows):
            # The rows that are nearest to others come last, and are cut off first.
            rows = _farthest_first(points, rows)
            count = len(rows)
            while is_clumped(rows[:count]):
                count = int(count * THINNING_STEP)
            found.append(rows[count:])
    return np.concatenate(found)


def _farthest_first(points: StandardDistances, rows: NDArray) -> NDArray:
    """Order the rows so that each is the farthest from all before it (Gonzalez, 1985).

    Every clump then has one row before any has two. Originals come early, as they are outermost.
    """
    # The time grows as the square of the rows, so many are taken in parts of near neighbours.
    by_place = points.take(rows).order(np.random.default_rng(0))
    parts = [rows[np.sort(part)] for part in np.array_split(by_place, 1 + len(rows) // PART_ROWS)]
    gaps = np.concatenate([_gaps_when_chosen(points.take(part)) for part in parts])
    return np.concatenate(parts)[np.argsort(-gaps, kind="stable")]


def _gaps_when_chosen(points: StandardDistances) -> NDArray:
    """Choose the farthest row again and again. Return how far each was from those before it."""
    everyone = np.arange(len(points.numbers))
    gaps = np.full(len(everyone), np.inf)
    when_chosen = np.empty(len(everyone))
    for _ in everyone:
        row = gaps.argmax()
        when_chosen[row] = gaps[row]
        gaps = np.minimum(gaps, points.between(everyone[row, None], everyone)[0])
        gaps[row] = -1
    return when_chosen
