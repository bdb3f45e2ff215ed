"""How far a class's rows lie in clumps, as they do around the originals of oversampling.

Rows are *crowded* if their nearest neighbours are far nearer than their further ones. `_crowding`
measures that. `_unexplained_crowding` divides it by what such columns would give by nature, and
each class's figure is then compared with another class's.
"""

import numpy as np
from numpy.typing import NDArray

from classbook.classify.validation.class_sizes import MAX_CLASSES
from classbook.classify.validation.coded import CodedColumn, factorize_rows, first_rows
from classbook.classify.validation.distances import StandardDistances, varied_cells
from classbook.classify.validation.segments import some_rows

MAX_ROWS = 20_000
PROBE_ROWS = 200
SAMPLES = 4  # The crowding of one sample is off by about a tenth, so this many are averaged.
# This much crowding is enough if a class is also straight, off the grid or repetitive.
MIN_RATIO_WITH_A_SECOND_SIGN = 1.25
MAX_NATURAL_CROWDING = 1.5  # A class that is more crowded has near copies or visits.
MIN_CLUMPED_ROWS = 20  # Fewer rows have too few neighbours to show clumps.
MIN_CROWDING = 0.01


def crowding_ratios(columns: list[CodedColumn], y: NDArray) -> tuple[dict[int, float], int]:
    """Return each class's crowding as a multiple of the loosest class's, and that class.

    Equal rows count once, as they would make a class of few values look crowded.
    """
    rows = first_rows(factorize_rows(columns))
    classes = np.flatnonzero(np.bincount(y[rows]) >= MIN_CLUMPED_ROWS).tolist()
    if not 2 <= len(classes) <= MAX_CLASSES or not (cells := varied_cells(columns)):
        return {}, 0
    points = StandardDistances.of(cells)
    samples = {k: some_rows(rows[y[rows] == k], MAX_ROWS) for k in classes}
    crowding = {k: _unexplained_crowding(points, sample) for k, sample in samples.items()}
    loosest = min(classes, key=crowding.__getitem__)
    return {k: crowding[k] / max(1, crowding[loosest]) for k in classes if k != loosest}, loosest


def is_crowded(cells: list[CodedColumn], rows: NDArray, real_rows: NDArray) -> bool:
    """Say whether some rows are crowded enough to confirm that their odd values were interpolated.

    That cannot be told if the `real_rows` are crowded too, as near copies and visits make them.
    """
    points = StandardDistances.of(cells)
    natural = _unexplained_crowding(points, some_rows(real_rows, MAX_ROWS))
    if natural > MAX_NATURAL_CROWDING:
        return False
    return crowding_ratio(points, rows, real_rows) > MIN_RATIO_WITH_A_SECOND_SIGN


def crowding_ratio(points: StandardDistances, rows: NDArray, real_rows: NDArray) -> float:
    """Return the crowding of some rows, as a multiple of that of as many `real_rows`."""
    if min(len(rows), len(real_rows)) < MIN_CLUMPED_ROWS:
        return 1.0
    rng = np.random.default_rng(0)
    count = min(len(rows), MAX_ROWS)

    def mean_crowding(among: NDArray) -> float:
        samples = [rng.permutation(among)[:count] for _ in range(SAMPLES)]
        return float(np.mean([_unexplained_crowding(points, sample) for sample in samples]))

    return mean_crowding(rows) / max(1, mean_crowding(real_rows))


def _unexplained_crowding(table: StandardDistances, rows: NDArray) -> float:
    """Return the rows' crowding as a multiple of what a class of their sort has by nature.

    Columns that follow from each other crowd any rows, and so do columns with few values. So the
    rows are compared with normal ones of their covariance, and with their own columns shuffled.
    """
    rng = np.random.default_rng(0)
    numbers = table.numbers[rows]
    categories = table.categories[rows]
    covariance = np.atleast_2d(np.cov(numbers.T))
    normal = rng.multivariate_normal(numbers.mean(axis=0), covariance, len(rows), "ignore")
    natural = max(
        _crowding(StandardDistances(twin, rng.permuted(categories, axis=0)))
        for twin in (normal, rng.permuted(numbers, axis=0))
    )
    return _crowding(StandardDistances(numbers, categories)) / max(natural, MIN_CROWDING)


def _crowding(distances: StandardDistances) -> float:
    """Return ln(distance to a further neighbour / distance to the nearest), which no scale changes.

    It is large for rows in tight clumps or along lines, as it is inversely proportional to the
    number of dimensions in which the rows vary at close range.
    """
    rows = np.arange(len(distances.numbers))
    further = int(1.5 * np.sqrt(len(rows)))  # This lies beyond the rows made from one original.
    nearest = np.partition(distances.between(rows[:PROBE_ROWS], rows), [1, further], axis=1)
    return float(np.log(nearest[:, further].mean() / nearest[:, 1].mean()))
