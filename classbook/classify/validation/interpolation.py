"""Rows that lie on the line between two others of their class, as those that SMOTE makes do."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from classbook.classify.validation.coded import CodedColumn, most_varied

NEIGHBOURS = 100  # among which the two ends are sought
MAX_COLUMNS = 12  # Rows that lie on a line in all the columns do so in these too.
MIN_CLASS_ROWS = 12
MAX_CLASSES = 100  # With more, classes are too small for anyone to have interpolated in them.
PROBE_ROWS = 24  # of each class, of which so many must lie on a line before the rest are searched
MIN_PROBE_HITS = 3
MIN_SHARE = 0.15  # of a class. Fewer are natural, as ratios with a common divisor can be.
ROWS_AT_ONCE = 64
MAX_PASSES = 5
MAX_DECIMALS = 6
FLOAT32_ERROR = 2e-7  # Many programs interpolate in 32 bits.
# A number's step is its last decimal. A row may miss the line by this many, as it has been rounded.
MAX_MISS = 1.5
MIN_STEPS = 15  # in a column's standard deviation, for it to show a line at all
MAX_STEP_RATIO = 100  # A column that is so much coarser than two others would only blur them.
MAX_CHANCE = 0.05  # that some pair of a row's neighbours passes as close by luck


def interpolated_rows(columns: list[CodedColumn], y: NDArray, rows: NDArray) -> NDArray:
    """Return those of the `rows` that were interpolated, if some classes have them and some not."""
    numbers = [column for column in columns if column.kind == "number" and not column.is_dated]
    numbers = most_varied(numbers, MAX_COLUMNS)
    if len(numbers) < 2 or not 0 < y.max() < MAX_CLASSES:
        return rows[:0]
    X = np.column_stack([column.values[column.codes] for column in numbers])
    members = [rows[y[rows] == k] for k in range(y.max() + 1)]
    found = [own[_interpolated_in_class(X[own])] for own in members]
    # If every class has them, the columns depend on each other.
    return rows[:0] if all(map(len, found)) else np.concatenate(found)


def _interpolated_in_class(X: NDArray) -> NDArray:
    """Return the positions of such rows among one class's."""
    rows = np.arange(len(X))
    if len(X) < MIN_CLASS_ROWS:
        return rows[:0]
    points = _in_steps(X)
    if points.shape[1] < 2:
        return rows[:0]
    probes = np.random.default_rng(0).permutation(rows)[:PROBE_ROWS]
    if _lie_between(points, probes).sum() < MIN_PROBE_HITS:
        return rows[:0]
    # Where interpolated rows crowd out a row's two ends, those show once the others have gone.
    left = rows
    for _ in range(MAX_PASSES):
        is_between = _lie_between(points[left], np.arange(len(left)))
        left = left[~is_between]
        if not is_between.any() or len(left) < 3:
            break
    is_natural = len(left) > (1 - MIN_SHARE) * len(X) or len(left) < 3
    return rows[:0] if is_natural else np.delete(rows, left)


def _in_steps(X: NDArray) -> NDArray:
    """Return the columns that are precise enough to show a line, each in units of its step."""
    X = X[:, np.isnan(X).mean(axis=0) < 0.5]
    sample = np.nan_to_num(X[:: 1 + len(X) // 1000])
    steps = np.zeros(X.shape[1])
    with np.errstate(all="ignore"):  # A column that overflows shows no line.
        for decimals in range(MAX_DECIMALS, -1, -1):
            steps[(sample.round(decimals) == sample).all(axis=0)] = 10.0**-decimals
        steps = np.maximum(steps, FLOAT32_ERROR * np.abs(sample).max(axis=0))
        points = np.nan_to_num((X - np.nanmean(X, axis=0)) / steps)
        spreads = np.nan_to_num(points.std(axis=0), posinf=0)
    second_finest = np.sort(spreads)[-2:].min(initial=np.inf)
    return points[:, spreads >= max(MIN_STEPS, second_finest / MAX_STEP_RATIO)]


def _lie_between(points: NDArray, rows: NDArray) -> NDArray:
    """Mark the rows that lie between two other points."""
    scaled = points / points.std(axis=0).clip(min=1)
    tree = KDTree(scaled, balanced_tree=False, compact_nodes=False)
    k = min(NEIGHBOURS, len(points))
    marks = []
    for part in np.array_split(rows, 1 + len(rows) // ROWS_AT_ONCE):
        neighbours = tree.query(scaled[part], k)[1]
        directions = scaled[neighbours] - scaled[part, None]
        directions /= np.linalg.norm(directions, axis=2, keepdims=True).clip(min=1e-300)
        # The two ends are the neighbours in the most nearly opposite directions.
        cosines = directions @ directions.transpose(0, 2, 1)
        pairs = np.divmod(cosines.reshape(len(part), -1).argmin(axis=1), k)
        start, end = (points[neighbours[np.arange(len(part)), places]] for places in pairs)
        marks.append(_is_on_line(points[part], start, end, n_pairs=k * (k - 1) / 2))
    return np.concatenate(marks)


def _is_on_line(x: NDArray, start: NDArray, end: NDArray, n_pairs: float) -> NDArray:
    """Mark the rows for which x = start + t (end - start) with 0 < t < 1, and not by luck."""
    line = end - start
    t = np.sum((x - start) * line, axis=1) / np.sum(line**2, axis=1).clip(min=1)
    miss = np.abs(start + t[:, None] * line - x).max(axis=1)
    # The longest side settles t. In each other column, luck must hit a window of 2 MAX_MISS.
    windows = 2 * MAX_MISS / np.abs(line).clip(min=2 * MAX_MISS)
    chance = n_pairs * windows.prod(axis=1) / windows.min(axis=1)
    return (t > 0) & (t < 1) & (miss <= MAX_MISS) & (chance < MAX_CHANCE)
