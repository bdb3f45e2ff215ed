"""Checks of NaiveBayes and OnlineNaiveBayes, against scikit-learn's MultinomialNB.

A wrong model would fail every check. So an answer is excused if the code gives the same one on
a twin: an input with the same right answer, but without what this check is about.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from types import ModuleType

import numpy as np
from sklearn.datasets import load_digits

import examples
import symptoms
from cases import Causes, alike, holds_on_all, require
from checking import Mistake
from counts import (
    PREDICT,
    PROBS,
    CountsCase,
    asked,
    best_method,
    clear,
    fit_and_ask,
    fractional,
    in_batches,
    judge_case,
    late_labels,
    long_queries,
    ordinary,
    renamed,
    right_on,
    without_smoothing,
)
from probing import (
    SECONDS,
    Checks,
    collector,
    crash_as_mistake,
    diagnosed,
    mistake_from,
    raise_if_found,
)
from session import seeded

CHECKS = Checks()
check = collector(CHECKS, "naiveBayes")


def _judge_with_twin(module: ModuleType, method: str, twin: Callable, case: CountsCase) -> None:
    """Raise a Mistake if the answer is wrong, unless it equals the code's answer on `twin(case)`.

    That excuse holds only for code that is right on the `clear` cases, so a constant fails.
    """

    def same(case: CountsCase) -> bool:
        actual = asked(module, method, case)
        other = asked(module, method, twin(case))
        if case.has_late_labels and method == PROBS and actual.ndim == other.ndim == 2:
            actual = np.sort(actual)
            other = np.sort(other)
        return alike(actual, other)

    mistake = mistake_from(judge_case, module, method, case)
    if mistake and not (right_on(module, method, clear()) and holds_on_all(same, [case])):
        raise mistake


def _causes(module: ModuleType, method: str, wrong_answers: dict[str, Callable]) -> Causes:
    """Turn each mistake's posteriors into a test of whether the code gives them."""

    def acts(wrong_answer: Callable, case: CountsCase) -> bool:
        return mistake_from(judge_case, module, method, case, wrong_answer) is None

    return {cause: partial(acts, wrong_answer) for cause, wrong_answer in wrong_answers.items()}


def _follows_its_posteriors(module: ModuleType, case: CountsCase) -> bool:
    """Say whether predict picks the likeliest class of the code's own predictProbs."""
    own = asked(module, PROBS, case)
    finite = own.shape == case.right.shape and np.isfinite(own).all()
    return finite and not mistake_from(judge_case, module, PREDICT, case, lambda _: own)


def _wrong_formula(module: ModuleType, method: str) -> Mistake | None:
    """Where predict follows predictProbs, either method speaks for both."""
    if holds_on_all(partial(_follows_its_posteriors, module), ordinary()):
        return symptoms.wrong_formula(module) or symptoms.wrong_formula(module, PREDICT)
    return symptoms.wrong_formula(module, method)


@check("predicts the likelier class", 4, examples=[examples.labels])
def predicts(module: ModuleType) -> None:
    # If predict is sound, any fault on the ordinary cases is the model's, which has its own check.
    follows = partial(_follows_its_posteriors, module)
    sound = right_on(module, PREDICT, ordinary()) or holds_on_all(follows, ordinary())
    with diagnosed(module, symptoms.categorical, partial(_wrong_formula, method=PREDICT)):
        require(clear() + ([] if sound else ordinary()), partial(judge_case, module, PREDICT))
    refits = [replace(case, refit=True) for case in ordinary()[:4]]
    require(refits, partial(_judge_with_twin, module, PREDICT, partial(replace, refit=False)))


@check("gives the smoothed posteriors", 6, examples=[examples.posteriors])
def smoothed(module: ModuleType) -> None:
    formula = partial(_wrong_formula, method=PROBS)
    with diagnosed(module, symptoms.categorical, formula, symptoms.changes_data):
        require(ordinary(), partial(judge_case, module, PROBS))
        raise_if_found(symptoms.changes_data(module))


def _require_variant(module: ModuleType, cases: list, twin: Callable, causes: Causes) -> None:
    """Judge a variant of the ordinary model. Its twin counts only if that model is wrong."""
    method = best_method(module)
    if right_on(module, method, ordinary()):
        require(cases, partial(judge_case, module, method), causes)
    else:
        require(cases, partial(_judge_with_twin, module, method, twin))


@check("can switch smoothing off", 3, examples=[examples.unsmoothed])
def unsmoothed(module: ModuleType) -> None:
    def outweighed(case: CountsCase) -> CountsCase:
        """Beside such large counts, the 1 that smoothing adds is nothing."""
        return replace(case, X=case.X * 10**12, smoothing=True)

    cases = without_smoothing()
    if not right_on(module, best_method(module), ordinary()):  # No twin has the free rows' answers.
        cases = [replace(c, queries=c.queries[np.isfinite(c.right[:, 0])]) for c in cases]
    with diagnosed(module, symptoms.ignores_the_switch, symptoms.fails_at_zero):
        _require_variant(module, [case for case in cases if len(case.queries)], outweighed, {})


@check("stays finite on long documents", 4, "smoothed", examples=[examples.long_document])
def long_documents(module: ModuleType) -> None:
    # A method that is wrong on short documents has already lost its points.
    working = [method for method in (PROBS, PREDICT) if right_on(module, method, clear())]
    with diagnosed(module, symptoms.overflows):
        for method in working or [PROBS]:
            require(long_queries(), partial(judge_case, module, method))


@check("returns the labels that it was given", 3, "predicts", examples=[examples.labels])
def labels(module: ModuleType) -> None:
    with diagnosed(module, symptoms.mixes_up_labels, symptoms.wrong_columns):
        require(renamed(), partial(symptoms.judge_labels, module))
        raise_if_found(symptoms.wrong_columns(module))


@check("takes real-valued amounts", 1, examples=[examples.fractions])
def real_valued(module: ModuleType) -> None:
    def pooled(case: CountsCase) -> CountsCase:
        """Return a twin in which each class's first row holds all of the class's amounts."""
        X = np.zeros(case.X.shape)
        X[np.unique(case.y, return_index=True)[1]] = case.model.feature_count_
        return replace(case, X=X)

    wrong_answers = {
        "amounts are cut down to whole numbers.": lambda c: replace(c, X=c.X // 1).right
    }
    _require_variant(
        module, fractional(), pooled, _causes(module, best_method(module), wrong_answers)
    )


@seeded
def digits_split(_: np.random.Generator) -> tuple[CountsCase, np.ndarray]:
    """Return half of the digits as a case, with the other half's true labels."""
    X, y = load_digits(return_X_y=True)
    train, test = np.split(np.random.RandomState(13).permutation(len(y)), [len(y) // 2])
    return CountsCase(X[train], y[train], X[test]), y[test]


@check(
    "gets about 89% of the digits",
    3,
    "predicts",
    "long_documents",
    seconds=2 * SECONDS,
    examples=[examples.labels],
)
def digits(module: ModuleType) -> None:
    case, truth = digits_split()
    given = "the digits, split as in test_naiveBayes.py"
    with crash_as_mistake(module, given, "89.1%"):
        actual = fit_and_ask(module, case.kind, case.calls(0), case.queries, PREDICT)
        accuracy = np.mean(np.asarray(actual) == truth)
    if abs(accuracy - 0.891) > 0.01:
        raise Mistake("", given, "89.1%", f"{accuracy:.1%}")


def _in_one_batch(case: CountsCase) -> CountsCase:
    return CountsCase(case.X, case.y, case.queries, case.smoothing)


def _batches(module: ModuleType) -> list[CountsCase]:
    """A fault that comes only with smoothing off has cost its points in the batch model's check."""
    return [case for case in in_batches() if case.smoothing or CHECKS.passes("unsmoothed", module)]


def _require_online(
    module: ModuleType, cases: list[CountsCase], causes: Causes | None = None
) -> None:
    require(cases, partial(_judge_with_twin, module, best_method(module), _in_one_batch), causes)


@check("online: two batches equal one", 5, examples=[examples.two_batches])
def online(module: ModuleType) -> None:
    changes_data = partial(symptoms.changes_data, kind="OnlineNaiveBayes")
    cause = "OnlineNaiveBayes ignores useLaplaceSmoothing=False."
    wrong_answers = {cause: lambda case: replace(case, smoothing=True).right}
    with diagnosed(module, symptoms.loses_batches, changes_data):
        _require_online(
            module, _batches(module), _causes(module, best_method(module), wrong_answers)
        )
        raise_if_found(None if symptoms.changes_data(module) else changes_data(module))


def _row_by_row(cases: list[CountsCase]) -> list[CountsCase]:
    return [
        replace(case, first_rows=0, batch_rows=1, as_single_rows=True, has_late_labels=True)
        for case in cases
    ]


@check("online: takes one row at a time", 3, examples=[examples.single_rows])
def single_rows(module: ModuleType) -> None:
    """A first batch with every label keeps new labels out of this, if batches work at all."""
    cases = [replace(case, batch_rows=1, as_single_rows=True) for case in _batches(module)]
    if not CHECKS.passes("online", module):  # That may be for the smoothing's switch alone.
        cases = _row_by_row([case for case in cases if case.smoothing])
    with diagnosed(module, symptoms.mishandles_one_row):
        _require_online(module, cases)


@check(
    "online: takes a new label at any time",
    3,
    "online",
    "single_rows",
    examples=[examples.late_label],
)
def new_labels(module: ModuleType) -> None:
    cases = late_labels() if CHECKS.passes("online", module) else []
    cases = cases + (_row_by_row(late_labels()) if CHECKS.passes("single_rows", module) else [])
    with diagnosed(module, symptoms.drops_new_labels):
        _require_online(module, cases or late_labels())
