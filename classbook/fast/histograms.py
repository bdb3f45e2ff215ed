"""Growing a tree on gradients. A node's histogram holds its rows' slopes, summed by column and bin.

A row's slopes are C + 1 numbers: the loss's gradient for each of the C scores, and last its
curvature, or second derivative. `newton._slopes` makes them. A histogram has a line of C + 1 sums
for each slot, and a slot is one bin of one column. `tree.py` explains a node's shift and cut.
"""

from typing import NamedTuple

import numpy as np

from classbook.fast.binning import MISSING
from classbook.fast.compiling import kernel
from classbook.fast.tree import CHILD, CUT, FEATURE, LABEL, SHIFT

COLUMN_SHARE = 0.5  # A node chooses its cut from this share of the columns, so that trees differ.
# Each side of a cut needs this much curvature. Two rows with p = 0.5 have it, at p (1 - p) each.
MIN_CURVATURE = 0.5
MIN_GAIN = 0.5  # A cut must gain this much chi squared for each gradient, or it is chance.
MAX_EMPTY_CURVATURE = 1e-9  # Rounding can leave this much in a bin with no rows.
TOTAL = 0  # Every row adds to this slot.
PREFETCH_ROWS = 32  # This many rows are fetched into the cache at once.
ONE = np.uint64(1)  # Unsigned indices need no test for counting from the end.


class Slots(NamedTuple):
    """Where in a histogram each row adds its slopes: at TOTAL, and at its bin in each column.

    A column's first bin is left out, as it holds what the others leave of the total. So a
    category or a word costs time only in the rows that have it.
    """

    # Column j has the histogram's rows from firsts[j] up to firsts[j + 1]. The last is for blanks.
    firsts: np.ndarray
    # Row i adds to the histogram's rows that are listed in places[starts[i] : starts[i + 1]].
    starts: np.ndarray
    places: np.ndarray

    @classmethod
    def of(cls, bins: np.ndarray, n: int) -> "Slots":
        """Return the slots of the first n of the d x rows `bins`."""
        # A column has a slot for each bin from 0 to its highest, and one more for blanks.
        sizes = 2 + np.max(bins, axis=1, where=bins != MISSING, initial=0).astype(np.int64)
        firsts = 1 + np.r_[0, sizes.cumsum()]
        places = n + np.count_nonzero(bins)
        slots = cls(firsts, np.zeros(n + 1, np.uint64), np.full(places, TOTAL, np.uint32))
        _fill_slots(bins, slots)
        return slots


@kernel()
def grow_on_slopes(
    bins: np.ndarray,
    slots: Slots,
    rows: np.ndarray,
    slopes: np.ndarray,
    histograms: np.ndarray,
    penalty: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return a FlatTree's nodes, each with its own number as its LABEL.

    The tree grows depth first on `rows`, which are reordered, to a depth of len(histograms) - 1.
    `histograms` is scratch space. The nodes that wait form a stack, and the node at place i uses
    histograms[i]. Each is held as (node, start, stop, depth), and owns rows[start:stop].
    """
    deepest = len(histograms) - 1
    nodes = np.empty((2 ** (deepest + 1), 5), np.uint32)
    spare = np.empty_like(rows)
    waiting = [(0, 0, len(rows), 0)]
    size = 1
    _count(histograms[0], slots, rows, slopes)
    while waiting:
        node, start, stop, depth = waiting.pop()
        own = histograms[len(waiting)]
        column = -1
        shift = 0
        cut = 255
        if depth < deepest:
            column, shift, cut = _best_cut(own, slots.firsts, penalty, rng)
        nodes[node, FEATURE] = max(column, 0)
        nodes[node, SHIFT] = shift
        nodes[node, CUT] = cut
        nodes[node, CHILD] = node if column < 0 else size
        nodes[node, LABEL] = node
        if column < 0:
            continue
        middle = start
        goes_on = depth + 1 < deepest
        if goes_on:
            middle += _partition(bins[column], shift, cut, rows[start:stop], spare)
        larger = (size, start, middle, depth + 1)
        smaller = (size + 1, middle, stop, depth + 1)
        if middle - start < stop - middle:
            larger, smaller = smaller, larger
        if goes_on:  # Only the smaller side is counted. The larger has what is left.
            other = histograms[len(waiting) + 1]
            _count(other, slots, rows[smaller[1] : smaller[2]], slopes)
            rest = own.reshape(-1)
            part = other.reshape(-1)
            for at in range(len(rest)):
                rest[at] -= part[at]
        waiting.append(larger)
        waiting.append(smaller)
        size += 2
    return nodes[:size].copy()


@kernel()
def _fill_slots(bins: np.ndarray, slots: Slots) -> None:
    firsts, starts, places = slots
    count = 0
    for i in range(len(starts) - 1):
        count += 1  # A row's first place is TOTAL.
        for j in range(len(bins)):
            if bins[j, i]:
                places[count] = min(firsts[j] + bins[j, i], firsts[j + 1] - 1)
                count += 1
        starts[i + 1] = count


@kernel()
def _count(histogram: np.ndarray, slots: Slots, rows: np.ndarray, slopes: np.ndarray) -> None:
    """Fill the histogram afresh, by adding each of these rows' slopes at each of its slots."""
    _, starts, places = slots
    sums = histogram.reshape(-1)
    width = np.uint64(slopes.shape[1])
    sums[:] = 0
    for number, i in enumerate(rows):
        if number % PREFETCH_ROWS == 0:
            # This adds nothing. A deep node's rows lie far apart in memory, and so short a loop
            # fetches many of them into the cache at once, which halves the time.
            for later in rows[number : number + PREFETCH_ROWS]:
                ends = places[starts[later]] + places[starts[later + ONE] - ONE]
                sums[TOTAL] += 0 * (ends + slopes[later, 0])
        own = range(starts[i], starts[i + ONE])
        # Two slopes are added at a time, as they stay in registers.
        for c in range(ONE, width, ONE + ONE):
            first = slopes[i, c - ONE]
            second = slopes[i, c]
            for at in own:
                place = places[at] * width + c
                sums[place - ONE] += first
                sums[place] += second
        if width & ONE:
            last = slopes[i, -1]
            for at in own:
                sums[places[at] * width + width - ONE] += last


@kernel(error_model="numpy")
def _best_cut(
    histogram: np.ndarray, firsts: np.ndarray, penalty: float, rng: np.random.Generator
) -> tuple[int, int, int]:
    """Return the column, shift and cut that gain most. The column is -1 if none gains enough.

    A cut scores |gradient|^2 / (curvature + penalty), summed over its two sides. To be chosen,
    it must beat the undivided node's score by MIN_GAIN for each gradient. The bins move to the
    right side one by one, from the highest down, and the left side is the rest of the total.
    """
    total = histogram[TOTAL]
    C = histogram.shape[1] - 1
    choice = (-1, 0, 255)
    right = np.empty(C + 1)
    if total[C] < 2 * MIN_CURVATURE:
        return choice
    best = MIN_GAIN * C
    d = len(firsts) - 1
    for c in range(C):
        best += total[c] ** 2 / (total[C] + penalty)
    certain = int(rng.random() * d)  # One column at least is tried.
    for j in range(d):
        if rng.random() > COLUMN_SHARE and j != certain:
            continue
        first = firsts[j]
        missing = firsts[j + 1] - 1
        has_missing = histogram[missing, C] > MAX_EMPTY_CURVATURE
        for shift in range(1 + has_missing):  # Missing values are sent right, and then left.
            right[:] = 0
            for b in range(missing - shift, first, -1):
                if histogram[b, C] <= MAX_EMPTY_CURVATURE:
                    continue
                left_squares = right_squares = 0.0
                for c in range(C):
                    right[c] += histogram[b, c]
                    right_squares += right[c] ** 2
                    left_squares += (total[c] - right[c]) ** 2
                right[C] += histogram[b, C]
                left = total[C] - right[C]
                score = left_squares / (left + penalty) + right_squares / (right[C] + penalty)
                if score > best and min(left, right[C]) >= MIN_CURVATURE:
                    # A node that saw no missing value sends them to its heavier side.
                    side = shift if has_missing else int(left > right[C])
                    # Bin b - first is the lowest to go right, and the shift raises every bin. If
                    # b is the blanks' slot, they alone go right.
                    cut = MISSING - 1 if b == missing else b - first - 1 + side
                    best = score
                    choice = (j, side, cut)
    return choice


@kernel()
def _partition(bins: np.ndarray, shift: int, cut: int, rows: np.ndarray, spare: np.ndarray) -> int:
    """Move the left-going rows to the front, keeping their order. Return their number."""
    left = right = np.uint64(0)
    for row in rows:
        rows[left] = row
        spare[right] = row
        goes_right = np.uint64((int(bins[row]) + shift) & 255 > cut)
        left += ONE - goes_right
        right += goes_right
    for i in range(right):
        rows[left + i] = spare[i]
    return int(np.int64(left))
