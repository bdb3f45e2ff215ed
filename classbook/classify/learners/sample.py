"""A bounded sample of a stream of rows, which is the same however the stream is cut or ordered.

Each row's key is a hash of its cells, and each class keeps the rows with its lowest keys.
Copies of a row are kept once, with their number.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pandas.util import hash_array

from classbook.classify.fingerprints import canonical, combined_keys
from classbook.search.folds import FOLDS, ranks_in_class


@dataclass
class Sample:
    """Rows in order of class and then of key. The caller keeps their cells."""

    keys: np.ndarray
    y: np.ndarray
    copies: np.ndarray

    @classmethod
    def empty(cls) -> Self:
        return cls(np.zeros(0, np.uint64), np.zeros(0, int), np.zeros(0))

    def add(self, rows: pd.DataFrame, y: np.ndarray, per_class: int) -> np.ndarray:
        """Merge these rows in. Return the kept rows' positions in [old sample, new rows].

        `per_class` may fall from call to call, but never rise.
        """
        keys = np.r_[self.keys, _keys(rows)]
        classes = np.r_[self.y, y]
        order = np.lexsort((keys, classes))
        differs = (np.diff(keys[order]) != 0) | (np.diff(classes[order]) != 0)
        first = np.flatnonzero(np.r_[True, differs])
        copies = np.add.reduceat(np.r_[self.copies, np.ones(len(y))][order], first)
        kept = ranks_in_class(classes[order[first]]) < per_class
        places = order[first[kept]]
        self.keys = keys[places]
        self.y = classes[places]
        self.copies = copies[kept]
        return places

    def folds(self) -> list[np.ndarray]:
        """Return the positions in each fold. Copies share an entry, so they never span folds."""
        fold = ranks_in_class(self.y) % FOLDS
        return [np.flatnonzero(fold == number) for number in np.unique(fold)]

    def weights(self, class_counts: np.ndarray) -> np.ndarray:
        """Return row weights that bring the classes back to their true shares."""
        stands_for = class_counts / np.bincount(self.y, self.copies)
        return self.copies * stands_for[self.y] / stands_for.min()


def _keys(rows: pd.DataFrame) -> np.ndarray:
    """Hash each row, whatever the order of its columns. The numbers are all hashed at once."""
    rows = rows[sorted(rows.columns, key=str)]
    numbers = canonical(rows.select_dtypes(float).to_numpy(float))
    others = [
        hash_array(cells.to_numpy()) for _, cells in rows.select_dtypes(exclude=float).items()
    ]
    return combined_keys([hash_array(numbers.ravel()).reshape(numbers.shape), *others])
