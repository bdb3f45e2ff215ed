"""Released ways to try a student's module on one input of your own. No graded check uses them."""

from collections.abc import Callable
from itertools import takewhile
from types import ModuleType
from typing import Any

import numpy as np

from classbook.course.checking import Crash
from classbook.legacy.course import CODE

probing, documents, forms, folds, counts, watching = (
    CODE[name] for name in ("probing", "documents", "forms", "folds", "counts", "watching")
)
expect, fault, from_bits = probing.expect, probing.fault, forms.from_bits
Documents, predictions, boost = documents.Documents, documents.predictions, watching.boost


def in_any_form(test: Callable) -> Callable:
    """Turn `test(module, form)` into a test that passes if any one form of matrix does."""

    def run(module: ModuleType) -> None:
        failures = list(takewhile(bool, (fault(test, module, form) for form in forms.FORMS)))
        if len(failures) == len(forms.FORMS):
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
    case = CODE["trees"]._case(
        Documents, from_bits(examples[0]), np.array(examples[1]), from_bits(queries), depth
    )
    if crash := fault(predictions, module, case, form):
        raise Crash(crash.likely or if_it_raises, case, crash.expected, crash.actual)
    expect(case, predictions(module, case, form), list(queries.values()), likely, signs)


def watch_boosting(
    module: ModuleType, labels: Any, rounds: int, depth: int = 1, likely: str = ""
) -> Any:
    """Try one input of your own: boost on x = 1, 2, ..., and record every tree."""
    names, y = np.unique(labels, return_inverse=True)
    X = np.arange(1, len(y) + 1)[:, None]
    case = watching.Boost(X, y, np.empty((0, 1)), rounds, depth, tuple(names), own_depth=True)
    if crash := fault(lambda: boost(module, case, 0).predicted()):
        raise Crash(crash.likely or likely, *crash.args[1:])
    return boost(module, case, 0)


def watch_folds(module: ModuleType, form: Callable, n: int, count: int) -> tuple[str, list, float]:
    """Cross-validate the examples 1..n, each of which has its parity as its label."""
    numbers = np.arange(1, n + 1)
    case = folds._split(numbers % 2, np.isin(numbers, (2, 3, 5, 7, 11)), count)
    made, score = folds._run(module, case, form)
    return str(case), made, float(score)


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
    method = counts.PROBS if np.ndim(expected) == 2 else counts.PREDICT
    given = "; ".join([kind, *(f"fit({X}, {y})" for X, y in batches), f"{method}({query})"])
    with probing.trying(module, given, np.asarray(expected), likely):
        return given, counts.fit_and_ask(module, kind, batches, query, method, **settings)
