"""The inputs on which BoostedDT is checked. Each family is drawn from the checks' seed."""

from dataclasses import replace
from typing import Any

import numpy as np

from cases import (
    classes,
)
from session import seeded
from watching import BoostCase

NO_QUERIES = np.empty((0, 1))
FEW_QUERIES = 4


def _bands(rng: np.random.Generator, n: int, K: int, noise: float, **more: Any) -> BoostCase:
    """Return x = 1..n, where each class holds a band of x but for a share of stray labels."""
    while True:
        y = rng.permutation(K)[np.arange(n) * K // n]
        strays = rng.choice(n, round(noise * n), replace=False)
        y[strays] = (y[strays] + rng.integers(1, K, len(strays))) % K
        no_perfect_tree = np.count_nonzero(np.diff(y)) >= 2 ** more["depth"]
        if len(set(y)) == K and (no_perfect_tree or not noise):
            return BoostCase(np.arange(1, n + 1)[:, None], y, NO_QUERIES, **more)


def _clouds(rng: np.random.Generator, n: int, K: int, **more: Any) -> BoostCase:
    """Return overlapping classes in three columns, each of which holds 1..n in some order."""
    y = np.r_[0, 1, 0, 1, 0, rng.permutation(classes(rng, n - 5, K))]
    points = rng.normal(size=(K, 3))[y] + rng.normal(size=(n, 3))
    # Labels alternate along this line, so no tree is perfect.
    points[:5] = np.arange(5)[:, None] / 9
    return BoostCase(points.argsort(axis=0).argsort(axis=0) + 1, y, NO_QUERIES, **more)


def _briefly(case: BoostCase) -> BoostCase:
    """Predict only a few rows: code that asks each tree about one row at a time is slow."""
    return replace(case, queries=case.X[:: len(case.X) // FEW_QUERIES], shrinks=False)


@seeded
def ordinary(rng: np.random.Generator) -> list[BoostCase]:
    """Return small cases with a few classes, rounds and levels."""
    small = [_bands(rng, n, 2 + n % 2, 0.2, rounds=3, depth=1) for n in (8, 9, 11, 15)]
    shapes = [(24 + 2 * i, 2 + i % 4, 2 + i % 6, 1 + i % 3 // 2) for i in range(18)]
    return small + [_clouds(rng, n, K, rounds=T, depth=depth) for n, K, T, depth in shapes]


@seeded
def large(rng: np.random.Generator) -> list[BoostCase]:
    """Rows enough for a resampler's draws to show its weights."""
    shapes = (3, 1), (3, 2), (5, 2)
    return [_briefly(_bands(rng, 2000, K, 0.2, rounds=4, depth=d)) for K, d in shapes]


@seeded
def sampled(rng: np.random.Generator) -> list[BoostCase]:
    """A resampler's trees are often useless on few rows, which leaves its vote little to show."""
    return [_clouds(rng, 150, 3 + i % 3, rounds=4 + i % 2 * 2, depth=2) for i in range(6)]


@seeded
def long_runs(rng: np.random.Generator) -> list[BoostCase]:
    """Return cases of the default settings, of many classes, and of a single round."""
    by_default = _briefly(
        _bands(rng, 50, 2, 0.4, rounds=100, depth=3, defaults=True, own_depth=True)
    )
    many_classes = _bands(rng, 60, 6, 0.1, rounds=4, depth=1)
    return [by_default, many_classes, _bands(rng, 30, 3, 0.2, rounds=1, depth=1)]


@seeded
def many_voters(rng: np.random.Generator) -> list[BoostCase]:
    """Trees so weak that the late ones still change the vote."""
    return [_clouds(rng, 40, 5, rounds=40, depth=1, shrinks=False)]


@seeded
def separable(rng: np.random.Generator) -> list[BoostCase]:
    """Cases that a tree can get all right, as happens on the test script's iris."""
    cases = [_bands(rng, 40, K, 0, rounds=T, depth=K) for K, T in ((2, 3), (3, 100))]
    gaps = [1000 * (np.arange(40) * case.K // 40)[:, None] for case in cases]
    return [_briefly(replace(c, X=c.X + gap)) for c, gap in zip(cases, gaps, strict=True)]


@seeded
def deep(rng: np.random.Generator) -> list[BoostCase]:
    """Return cases in which the booster must keep to its depth limit by itself."""
    cases = [_bands(rng, 40 * d, 3, 0.5, rounds=3, depth=d, own_depth=True) for d in (1, 2, 3, 5)]
    return [*map(_briefly, cases), long_runs()[0]]


@seeded
def stripes(rng: np.random.Generator) -> list[BoostCase]:
    """Two classes, so that a wrong K costs nothing more here. The queries are new points."""
    cases = []
    for widths in rng.integers(22, 30, (3, 3)):
        y = np.repeat([0, 1, 0], widths)
        middles = np.cumsum(widths) - widths // 2
        queries = rng.permutation((middles[:, None] + [-3.5, 0.5, 3.5]).ravel())[:, None]
        cases.append(BoostCase(np.arange(1, len(y) + 1)[:, None], y, queries, 50, 1))
    return cases


@seeded
def renamed(rng: np.random.Generator) -> list[BoostCase]:
    """Return cases whose labels start at 0, start at 1, or have gaps."""
    gaps = [np.sort(rng.choice(np.arange(1, 20), K, replace=False)) for K in (3, 4)]
    return [
        _bands(
            rng, 20 * len(names), len(names), 0.1, rounds=4, depth=3, names=tuple(map(int, names))
        )
        for names in (range(3), range(1, 4), range(1, 5), *gaps)
    ]
