"""Released ways to try a student's module on one input of your own. No graded check uses them."""

from collections.abc import Callable
from itertools import takewhile
from types import ModuleType
from typing import Any

import numpy as np

from classbook.course.checks.boosting import NO_QUERIES
from classbook.course.checks.core import Crash, expect, fault, trying
from classbook.course.checks.documents import Documents, predictions
from classbook.course.checks.folds import Fold, _run, _split
from classbook.course.checks.forms import FORMS, from_bits
from classbook.course.checks.multinomial import PREDICT, PROBS, _fit
from classbook.course.checks.trees import _case
from classbook.course.checks.watching import Boost, Run, boost


def in_any_form(test: Callable) -> Callable:
    """Turn `test(module, form)` into a test that passes if any one form of matrix does."""

    def run(module: ModuleType) -> None:
        failures = list(takewhile(bool, (fault(test, module, form) for form in FORMS)))
        if len(failures) == len(FORMS):
            raise min(filter(None, failures), key=lambda failure: isinstance(failure, Crash))

    return run


def probe_bernoulli(
    module: ModuleType,
    form: Callable,
    classes: list[list[str]],
    queries: dict[str, int],
    likely: str,
    alpha: float = 1.0,
    repeats: int = 1,
) -> None:
    """Try one input of your own: each class's documents as bits, and each query's label."""
    y = np.repeat(np.arange(len(classes)), list(map(len, classes)))
    X = np.vstack(list(map(from_bits, classes)))
    case = Documents(X, y, from_bits(queries), "naive_bayes", {"alpha": alpha}, repeats)
    expect(case, predictions(module, case, form), list(queries.values()), likely)


def separates(module: ModuleType, form: Callable) -> None:
    probe_bernoulli(
        module, form, [["10"] * 3 + ["01"], ["01"] * 3 + ["10"]], {"10": 0, "01": 1}, ""
    )


def probe_tree(
    module: ModuleType,
    form: Callable,
    examples: tuple[list[str], list[int]],
    depth: int,
    queries: dict[str, int],
    likely: str,
    signs: dict | None = None,
    if_it_raises: str = "",
) -> None:
    """Try one input of your own: documents as bits with their labels, and each query's label."""
    case = _case(
        Documents, from_bits(examples[0]), np.array(examples[1]), from_bits(queries), depth
    )
    if crash := fault(predictions, module, case, form):
        raise Crash(crash.likely or if_it_raises, case, crash.expected, crash.actual)
    expect(case, predictions(module, case, form), list(queries.values()), likely, signs)


def watch_boosting(
    module: ModuleType, labels: Any, rounds: int, depth: int = 1, likely: str = ""
) -> Run:
    """Try one input of your own: boost on x = 1, 2, ..., and record every tree."""
    names, y = np.unique(labels, return_inverse=True)
    X = np.arange(1, len(y) + 1)[:, None]
    case = Boost(X, y, NO_QUERIES, rounds, depth, tuple(names), own_depth=True)
    if crash := fault(lambda: boost(module, case, 0).predicted()):
        raise Crash(crash.likely or likely, *crash.args[1:])
    return boost(module, case, 0)


def watch_folds(
    module: ModuleType, form: Callable, n: int, count: int
) -> tuple[str, list[Fold], float]:
    """Cross-validate the examples 1..n, each of which has its parity as its label."""
    numbers = np.arange(1, n + 1)
    case = _split(numbers % 2, np.isin(numbers, (2, 3, 5, 7, 11)), count)
    folds, score = _run(module, case, form)
    return str(case), folds, float(score)


def from_odds(odds: float) -> list[list[float]]:
    return [[odds / (1 + odds), 1 / (1 + odds)]]


def ask(
    module: ModuleType,
    batches: list,
    query: Any,
    expected: Any,
    kind: str = "NaiveBayes",
    likely: str = "",
    **settings: Any,
) -> tuple[str, np.ndarray]:
    """Try one input of your own. Return it in words, and the answer: probabilities if `expected`
    has two dimensions, else labels."""
    method = PROBS if np.ndim(expected) == 2 else PREDICT
    given = "; ".join([kind, *(f"fit({X}, {y})" for X, y in batches), f"{method}({query})"])
    with trying(module, given, np.asarray(expected), likely):
        return given, _fit(module, kind, batches, query, method, **settings)
