"""A bounded sample of a stream of batches, on which a streamed fit is validated."""

import numpy as np
import pandas as pd

from classbook.reading.batches import Examples
from classbook.reading.examples import read_all
from classbook.reading.frames import columns_of

MAX_ROWS = 50_000
# If the first batch has more, the sample may too, as that had to be held anyway.
MAX_BYTES = 2_000_000
RUN_ROWS = 50  # Rows are drawn in runs, as a subject's or a day's tend to stand together.
ROWS_OF_EVERY_CLASS = 3


class StreamSample:
    """A random sample of about `capacity` rows, in the file's order.

    Each run of RUN_ROWS rows draws a random number, its *turn*, and the lowest turns are kept. The
    first few rows of each class get a turn of -1, so that no class is missed.
    """

    def __init__(self, first: Examples) -> None:
        n_bytes = sum(column.nbytes for column in columns_of(first.rows).values())
        bytes_per_row = n_bytes / len(first.rows)
        self.capacity = min(max(int(MAX_BYTES / bytes_per_row), len(first.rows)), MAX_ROWS)
        self.examples = first.take(np.arange(0))
        self._turns = np.zeros(0)
        self._rng = np.random.default_rng(0)

    def add(self, batch: Examples) -> None:
        n_rows = len(batch.rows)
        turns = np.r_[self._turns, self._rng.random(n_rows)[np.arange(n_rows) // RUN_ROWS]]
        labels = pd.Series(np.concatenate([self.examples.labels, batch.labels]))
        turns[labels.groupby(labels).cumcount() < ROWS_OF_EVERY_CLASS] = -1
        kept = np.sort(np.argsort(turns, kind="stable")[: max(self.capacity, np.sum(turns < 0))])
        old, new = np.split(kept, [np.searchsorted(kept, len(self._turns))])
        self.examples = read_all([self.examples.take(old), batch.take(new - len(self._turns))])
        self._turns = turns[kept]
