"""The trace that oversampling leaves in the classes' sizes: they look as if set by hand."""

import numpy as np
from numpy.typing import NDArray

# People ask for a class to be filled up to such a share of the largest.
ROUND_SHARES = np.r_[np.arange(2, 11) / 10, 0.25, 0.75]
NEARLY = 0.05  # ADASYN misses the size of the largest class by up to this share.
# A random split leaves two equal classes, of n rows together, about sqrt(n) / 2 apart in size.
# Classes within three times that, which is this many times sqrt(n), count as equal.
SPLIT_ERRORS = 1.5
MAX_CLASSES = 100  # With more classes, each is too small for anyone to have oversampled it.


def filled_up_classes(y: NDArray) -> list[int]:
    """Return the classes that are about as large as the largest other, or a round share of it."""
    sizes = np.bincount(y)
    *_, second, first = sorted([0, *sizes.tolist()])
    others = np.where(sizes == first, second, first)
    is_round = np.abs(sizes[:, None] - ROUND_SHARES * others[:, None]) < 1
    return np.flatnonzero(are_as_large(sizes, others) | is_round.any(axis=1)).tolist()


def are_as_large(sizes: NDArray | int, others: NDArray | int) -> NDArray:
    """Mark the sizes that equal the others as nearly as ADASYN, or a later split, leaves them."""
    leeway = np.maximum(NEARLY * others, SPLIT_ERRORS * np.sqrt(sizes + others))
    return np.abs(sizes - others) <= leeway
