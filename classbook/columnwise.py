"""What NumPy does for one column, done for many. Each line of an array here is one column."""

import numpy as np
from numpy.typing import NDArray


def search_each(ordered: NDArray, points: NDArray, after_equals: bool = False) -> NDArray:
    """Return where the d x p points would go, each in its own line of the d x n `ordered`."""
    places = np.empty(points.shape, np.intp)
    for j in range(len(points)):
        places[j] = ordered[j].searchsorted(points[j], "right" if after_equals else "left")
    return places


def take_each(values: NDArray, places: NDArray) -> NDArray:
    """Return the values at d x p places, each from its own line of the d x n values."""
    return np.take_along_axis(values, places, axis=1)
