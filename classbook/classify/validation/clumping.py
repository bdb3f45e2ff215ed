"""The classes that look oversampled though no row shows it. A table that has one is refused.

A class's *clumping* is its crowding (`crowding.py`) times its repetition (`repetition.py`), each as
a multiple of another class's. Made rows either lie close together or repeat each other.
"""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from classbook.classify.validation.class_sizes import are_as_large
from classbook.classify.validation.coded import CodedColumn
from classbook.classify.validation.copies import exact_copies
from classbook.classify.validation.crowding import MIN_RATIO_WITH_A_SECOND_SIGN, crowding_ratios
from classbook.classify.validation.distances import varied_cells
from classbook.classify.validation.kinship import classes_of_kin, classes_without_kin
from classbook.classify.validation.repetition import repetition_ratio
from classbook.classify.validation.straightness import MIN_Z, MIN_Z_WITH_A_SECOND_SIGN, straightness
from classbook.classify.validation.unevenness import uneven_classes

MIN_ROWS = 200  # The crowding of fewer varies too much by chance to be the only sign.
# A class must be this many times as clumped as another. Real classes differ by more than two times
# in under one table of 500, and oversampled ones differ by up to 30.
MIN_CLUMPING = 3
MIN_CLUMPING_IF_FILLED_UP = 2


def clumped_classes(
    columns: list[CodedColumn], y: NDArray, filled_up: Collection[int], undone: Collection[int]
) -> list[int]:
    """Return the classes whose rows lie in tighter clumps than real rows would.

    Any of these signs will do. A class is very straight, or fairly straight and somewhat crowded.
    It is very clumped. Its rows come in families. Or its size looks `filled_up`, and it is fairly
    clumped or uneven. But a class that has no families at all is cleared.
    """
    sizes = np.bincount(y)
    ratios, loosest = crowding_ratios(columns, y)
    crowded = [k for k, ratio in ratios.items() if ratio > MIN_RATIO_WITH_A_SECOND_SIGN]

    # In a class whose oversampling was `undone`, a few made rows stand for the originals that are
    # missing. They still lie on lines, which does no harm unless they are crowded too.
    straight = [
        k
        for k, z in straightness(columns, y).items()
        if (z > MIN_Z and k not in undone) or (z > MIN_Z_WITH_A_SECOND_SIGN and k in crowded)
    ]

    large = [k for k in crowded if sizes[k] >= MIN_ROWS]
    clumping = {k: ratios[k] * _extra_repetition(columns, y, k, loosest) for k in large}
    very_clumped = [k for k in large if clumping[k] > MIN_CLUMPING]

    suspects = [k for k in ratios if sizes[k] >= MIN_ROWS and k in filled_up]
    fairly_clumped = [k for k in suspects if clumping.get(k, 1) > MIN_CLUMPING_IF_FILLED_UP]
    # One such class among many is only unlike the others: oversampling would have filled them all.
    if 2 * len(fairly_clumped) <= len(suspects):
        fairly_clumped = []

    uneven = uneven_classes(columns, y, {*filled_up} - {*undone})
    with_a_sign = {*straight, *very_clumped, *fairly_clumped, *uneven}
    cleared = {*classes_without_kin(columns, y, with_a_sign)} - {*undone}
    return sorted({*(with_a_sign - cleared), *classes_of_kin(columns, y)})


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
    if len(rows) > len(real_rows) or are_as_large(len(rows), len(real_rows)):
        ratios.append(repetition_ratio(varied_cells(columns), rows, real_rows))
    return max(ratios)
