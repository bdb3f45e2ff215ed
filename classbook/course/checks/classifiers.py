"""Checks that the two challenge classifiers generalise, on some of scikit-learn's digits."""

from collections.abc import Callable
from types import ModuleType

import numpy as np
from sklearn.datasets import load_digits

from . import boosting
from .core import Check, Mistake, collector, expect, flat, forbidding, trying

CHECKS: list[Check] = []
check_boosted, check_best = collector(CHECKS, "boostedDT"), collector(CHECKS, "bestClassifier")


def generalises(module: ModuleType, build: Callable, digits: list, rows: int, goal: float) -> None:
    X, y = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(np.flatnonzero(np.isin(y, digits)))
    train, test = order[:rows], order[rows:]
    given = f"{rows} of scikit-learn's digits {digits} to train on, and the rest to test"
    expected = f"an accuracy of {goal:.0%} or more"
    with trying(module, given, expected):
        model = build()
        model.fit(X[train], y[train])
        accuracy = np.mean(flat(model.predict(X[test])) == y[test])
    if accuracy < goal:
        raise Mistake(
            "the model learns too little to generalise.", given, expected, f"{accuracy:.1%}"
        )


@check_boosted("is accurate on unseen rows", 9, *boosting.CHECKS, seconds=12, only_without_key=True)
def boosted_accuracy(module: ModuleType) -> None:
    with forbidding(*boosting.BOOSTERS):
        generalises(module, lambda: module.BoostedDT(60, 3), list(range(1, 10)), 500, 0.75)


@check_best("fits and predicts", 2, seconds=15)
def best_runs(module: ModuleType) -> None:
    y = np.repeat([1, 2, 3], 15)
    X = 10 * np.eye(3)[y - 1] + np.random.default_rng(0).random((len(y), 3))
    given = "BestClassifier() on three far-apart clusters of 15 rows; predict a row of each"
    with trying(module, given, [1, 2, 3]):
        model = module.BestClassifier()
        model.fit(X, y)
        predictions = flat(model.predict(X[::15]))
    signs = {"labels are assumed to be 0..K-1.": [0, 1, 2]}
    expect(given, predictions, [1, 2, 3], "predict does not return the rows' labels.", signs)


@check_best("is accurate on unseen rows", 9, seconds=20, only_without_key=True)
def best_accuracy(module: ModuleType) -> None:
    generalises(module, lambda: module.BestClassifier(), [1, 2, 3, 4], 96, 0.85)
