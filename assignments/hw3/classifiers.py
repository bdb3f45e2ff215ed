"""Checks that the two challenge classifiers generalise, on some of scikit-learn's digits.

The handout fixes no interface for bestClassifier.py. Where it has no class that can be run
here, its predictions file speaks for it.
"""

import re
from collections.abc import Callable
from contextlib import nullcontext
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA

import boosting
from boost_runs import lowest_label, never_weighs, voting
from checking import NOT_WRITTEN, Crash, Mistake, OutOfTime, Remark
from marking import PREDICTIONS
from plain_inputs import skipping_needless_validation
from probing import (
    POSITIONS,
    SECONDS,
    Checks,
    collector,
    construct,
    crash_as_mistake,
    flat,
    forbidding,
    mistake_from,
    observation,
    returned,
)
from session import remembered, seeded
from watching import READY_MADE, enforcing_depth, lending_weights

CHECKS = Checks()
check_boosted = collector(CHECKS, "boostedDT")
check_best = collector(CHECKS, "bestClassifier")

TRAINING_SECONDS = 4 * SECONDS  # A check that trains a whole classifier gets this long.
# This matches a call, which shows that a file holds more than comments.
CALL = rb"(?m)^[^#\n]*\w\("
DEPTH = 4  # The booster's trees are this deep.
BEST_DIGITS = [1, 2, 3, 4]
BEST_ROWS = 120
BEST_GOAL = 0.85


@cache
def _digits() -> tuple[dict[str, np.ndarray], np.ndarray]:
    """A model may be tuned to the challenge's ten columns, or may need many: it gets either."""
    X, y = load_digits(return_X_y=True)
    components = PCA(10, whiten=True, svd_solver="full").fit_transform(X)
    return {"10 components": components, "64 pixels": X / 16}, y


@seeded
def shuffled(rng: np.random.Generator) -> np.ndarray:
    """Return the digits' rows in a random order."""
    return rng.permutation(len(_digits()[1]))


@observation
def _boosted(
    module: ModuleType, X: np.ndarray, y: np.ndarray, queries: np.ndarray, lend: bool
) -> Any:
    """Return the booster's predictions for `queries`, with its trees' depth forced to DEPTH.

    With `lend`, the trees get the row weights that the code fails to pass. Other checks charge for
    a wrong depth and for unused weights, so neither should cost points here too.
    """
    lent = lending_weights() if lend else nullcontext()
    with skipping_needless_validation(), forbidding(*READY_MADE), enforcing_depth(DEPTH), lent:
        model = construct(module.BoostedDT, numBoostingIters=40, maxTreeDepth=DEPTH)
        return _predictions(model, X, y, queries)


@observation
def _best(module: ModuleType, X: np.ndarray, y: np.ndarray, queries: np.ndarray) -> Any:
    return _predictions(module.BestClassifier(), X, y, queries)


def _predictions(
    model: Any, X: np.ndarray, y: np.ndarray, queries: np.ndarray
) -> np.ndarray | None:
    model.fit(X, y)
    predictions = model.predict(queries)
    return None if predictions is None else flat(predictions)


def _trial(
    module: ModuleType, learn: Callable, digits: list, n_train: int, view: str
) -> tuple[str, np.ndarray, np.ndarray]:
    """Return the input in words, and the predicted and the true labels of unseen digits."""
    X = _digits()[0][view]
    y = _digits()[1]
    order = shuffled()[np.isin(y[shuffled()], digits)]
    train = order[:n_train]
    test = order[n_train : n_train + 200]
    given = f"{n_train} of scikit-learn's digits {digits}, as {view}, and 200 others to predict"
    with crash_as_mistake(module, given, "a label for each row"):
        seen = learn(module, X[train], y[train], X[test])
    predictions = np.asarray(returned(seen, given))
    if len(predictions) != len(test):
        raise Mistake("", given, f"{len(test)} predictions", len(predictions))
    return given, predictions, y[test]


def _reaches(goal: float, given: str, predictions: np.ndarray, truth: np.ndarray) -> None:
    if (accuracy := np.mean(predictions == truth)) < goal:
        # Code that returns class indexes in place of labels from 1 is always one too low.
        shifted = np.mean(predictions == truth - 1) >= goal and truth.min() == 1
        likely = POSITIONS if shifted else ""
        raise Mistake(likely, given, f"an accuracy of {goal:.0%} or more", f"{accuracy:.1%}")


@check_boosted(
    "is accurate on unseen rows",
    9,
    *(each.test.__name__ for each in boosting.CHECKS),
    siblings=boosting.CHECKS,
    seconds=TRAINING_SECONDS,
    only_without_key=True,
    examples=[voting],
)
def boosted_accuracy(module: ModuleType) -> None:
    lowest = lowest_label(module)
    learn = partial(_boosted, lend=never_weighs(module))
    _reaches(0.75, *_trial(module, learn, list(range(lowest, lowest + 9)), 400, "10 components"))


@remembered
def _best_trial(module: ModuleType, view: str) -> tuple[str, np.ndarray, np.ndarray]:
    try:
        return _trial(module, _best, BEST_DIGITS, BEST_ROWS, view)
    except OutOfTime:
        given = f"{BEST_ROWS} of scikit-learn's digits"
        raise TooSlow(
            "the code is too slow.", given, "a model in time", "out of CPU time"
        ) from None


class TooSlow(Crash):
    """A search that outlasts the limit here may still have made good predictions at home."""


def _best_fault(module: ModuleType, goal: float) -> Mistake | None:
    """Return why the class falls short on both views of the digits, if it does."""
    failures = []
    for view in _digits()[0]:
        mistake = mistake_from(lambda view: _reaches(goal, *_best_trial(module, view)), view)
        if mistake is None or isinstance(mistake, TooSlow):
            return mistake
        failures.append(mistake)
    # A wrong answer is preferred, as only a crash can be excused.
    return min(failures, key=lambda mistake: isinstance(mistake, Crash))


def _raise_unless_excused(module: ModuleType, mistake: Mistake) -> None:
    """Raise the mistake, unless it is a crash that the handout's free interface excuses.

    It is excused if the file has some code and its predictions file lies beside it, or if the file
    is a script: it has no BestClassifier, but it calls `fit`.
    """
    if not isinstance(mistake, Crash) or mistake.likely == NOT_WRITTEN:
        raise mistake
    source = Path(module.__file__ or "")
    if source.with_name(PREDICTIONS[1]).exists() and re.search(CALL, source.read_bytes()):
        return
    if hasattr(module, "BestClassifier"):
        raise mistake
    if not re.search(rb"\.fit\w*\(", source.read_bytes()):
        expected = f"a class BestClassifier, or a script and its {PREDICTIONS[1]}"
        raise Mistake("", source.name, expected, "neither")


@check_best("fits and predicts", 2, seconds=TRAINING_SECONDS)
def best_runs(module: ModuleType) -> Remark | None:
    if mistake := _best_fault(module, 0.5):  # That is twice what guessing gets.
        _raise_unless_excused(module, mistake)
        why = f"could not be run ({mistake.actual})" if hasattr(module, "BestClassifier") else ""
        return Remark(
            f"bestClassifier.py {why or 'is a script'}: its predictions file stands for it."
        )
    return None


@check_best("is accurate on unseen rows", 9, seconds=TRAINING_SECONDS, only_without_key=True)
def best_accuracy(module: ModuleType) -> Remark | None:
    if mistake := _best_fault(module, BEST_GOAL):
        if (
            not isinstance(mistake, Crash)
            and mistake.likely
            and not CHECKS.passes("best_runs", module)
        ):
            return None  # It is accurate but for its labels, which the other check has charged for.
        _raise_unless_excused(module, mistake)
        text = (
            "The accuracy of bestClassifier.py is not graded: its predictions file needs the key."
        )
        return Remark(text, graded=False)
    return None
