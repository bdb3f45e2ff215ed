"""The traces that oversampling leaves in a class's size and shape, where no row shows it.

Rows are *crowded* if their nearest neighbours are far nearer than their further ones, as in clumps
around a few originals. `_crowding` measures that. `_unexplained_crowding` divides it by what such
columns would give by nature, and each class's figure is then compared with another class's.

`crowded_classes` names the classes for which a table is refused. It goes by their *clumping*, which
is their crowding times their repetition. `filled_up_classes` looks only at the classes' sizes.
"""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from classbook.classify.validation.coded import CodedColumn, factorize_rows, first_rows
from classbook.classify.validation.copies import exact_copies
from classbook.classify.validation.distances import StandardDistances, varied_cells
from classbook.classify.validation.repetition import repetition_ratio
from classbook.classify.validation.segments import some_rows
from classbook.classify.validation.straightness import straight_classes

# People ask for a class to be filled up to such a share of the largest.
ROUND_SHARES = np.r_[np.arange(2, 11) / 10, 0.25, 0.75]
NEARLY = 0.05  # ADASYN misses the size of the largest class by up to this share.
# A random split leaves two equal classes, of n rows together, about sqrt(n) / 2 apart in size.
# Classes within three times that, which is this many times sqrt(n), count as equal.
SPLIT_ERRORS = 1.5
MIN_ROWS = 200  # The crowding of fewer varies too much by chance to be the only sign.
MAX_ROWS = 20_000
MAX_CLASSES = 100  # With more classes, each is too small for anyone to have oversampled it.
PROBE_ROWS = 200
SAMPLES = 4  # The crowding of one sample is off by about a tenth, so this many are averaged.
# A class must be this many times as clumped as another. Real classes differ by more than two times
# in under one table of 500, and oversampled ones differ by up to 30.
MIN_CLUMPING = 3
MIN_CLUMPING_IF_FILLED_UP = 2
# This much crowding is enough if a class is also straight, off the grid or repetitive.
MIN_RATIO_WITH_A_SECOND_SIGN = 1.25
MAX_NATURAL_CROWDING = 1.5  # A class that is more crowded has near copies or visits.
MIN_CLUMPED_ROWS = 20  # Fewer rows have too few neighbours to show clumps.
MIN_CROWDING = 0.01


def filled_up_classes(y: NDArray) -> list[int]:
    """Return the classes that are about as large as the largest other, or a round share of it."""
    sizes = np.bincount(y)
    *_, second, first = sorted([0, *sizes.tolist()])
    others = np.where(sizes == first, second, first)
    is_round = np.abs(sizes[:, None] - ROUND_SHARES * others[:, None]) < 1
    return np.flatnonzero(_are_as_large(sizes, others) | is_round.any(axis=1)).tolist()


def _are_as_large(sizes: NDArray | int, others: NDArray | int) -> NDArray:
    leeway = np.maximum(NEARLY * others, SPLIT_ERRORS * np.sqrt(sizes + others))
    return np.abs(sizes - others) <= leeway


def crowded_classes(columns: list[CodedColumn], y: NDArray, filled_up: Collection[int]) -> list:
    """Return the classes whose rows lie in tighter clumps than real rows would."""
    sizes = np.bincount(y)
    ratios, loosest = _crowding_ratios(columns, y)
    crowded = [k for k, ratio in ratios.items() if ratio > MIN_RATIO_WITH_A_SECOND_SIGN]
    if not crowded:
        return []
    found = set(crowded).intersection(straight_classes(columns, y))

    # Made rows either lie close together or repeat each other, so the two ratios are multiplied.
    large = [k for k in crowded if sizes[k] >= MIN_ROWS]
    clumping = {k: ratios[k] * _extra_repetition(columns, y, k, loosest) for k in large}
    found.update(k for k in large if clumping[k] > MIN_CLUMPING)
    suspects = [k for k in ratios if sizes[k] >= MIN_ROWS and k in filled_up]
    clumped = [k for k in suspects if clumping.get(k, 1) > MIN_CLUMPING_IF_FILLED_UP]
    # One such class among many is only unlike the others: oversampling would have filled them all.
    if 2 * len(clumped) > len(suspects):
        found.update(clumped)
    return sorted(found)


def _crowding_ratios(columns: list[CodedColumn], y: NDArray) -> tuple[dict[int, float], int]:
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


def _extra_repetition(columns: list[CodedColumn], y: NDArray, k: int, real_class: int) -> float:
    """Return how many times as much class `k` repeats itself as a real class does, or else 1.

    It may repeat whole rows, or only their coarse columns.
    """
    rows = np.flatnonzero(y == k)
    real_rows = np.flatnonzero(y == real_class)
    cases = exact_copies(columns, y)
    own, usual = (len(each) / len(np.unique(cases[each])) for each in (rows, real_rows))
    ratios = [1.0, own / usual]
    # A sample of a larger class has few of each subject's rows, so it would repeat too little.
    if len(rows) > len(real_rows) or _are_as_large(len(rows), len(real_rows)):
        ratios.append(repetition_ratio(varied_cells(columns), rows, real_rows))
    return max(ratios)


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
