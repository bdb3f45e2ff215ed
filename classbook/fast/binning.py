"""Reducing every value to one byte, once, so that a split search is a pass over a histogram."""

import numpy as np

from classbook.fast.compiling import kernel
from classbook.fast.quantiles import capped, distinct, edges_after, quantile_places

MISSING = 255  # This is the bin of NaN. Numbers take the bins 0 to 254.
MAX_BINS = MISSING  # The known values have all the bins below that one.
MAX_SAMPLE_ROWS = 20_000  # This many rows are enough to place 254 quantiles.
ROWS_PER_BIN = 32  # Finer quantiles than this would be noise.
MIN_BINS = 64  # Even a small table gets this many bins, or a cut could miss its best place.
BLOCK_CELLS = 2**20  # This many cells are binned at a time, so that X is never copied whole.


class Binner:
    """Turns n x d values into d x n bins. `edges[j, b]` is the upper end of bin b in column j."""

    def __init__(self, edges: np.ndarray) -> None:
        self.edges = edges

    @classmethod
    def learn(cls, X: np.ndarray) -> "Binner":
        """Give each distinct value a bin of its own or, if there are too many, each quantile."""
        rows = None
        if len(X) > MAX_SAMPLE_ROWS:
            rows = np.random.default_rng(0).integers(len(X), size=MAX_SAMPLE_ROWS)
        edges = np.full((X.shape[1], MAX_BINS), np.inf)
        if len(X) <= MAX_BINS:  # Every value gets a bin, so all the columns can be done at once.
            values = np.sort(X.astype(float), axis=0)
            places = np.arange(len(X) - 1)
            between = np.where(values[:-1] < values[1:], edges_after(values, places), np.inf)
            edges[:, places] = np.sort(between, axis=0).T
            return cls(edges)
        parts = int(np.clip(len(X) // ROWS_PER_BIN, MIN_BINS, MAX_BINS))
        for j, column in enumerate(X.T):
            values, counts = distinct(column if rows is None else column[rows])
            if rows is not None and len(values) <= MAX_BINS:
                values, counts = distinct(column)  # A sample would miss the rare values.
            places = np.arange(len(values) - 1)
            if len(values) > MAX_BINS:
                ends = quantile_places(capped(counts, parts), parts - 2)
                # One more cut comes before the largest value.
                places = _widest_gaps(values, np.union1d(ends, places[-1]))
            edges[j, : len(places)] = edges_after(values, places)
        return cls(edges)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        bins = np.empty(X.shape[::-1], dtype=np.uint8)
        step = 1 + BLOCK_CELLS // X.shape[1]
        for start in range(0, len(X), step):
            block = np.require(X[start : start + step], np.float64, ["C", "W"])
            _fill_bins(block, self.edges.copy(), bins, start)
        return bins


def _widest_gaps(values: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Move each cut back to the widest gap in its bin, so that no bin joins two clusters."""
    # A cut is the position of a bin's last value. Halving keeps a gap from overflowing.
    gaps = np.diff(values[: cuts[-1] + 2] / 2)
    starts = np.r_[0, cuts[:-1] + 1]
    widest = np.repeat(np.maximum.reduceat(gaps, starts), cuts + 1 - starts)
    return np.maximum.reduceat(np.arange(len(gaps)) * (gaps == widest), starts)


@kernel()
def _fill_bins(X: np.ndarray, edges: np.ndarray, bins: np.ndarray, offset: int) -> None:
    for j in range(X.shape[1]):
        for i in range(X.shape[0]):
            below = 0
            # This is a binary search with no branch for the CPU to guess.
            for step in (128, 64, 32, 16, 8, 4, 2, 1):
                below += step * (edges[j, below + step - 1] < X[i, j])
            bins[j, offset + i] = MISSING if np.isnan(X[i, j]) else below
