"""The package's one quantile binner. It needs no compiler, so any learner may import it."""

import numpy as np
from numpy.typing import ArrayLike

from classbook.privacy.numbers import round_between


def round_edges(column: ArrayLike, cuts: int) -> list[float]:
    """Return up to `cuts` increasing round numbers that part a column's known values evenly."""
    values, counts = distinct(column)
    places = quantile_places(counts, cuts)
    return round_between(values[places], values[places + 1]).tolist()


def quantile_edges(values: np.ndarray, counts: np.ndarray, cuts: int) -> list[float]:
    """Return up to `cuts` edges between sorted distinct values, parting their counts evenly."""
    return edges_after(values, quantile_places(counts, cuts)).tolist()


def quantile_places(counts: np.ndarray, cuts: int) -> np.ndarray:
    """Return the positions of the values that end a part: all but the last, if there is room."""
    places = np.arange(len(counts) - 1)
    if len(places) <= cuts:
        return places
    targets = counts.sum() * np.arange(1, cuts + 1) / (cuts + 1)
    return np.unique(np.searchsorted(counts.cumsum(), targets).clip(max=places[-1]))


def capped(counts: np.ndarray, parts: int) -> np.ndarray:
    """Return counts in which a value that fills many parts, such as 0, uses up only one."""
    return np.minimum(counts, max(1, counts.sum() // parts))


def edges_after(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Return the midpoint from each of these values to the next. An edge belongs to its left."""
    low = values[places]
    high = values[places + 1]
    middle = low / 2 + high / 2
    return np.where(middle < high, middle, low)  # Neighbouring floats have nothing between them.


def distinct(column: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted values other than NaN, and how often each occurs."""
    values = np.asarray(column, dtype=float)
    return np.unique(values[~np.isnan(values)], return_counts=True)
