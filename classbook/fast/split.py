"""The best cut of one node on one column, by the Gini index."""

import numpy as np

from classbook.fast.binning import MISSING
from classbook.fast.compiling import kernel

# Skipping the zeros of a column pays where nine rows in ten hold one. The first rows tell.
PROBE_ROWS = 32
MAX_NONZERO_PROBES = 3


@kernel()
def new_scratch(K: int) -> tuple:
    """Return one thread's working arrays. `best_cut` leaves them ready for the next call."""
    histogram = np.zeros(256 * K)  # It holds the weight of each class in each bin.
    filled = np.zeros(256, dtype=np.bool_)  # It flags the bins that hold any.
    order = np.zeros(256, np.uint32)  # It lists those bins, the lowest first.
    left = np.zeros(K)  # It holds the weight of each class on the left of a cut.
    return histogram, filled, order, left


@kernel(error_model="numpy")
def best_cut(
    column: np.ndarray,
    rows: np.ndarray,
    classes: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
    scratch: tuple,
) -> tuple[float, int, int]:
    """Return (score, shift, cut), with a score of 0 if the column cannot divide the node.

    A row goes right if (bin + shift) mod 256 > cut. Missing values are in the last bin, 255. So
    they go right if the shift is 0, and wrap round to the left if it is 1.

    `classes` numbers the node's own classes from 0, and `totals` holds their weights.
    Minimising the weighted Gini index is maximising sum_k L_k^2 / L + sum_k R_k^2 / R,
    for the class weights L_k and R_k on the two sides.
    """
    histogram, filled, order, left = scratch
    K = np.uint32(len(totals))  # Unsigned indices need no test for counting from the end.
    _fill_histogram(column, rows, classes, weights, totals, scratch)
    has_missing = filled[MISSING]
    count = _list_filled_bins(filled, order)

    total = totals.sum()
    best = 0.0
    chosen_shift = 0
    chosen_cut = 0
    # Each sweep moves the bins to the left, one by one. The second starts with the missing values.
    for shift in range(1 + has_missing):
        left[:K] = 0.0
        left_weight = 0.0
        for place in range(count - 1):
            value = order[place - shift] if place >= shift else np.uint32(MISSING)
            left_squares = right_squares = 0.0
            for k in range(K):
                weight = histogram[value * K + np.uint32(k)]
                left[k] += weight
                left_weight += weight
                left_squares += left[k] * left[k]
                right_squares += (totals[k] - left[k]) * (totals[k] - left[k])
            right_weight = total - left_weight
            score = left_squares / left_weight + right_squares / right_weight
            if score > best:
                # The cut lies midway between the last bin on the left and the first on the right.
                # Both are numbered as they are after the shift.
                low = (int(value) + shift) & 255
                high = int(order[place + 1 - shift]) + shift
                # A node that saw no missing value sends them to its heavier side. Adding 1 to both
                # the shift and the cut moves them to the left, and moves no other bin.
                extra = int(not has_missing and left_weight > right_weight)
                best = score
                chosen_shift = shift + extra
                chosen_cut = (low + high - 1) // 2 + extra
                # This cut parts the missing values from all the known ones.
                if has_missing and place == (0 if shift else count - 2):
                    chosen_cut = 0 if shift else MISSING - 1
    for place in range(count):
        for k in range(K):
            histogram[order[place] * K + np.uint32(k)] = 0.0
    return best, chosen_shift, chosen_cut


@kernel(inline="always")
def _list_filled_bins(filled: np.ndarray, order: np.ndarray) -> int:
    """Write the flagged bins into `order`, clear their flags, and return their number."""
    count = 0
    # A small node fills few bins, so the flags are read eight at a time.
    for word, eight_flags in enumerate(filled.view(np.uint64)):
        if eight_flags:
            for b in range(8 * word, 8 * word + 8):
                order[count] = b
                count += filled[b]
                filled[b] = False
    return count


@kernel(inline="always")
def _fill_histogram(
    column: np.ndarray,
    rows: np.ndarray,
    classes: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
    scratch: tuple,
) -> None:
    """Total the weights by bin and class, and flag the bins that hold any."""
    histogram, filled, _, _ = scratch
    K = np.uint32(len(totals))
    # A rare category's column is mostly 0. Bin 0 then gets what the other bins leave of the totals.
    if _mostly_zero(column, rows):
        histogram[:K] = totals
        for i in range(len(rows)):
            value = column[rows[i]]
            if value:
                histogram[value * K + classes[i]] += weights[i]
                histogram[classes[i]] -= weights[i]
                filled[value] = True
        filled[0] = True
        return
    # With this many rows, the bins are quicker to check than the rows.
    is_large = len(rows) > 256 * len(totals)
    for i in range(len(rows)):
        value = column[rows[i]]
        histogram[value * K + classes[i]] += weights[i]
        if not is_large:
            filled[value] = True
    if is_large:
        for b in range(256):
            filled[b] = histogram[b * K : (b + 1) * K].any()


@kernel(inline="always")
def _mostly_zero(column: np.ndarray, rows: np.ndarray) -> bool:
    """Guess from the first rows. The guess changes the speed, and never the result.

    That holds because `grow.py` rounds the weights so that their sums and differences are exact.
    """
    if len(rows) < PROBE_ROWS:
        return False
    n_nonzero = 0
    for row in rows[:PROBE_ROWS]:
        n_nonzero += column[row] > 0
    return n_nonzero <= MAX_NONZERO_PROBES
