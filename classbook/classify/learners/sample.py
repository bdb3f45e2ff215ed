"""A bounded sample of a stream of rows, which is the same however the stream is cut or ordered.

Each row's key is a hash of its cells, and each class keeps the rows with its lowest keys.
Copies of a row are kept once, with their number.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from classbook.classify.fingerprints import canonical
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
        """Return the new sample's positions among the old sample followed by these rows.

        `per_class` may fall from call to call, but never rise.
        """
        keys, classes = np.r_[self.keys, _keys(rows)], np.r_[self.y, y]
        order = np.lexsort((keys, classes))
        differs = (np.diff(keys[order]) != 0) | (np.diff(classes[order]) != 0)
        first = np.flatnonzero(np.r_[True, differs])
        copies = np.add.reduceat(np.r_[self.copies, np.ones(len(y))][order], first)
        kept = ranks_in_class(classes[order[first]]) < per_class
        places = order[first[kept]]
        self.keys, self.y, self.copies = keys[places], classes[places], copies[kept]
        return places

    def folds(self) -> list[np.ndarray]:
        """Return the positions in each fold. The keys have shuffled the rows, and joined copies."""
        fold = ranks_in_class(self.y) % FOLDS
        return [np.flatnonzero(fold == number) for number in np.unique(fold)]

    def weights(self, class_counts: np.ndarray) -> np.ndarray:
        """Return row weights that bring the classes back to their true shares."""
        stands_for = class_counts / np.bincount(self.y, self.copies)
        return self.copies * stands_for[self.y] / stands_for.min()


def _keys(rows: pd.DataFrame) -> np.ndarray:
    cells = {name: _hashable(rows[name]) for name in sorted(rows.columns, key=str)}
    return pd.util.hash_pandas_object(pd.DataFrame(cells), index=False).to_numpy()


def _hashable(cells: pd.Series) -> Any:
    return canonical(cells.to_numpy()) if cells.dtype.kind == "f" else cells.array
