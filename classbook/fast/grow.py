"""Growing a tree a level at a time, with that level's split searches shared among threads.

Each node owns a slice of `rows`, and of the `weights` and `classes` that travel with them.
One search is one node and one column, and its result has a place of its own, so the
tree is the same on any number of threads.
"""

import numpy as np
from numba import prange

from classbook.fast.compiling import kernel
from classbook.fast.split import best_cut, new_scratch
from classbook.fast.tree import CHILD, CUT, FEATURE, LABEL, LEAF_CUT, SHIFT

# These are the columns of `spans`: a node's slice of `rows`, and how many classes it holds.
START, STOP, CLASSES = range(3)
# These make the "minimal standard" random generator (Park and Miller, 1993).
LEHMER_FACTOR = 48271
LEHMER_MODULUS = 2**31 - 1


@kernel()
def grow(
    bins: np.ndarray,
    y: np.ndarray,
    K: int,
    all_weights: np.ndarray,
    lightest: float,
    power: float,
    max_depth: int,
    tries: int,
    seed: int,
    threads: int,
) -> tuple[np.ndarray, int]:
    """Return the nodes and depth of a tree that tries `tries` random columns at each node.

    `bins` is d x n, and y holds n classes from 0 to K - 1. The cuts are chosen by the rows that
    weigh more than `lightest`, with their weights raised to `power`.
    """
    rows, weights = _heavy_rows(all_weights, lightest, power)
    d = len(bins)
    most = min(2 * len(rows), 2 ** (min(max_depth, 40) + 1))
    nodes = np.empty((most, 5), np.uint32)
    spans = np.empty((most, 3), np.int64)
    classes = np.empty(len(rows), np.uint32)
    # A node has no more classes than rows, so its class totals fit at the start of its slice.
    totals = np.empty(len(rows))
    node_data = rows, classes, weights, totals
    spare_rows = np.empty_like(rows)
    spare_weights = np.empty_like(weights)
    columns = np.arange(d)
    # `_tally` uses this to map each class to its number within one node.
    numbers = np.full(K, -1)
    scratch = new_scratch(K)
    spans[0, START] = 0
    spans[0, STOP] = len(rows)
    first = 0
    size = 1
    depth = 0
    while True:
        # Nodes `first` to `size` - 1 are this level. Each starts as a leaf, and the first `count`
        # places of `level` list those that may be split.
        level = np.empty(size - first, np.int64)
        count = 0
        for node in range(first, size):
            _tally(spans[node], y, node_data, numbers)
            nodes[node, FEATURE] = 0
            nodes[node, SHIFT] = 0
            nodes[node, CUT] = LEAF_CUT
            nodes[node, CHILD] = node
            nodes[node, LABEL] = 0
            level[count] = node
            count += depth < max_depth and spans[node, CLASSES] > 1
        # Draw `tries` columns for each of those nodes, and find the best cut on each.
        chosen = np.empty((count, tries), np.int64)
        for i in range(count):
            for slot in range(tries):  # These are the first steps of a shuffle.
                seed = seed * LEHMER_FACTOR % LEHMER_MODULUS
                other = slot + seed % (d - slot)
                columns[slot], columns[other] = columns[other], columns[slot]
                chosen[i, slot] = columns[slot]
        found = np.empty((count, tries, 3))
        searches = bins, spans, level, chosen, found
        if threads > 1:
            _search_together(searches, node_data, K, threads)
        else:  # Numba's threads stay out of it, so that several trees can be grown at once.
            _search_share(searches, node_data, scratch, np.int64(0), threads)

        # Split each node by its best cut. The children form the next level.
        first = size
        for i in range(count):
            node = level[i]
            slot = int(found[i, :, 0].argmax())
            feature = chosen[i, slot]
            score = found[i, slot, 0]
            shift = int(found[i, slot, 1])
            cut = int(found[i, slot, 2])
            # If no chosen column divides the node, any other will do.
            for _ in range(d - 1 if score == 0 and tries < d else 0):
                feature = (feature + 1) % d
                score, shift, cut = _search(bins[feature], spans[node], node_data, scratch)
                if score > 0:
                    break
            if score > 0:
                start = spans[node, START]
                stop = spans[node, STOP]
                own = rows[start:stop], weights[start:stop]
                middle = start + _partition(
                    bins[feature], shift, cut, own, spare_rows, spare_weights
                )
                nodes[node, FEATURE] = feature
                nodes[node, SHIFT] = shift
                nodes[node, CUT] = cut
                nodes[node, CHILD] = size
                spans[size, START] = start
                spans[size, STOP] = middle
                spans[size + 1, START] = middle
                spans[size + 1, STOP] = stop
                size += 2
        if size == first:
            _label_leaves(nodes[:size], spans, rows, y, K, all_weights)
            return nodes[:size].copy(), depth
        depth += 1


@kernel()
def _heavy_rows(all_weights: np.ndarray, lightest: float, power: float) -> tuple:
    """Return the rows that choose the cuts, and their weights raised to `power`."""
    rows = np.empty(len(all_weights), np.uint32)
    weights = np.empty(len(all_weights))
    count = 0
    for row, weight in enumerate(all_weights):
        rows[count] = row
        weights[count] = weight
        count += weight > lightest
    rows = rows[:count]
    weights = weights[:count]
    if power == 0.75:  # This is the usual case, for which two roots are quicker.
        weights = np.sqrt(weights * np.sqrt(weights))
    elif power != 1:
        weights = weights**power
    # As multiples of 2^-52, weights that sum to 1 add and subtract without rounding.
    return rows, np.ceil(weights * (2.0**52 / weights.sum())) * 2.0**-52


@kernel()
def _tally(span: np.ndarray, y: np.ndarray, node_data: tuple, numbers: np.ndarray) -> None:
    """Renumber a node's classes and total them. Deep nodes hold few, so their histograms narrow."""
    rows, classes, weights, totals = node_data
    start = span[START]
    count = 0
    numbers[:] = -1
    for i in range(start, span[STOP]):
        label = y[rows[i]]
        if numbers[label] < 0:
            numbers[label] = count
            totals[start + count] = 0.0
            count += 1
        classes[i] = numbers[label]
        totals[start + numbers[label]] += weights[i]
    span[CLASSES] = count


@kernel()
def _label_leaves(
    nodes: np.ndarray,
    spans: np.ndarray,
    rows: np.ndarray,
    y: np.ndarray,
    K: int,
    weights: np.ndarray,
) -> None:
    """Give each leaf its heaviest class, by the true weights: no tree is then worse than chance."""
    totals = np.zeros(K)
    for node in range(len(nodes)):
        if nodes[node, CHILD] == node:
            totals[:] = 0.0
            for row in rows[spans[node, START] : spans[node, STOP]]:
                totals[y[row]] += weights[row]
            nodes[node, LABEL] = totals.argmax()


# Never cached apart from `grow`. If `grow` were compiled against a cached copy, as when two
# processes compile at once, Numba would later load it without starting its threads, and crash.
@kernel(parallel=True, cache=False)
def _search_together(searches: tuple, node_data: tuple, K: int, threads: int) -> None:
    bins, spans, level, chosen, found = searches  # A parallel loop cannot take in a whole tuple.
    rows, classes, weights, totals = node_data
    for thread in prange(threads):
        own = (bins, spans, level, chosen, found)
        data = (rows, classes, weights, totals)
        _search_share(own, data, new_scratch(K), np.int64(thread), threads)


@kernel()
def _search_share(
    searches: tuple, node_data: tuple, scratch: tuple, thread: int, threads: int
) -> None:
    """Fill one thread's share of `found`: (score, shift, cut) by node and chosen column."""
    bins, spans, level, chosen, found = searches
    for task in range(thread, chosen.size, threads):
        i, slot = divmod(task, chosen.shape[1])
        result = _search(bins[chosen[i, slot]], spans[level[i]], node_data, scratch)
        found[i, slot, 0], found[i, slot, 1], found[i, slot, 2] = result


@kernel()
def _search(
    column: np.ndarray, span: np.ndarray, node_data: tuple, scratch: tuple
) -> tuple[float, int, int]:
    rows, classes, weights, totals = node_data
    own = slice(span[START], span[STOP])
    own_totals = totals[span[START] :][: span[CLASSES]]
    return best_cut(column, rows[own], classes[own], weights[own], own_totals, scratch)


@kernel()
def _partition(
    column: np.ndarray,
    shift: int,
    cut: int,
    own: tuple,
    spare_rows: np.ndarray,
    spare_weights: np.ndarray,
) -> int:
    """Move a node's left-going rows to the front, keeping their order. Return their number.

    Blanks are in bin 255. A `shift` of 1 wraps them round to 0, and so sends them left.
    """
    rows, weights = own
    left = right = 0
    for i in range(len(rows)):
        # Writing to both sides, and advancing one, avoids a branch that is a coin toss.
        row = rows[i]
        weight = weights[i]
        rows[left] = row
        weights[left] = weight
        spare_rows[right] = row
        spare_weights[right] = weight
        goes_right = (int(column[row]) + shift) & 255 > cut
        left += not goes_right
        right += goes_right
    for i in range(right):
        rows[left + i] = spare_rows[i]
        weights[left + i] = spare_weights[i]
    return left
