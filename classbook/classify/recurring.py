"""Predictions for rows whose copies were left out of training, as likely oversampling.

The data cannot distinguish an oversampled class from one whose rows recur by nature, as spam does.
So the model is fitted for new rows, and keeps the hashes of the repeated ones beside it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.fingerprints import NO_KEY, passage_keys, row_keys
from classbook.reading.frames import Columns, columns_of

MIN_VARIANTS = 3  # This many different texts with one passage show a template, and not a phrase.


@dataclass
class RecurringRows:
    """Hashes, or keys, of rows and passages. Each was in several rows, all of one class."""

    kinds: dict[str, str]  # These features make a key.
    keys: NDArray  # The keys are sorted.
    labels: list  # Each key has its label.
    counts: NDArray  # This many rows held it.

    @classmethod
    def learn(
        cls, rows: pd.DataFrame, kinds: dict[str, str], labels: NDArray, is_left_out: NDArray
    ) -> Self | None:
        """Return the keys that several rows share, where at least one of them was left out."""
        whole, *passages = _keys(columns_of(rows), kinds)
        table = pd.DataFrame({"whole": whole, "label": labels, "is_left_out": is_left_out})
        found = [_shared(table, whole, min_variants=1)]
        found += [_shared(table, keys, MIN_VARIANTS) for keys in passages]
        shared = pd.concat(found).groupby(level=0).first()
        if shared.empty:
            return None
        counts = shared.rows.to_numpy(copy=True)  # pandas would give a read-only view.
        return cls(kinds, shared.index.to_numpy(), shared.label.tolist(), counts)

    def adjust(self, p: NDArray, rows: Columns, classes: list) -> NDArray:
        """Return (p + counts) / (1 + total count), where a row's key counts for its class."""
        places_by_sort = self._places(rows)
        # Where a row has several keys, the one that the most training rows held is used.
        support = np.where(places_by_sort >= 0, self.counts[places_by_sort], -1)
        places = places_by_sort[support.argmax(axis=0), np.arange(len(p))]
        known = np.flatnonzero(places >= 0)
        counts = np.zeros(p.shape)
        own_classes = [classes.index(self.labels[place]) for place in places[known]]
        counts[known, own_classes] = self.counts[places[known]]
        return (p + counts) / (1 + counts.sum(axis=1, keepdims=True))

    def forget_contradicted(self, rows: Columns, labels: NDArray) -> None:
        """Stop answering for the keys that further training rows hold with another label."""
        for places in self._places(rows):
            for place, label in zip(places.tolist(), labels.tolist(), strict=True):
                if place >= 0 and label != self.labels[place]:
                    self.counts[place] = 0

    def _places(self, rows: Columns) -> NDArray:
        """Return, for each sort of key and each row, its place among ours, or else -1."""
        keys = np.array(list(_keys(rows, self.kinds)))
        places = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, places, -1)


def _keys(rows: Columns, kinds: dict[str, str]) -> Iterator[NDArray]:
    """Yield the keys of the whole rows, and then those of their texts' passages."""
    yield row_keys(rows, kinds)
    for name in (name for name, kind in kinds.items() if kind == "text"):
        yield from (keys for _, keys in passage_keys(rows[name]))


def _shared(table: pd.DataFrame, keys: NDArray, min_variants: int) -> pd.DataFrame:
    """Return the label and the number of rows for each key that is worth keeping."""
    groups = table[keys != NO_KEY].groupby(keys[keys != NO_KEY])
    shared = pd.DataFrame({"label": groups.label.first(), "rows": groups.size()})
    is_kept = groups.is_left_out.any() & (groups.label.nunique() == 1) & (shared.rows > 1)
    return shared[is_kept & (groups.whole.nunique() >= min_variants)]
