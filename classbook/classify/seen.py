"""The hashes by which a model knows its training rows again, or near copies of them.

A key is a hash of a row, or of a part of it. Its sort says of what: the row without its dates, the
row with them, one half of the columns that are not text, or a passage of a text.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.fingerprints import IGNORED, NO_KEY, passage_keys, row_keys
from classbook.reading.frames import columns_of
from classbook.reading.schema import Schema

MAX_KEYS = 20_000  # Of each sort of key, only the lowest are kept, which are a fair sample.
MAX_TEXTS = 2  # Passages are kept of this many columns of text.
UNDATED = "row"
DATED = "row with dates"


@dataclass
class SeenRows:
    """For each sort, the distinct keys in rising order, and how many training cases have each."""

    keys: dict[str, NDArray] = field(default_factory=dict)
    counts: dict[str, NDArray] = field(default_factory=dict)
    ignored: str = IGNORED  # What matches this in a text is ignored.

    def add(self, rows: pd.DataFrame, schema: Schema, cases: NDArray | None = None) -> None:
        """Take in training rows. Those of one case count once for each key."""
        cases = np.arange(len(rows)) if cases is None else cases
        is_first = not self.keys
        for sort, keys in self.keys_of(rows, schema).items():
            # An older model lacks some sorts. Keys of its new rows alone would mislead.
            if not (is_first or sort in self.keys):
                continue
            old = self.keys.setdefault(sort, keys[:0])
            is_kept = (keys != NO_KEY) & (keys <= self.highest_key(sort))
            pairs = pd.DataFrame({"key": keys[is_kept], "case": cases[is_kept]}).drop_duplicates()
            distinct, places = np.unique(np.r_[old, pairs["key"]], return_inverse=True)
            counts = np.bincount(places, np.r_[self.counts.get(sort, []), np.ones(len(pairs))])
            self.keys[sort] = distinct[:MAX_KEYS]
            self.counts[sort] = counts[:MAX_KEYS].clip(max=255).astype(np.uint8)

    def keys_of(self, rows: pd.DataFrame, schema: Schema) -> dict[str, NDArray]:
        """Return each row's key of every sort: whole rows, and the parts that an edit spares."""
        cells = columns_of(rows)
        undated = schema.undated or schema.kinds
        keys = {UNDATED: row_keys(cells, undated, self.ignored)}
        if undated != schema.kinds:
            keys[DATED] = row_keys(cells, schema.kinds, self.ignored)
        # A changed cell leaves one half of the columns as it was. These keys are checked by how
        # often they match, so 32 bits are enough.
        others = [item for item in undated.items() if item[1] != "text"]
        halves = [dict(others[start::2]) for start in range(2 if len(others) > 1 else 0)]
        parts = {f"half {place}": row_keys(cells, half) for place, half in enumerate(halves, 1)}
        for name in [name for name in undated if undated[name] == "text"][:MAX_TEXTS]:
            parts |= {f"{part} of {name}": own for part, own in passage_keys(cells[name])}
        return keys | {sort: own.astype(np.uint32) for sort, own in parts.items()}

    def highest_key(self, sort: str) -> int:
        """Return the highest key of a sort that would have been kept."""
        keys = self.keys[sort]
        return keys[-1] if len(keys) == MAX_KEYS else np.iinfo(keys.dtype).max
