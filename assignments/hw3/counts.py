"""The inputs that multinomial naive Bayes is tried on, and how they are put to the code.

The families of cases come last, from hard to easy: `ordinary` ones need the exact model, `clear`
ones only a rough one, and on `obvious` ones any kind of model is right.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from types import ModuleType
from typing import Any

import numpy as np
from sklearn.naive_bayes import MultinomialNB

from cases import Case, Values, best_of, classes, expect_labels, winners
from checking import Mistake, literal, show
from probing import (
    Given,
    construct,
    crash_as_mistake,
    flat,
    forbidding,
    mistake_from,
    observation,
    returned,
)
from session import remembered, seeded

# A probability may be off by this, which leaves room for 32-bit floats and for log(p + tiny).
TOLERANCE = 1e-3
# These are alphas. A solution may put anything up to TINY in place of 0.
NO_SMOOTHING = 1e-100
TINY = 1e-5
PREDICT = "predict"
PROBS = "predictProbs"
# The model is also asked before these calls to fit, counted from 0. That catches a `predict` that
# changes the counts, or that keeps stale probabilities.
ASKED_BEFORE = 1, 3


@cache
def _fitted(X: Values, y: Values, alpha: float) -> MultinomialNB:
    return MultinomialNB(alpha=alpha).fit(X.array, y.array)


@cache
def _posteriors(model: MultinomialNB, queries: Values) -> np.ndarray:
    return model.predict_proba(queries.array)


@dataclass(frozen=True, eq=False)
class CountsCase(Case):
    """Counts for naive Bayes, and the way in which they are fed to it."""

    smoothing: bool = True
    names: tuple[int, ...] = ()  # These are the classes' labels, if they are not the usual ones.
    kind: str = "NaiveBayes"
    first_rows: int | None = None  # The first call to fit gets this many. None is all of them.
    batch_rows: int = 1  # Each later call gets this many.
    as_single_rows: bool = False  # Later rows come 1-D, with a scalar label.
    has_late_labels: bool = False  # A label may first appear in any call.
    refit: bool = False  # The model was fitted to something else before.

    @property
    def fair(self) -> bool:
        """Say whether the handout fixes the result.

        Every class needs some count. And unless labels come late, they must first appear in order,
        which fixes the order of the columns.
        """
        appearing = list(dict.fromkeys(self.y[: self.first_rows].tolist()))
        in_order = self.has_late_labels or appearing == list(range(self.K))
        return super().fair and in_order and bool(self.model.feature_count_.any(axis=1).all())

    @cached_property
    def model(self) -> MultinomialNB:
        return _fitted(Values(self.X), Values(self.y), 1 if self.smoothing else NO_SMOOTHING)

    @cached_property
    def right(self) -> np.ndarray:
        """The right posteriors, with a row of NaN where any answer is accepted.

        With no smoothing, such a row depends on what the code puts in place of log(0).
        """
        right = _posteriors(self.model, Values(self.queries)).copy()
        if not self.smoothing:
            rough = _posteriors(_fitted(Values(self.X), Values(self.y), TINY), Values(self.queries))
            impossible = (self.queries @ (self.model.feature_count_ == 0).T).all(axis=1)
            right[impossible | (np.abs(rough - right).max(axis=1) > TOLERANCE / 4)] = np.nan
        return right

    @property
    def settings(self) -> dict[str, bool]:
        return {} if self.smoothing else {"useLaplaceSmoothing": False}

    def labels(self, lowest: int) -> np.ndarray:
        return np.array(self.names[: self.K]) if self.names else np.arange(self.K) + lowest

    def calls(self, lowest: int) -> list[tuple[np.ndarray, Any]]:
        """Return the X and y of each call to fit. With `refit`, the first has shifted labels."""
        X = self.X
        y = self.labels(lowest)[self.y]
        first = len(y) if self.first_rows is None else self.first_rows
        calls = [(X, np.roll(y, 1))] if self.refit else []
        if first > 0:
            calls.append((X[:first], y[:first]))
        later = range(first, len(y), self.batch_rows)
        if self.as_single_rows:
            return calls + [(X[row], y[row]) for row in later]
        batches = [slice(start, start + self.batch_rows) for start in later]
        return calls + [(X[batch], y[batch]) for batch in batches]


@dataclass(frozen=True)
class Question:
    """A case as the student's code meets it."""

    case: CountsCase
    method: str
    lowest: int  # The labels start at this.

    def __str__(self) -> str:
        case = self.case
        fits = [f"fit({show(X)}, {show(y)})" for X, y in case.calls(self.lowest)]
        fits = fits if len(fits) < 9 else [*fits[:6], f"{len(fits) - 6} more calls"]
        start = f"{case.kind}({'' if case.smoothing else 'False'})"
        return "; ".join([start, *fits, f"{self.method}({show(case.queries)})"])

    @property
    def script(self) -> str:
        return Given("", self._lines).script

    def _lines(self) -> str:
        case = self.case
        lines = ["import numpy as np", f"from naiveBayes import {case.kind}"]
        lines.append(f"queries = {literal(1.0 * case.queries)}")
        lines.append(f"model = {case.kind}({'' if case.smoothing else 'False'})")
        for number, (X, y) in enumerate(case.calls(self.lowest)):
            if number in ASKED_BEFORE and case.smoothing:
                lines.append(f"model.{self.method}(queries)")
            lines.append(f"model.fit({literal(1.0 * X)}, {literal(y)})")
        return "\n".join([*lines, f"print(model.{self.method}(queries))"])


@observation
def fit_and_ask(
    module: ModuleType, kind: str, calls: list, queries: Any, method: str, **settings: Any
) -> Any:
    """Fit call by call. An online model is also asked in between, which must change nothing."""
    with forbidding(MultinomialNB):
        model = construct(getattr(module, kind), **settings)
        for number, (X, y) in enumerate(calls):
            # With smoothing, even a model of one row can answer.
            if number in ASKED_BEFORE and settings.get("useLaplaceSmoothing", True):
                getattr(model, method)(np.array(queries, dtype=float))
            # `[()]` makes a single label a scalar, and leaves an array of labels as it is.
            model.fit(np.array(X, dtype=float), np.array(y)[()])
        result = getattr(model, method)(np.array(queries, dtype=float))
    if result is None:
        return None
    return flat(result) if method == PREDICT else np.asarray(result, dtype=float)


@remembered
def _answer(module: ModuleType, question: Question) -> np.ndarray:
    case = question.case
    calls = question.case.calls(question.lowest)
    with crash_as_mistake(module, question, "an answer for each row"):
        seen = fit_and_ask(module, case.kind, calls, case.queries, question.method, **case.settings)
    return np.asarray(returned(seen, f"{case.kind}.{question.method}"))


def _compare(module: ModuleType, question: Question, expected: np.ndarray) -> None:
    case = question.case
    actual = _answer(module, question)
    if question.method == PREDICT:
        allowed = winners(expected, 2 * TOLERANCE)
        expect_labels(question, actual, allowed, case.labels(question.lowest))
    elif actual.shape != expected.shape:
        raise Mistake("", question, expected, actual)
    else:
        expected = np.where(np.isnan(expected), np.nan_to_num(actual), expected)
        if not _posteriors_match(case, expected, actual):
            raise Mistake("", question, expected, actual)


def _posteriors_match(case: CountsCase, expected: np.ndarray, actual: np.ndarray) -> bool:
    is_free = np.isnan(case.right)[:, :, None]
    is_near = np.abs(expected[:, :, None] - actual[:, None, :]) < TOLERANCE
    # Entry [i, j] says that expected column i matches actual column j.
    matches = (is_free | is_near).all(axis=0)
    if case.has_late_labels:  # The handout then leaves the order of the columns open.
        return bool(matches.any(axis=0).all() and matches.any(axis=1).all())
    return bool(matches.diagonal().all())


@remembered
def lowest_label(module: ModuleType) -> int:
    """Return 0 or 1, whichever first label suits the code. The handout uses both."""

    def judge(case: CountsCase, lowest: int) -> None:
        _compare(module, Question(case, PREDICT, lowest), case.right)

    return best_of((0, 1), obvious(), judge)


def asked(module: ModuleType, method: str, case: CountsCase) -> np.ndarray:
    """Return what a method of the student's model gives for a case's queries."""
    return _answer(module, Question(case, method, lowest_label(module)))


def judge_case(
    module: ModuleType, method: str, case: CountsCase, wrong_answer: Callable | None = None
) -> None:
    """Raise a Mistake unless a method gives the right answer, or `wrong_answer(case)` if given."""
    expected = wrong_answer(case) if wrong_answer else case.right
    _compare(module, Question(case, method, lowest_label(module)), expected)


def right_on(module: ModuleType, method: str, cases: Sequence[CountsCase]) -> bool:
    """Say whether a method is right on all these cases."""
    return not any(mistake_from(judge_case, module, method, case) for case in cases)


@remembered
def best_method(module: ModuleType) -> str:
    """Return the method that shows the model best: predictProbs, unless it is itself at fault."""
    if right_on(module, PROBS, ordinary()):
        return PROBS
    if not right_on(module, PREDICT, clear()):
        return PROBS  # `predict` is of no use at all.
    # If both are only slightly wrong, the fault is in the model, and posteriors show more of it.
    if right_on(module, PROBS, clear()) and not right_on(module, PREDICT, ordinary()):
        return PROBS
    return PREDICT


def _counts(rng: np.random.Generator, n: int, d: int, K: int, **more: Any) -> CountsCase:
    y = classes(rng, n, K)
    rates = rng.gamma(1.2, 1.5, (K, d))
    X = rng.poisson(rates[y])
    X[np.arange(K), rng.integers(d, size=K)] += 1  # No class is without counts.
    return CountsCase(X, y, rng.multinomial(rng.integers(1, 6, 20), np.ones(d) / d), **more)


def _family(rng: np.random.Generator, **more: Any) -> list[CountsCase]:
    shapes = [(3, 3, 2), (4, 2, 3), (5, 3, 2), (7, 4, 3), (9, 3, 4), (14, 5, 3), (40, 12, 5)]
    return [_counts(rng, *shape, **more) for shape in shapes]


@seeded
def ordinary(rng: np.random.Generator) -> list[CountsCase]:
    """Return cases of several sizes, one of which has a single query."""
    cases = [*_family(rng), *_family(rng), _counts(rng, 150, 40, 10)]
    return [*cases, replace(cases[3], queries=cases[3].queries[:1])]


@seeded
def clear(rng: np.random.Generator) -> list[CountsCase]:
    """Each class has a feature of its own, so even a rough model is sure of these queries."""
    cases = []
    for K in (2, 3, 4):
        y = np.tile(np.arange(K), 2)
        own = rng.permutation(np.eye(K + 1, dtype=int))
        X = 3000 * own[y] + rng.integers(1, 3, (len(y), K + 1))
        cases.append(CountsCase(X, y, 4 * own[rng.permutation(classes(rng, K + 3, K))]))
    return cases


@seeded
def obvious(rng: np.random.Generator) -> list[CountsCase]:
    """Each class repeats one row, and that row is asked about. Any kind of model is right."""
    cases = []
    for K in (2, 3, 4):
        # The classes are uneven, so that none tie.
        y = np.r_[np.arange(K), np.repeat(np.arange(K), np.arange(K) + 1)]
        rows = 1 + (9 + np.arange(K + 1))[:, None] * rng.permutation(np.eye(K + 1, dtype=int))
        cases.append(CountsCase(rows[y], y, rows[rng.permutation(K)]))
    return cases


@seeded
def halves(rng: np.random.Generator) -> list[CountsCase]:
    """Two batches that each hold every label, and every value in every column of each class."""
    every = np.repeat([[1, 2, 3], [2, 3, 1], [3, 1, 2]], 3, axis=0)
    X = np.r_[every, [[3, 1, 1], [1, 3, 2], [1, 2, 2]], every, [[3, 3, 2], [1, 1, 3], [2, 1, 1]]]
    queries = np.r_[[[3, 1, 1], [1, 3, 1], [1, 2, 3]], rng.integers(1, 4, (2, 3))]
    return [
        CountsCase(
            X, np.arange(24) % 3, queries, kind="OnlineNaiveBayes", first_rows=12, batch_rows=12
        )
    ]


@seeded
def without_smoothing(rng: np.random.Generator) -> list[CountsCase]:
    """Return cases with smoothing off, some of which have a count of 0."""
    cases = _family(rng, smoothing=False)
    for case in cases[1::2]:
        case.X[case.y == 0, 0] = 0  # Class 0 never shows feature 0.
        case.X[0, 1] = 2  # It does show feature 1.
        case.X[1] += 1  # Class 1 shows every feature, so some class can explain any query.
        case.queries[:2] = np.eye(2, case.X.shape[1])  # Each of the two features is asked alone.
    return [*cases, *(replace(case, X=case.X + 1) for case in cases[:4])]


@seeded
def fractional(rng: np.random.Generator) -> list[CountsCase]:
    """Return cases whose counts are not whole numbers."""

    def blurred(counts: np.ndarray) -> np.ndarray:
        # Eighths add up exactly in any order, so no mark depends on how a processor rounds a sum.
        amounts = counts * rng.uniform(0.1, 1, counts.shape)
        return np.round(amounts * 8) / 8

    return [replace(c, X=blurred(c.X), queries=blurred(c.queries)) for c in _family(rng)]


@seeded
def renamed(rng: np.random.Generator) -> list[CountsCase]:
    """Return cases whose labels start at 0, start at 1, have gaps, or come out of order."""

    def names(number: int, K: int) -> np.ndarray:
        return np.arange(K) + number if number < 2 else rng.choice(30, K, replace=False)

    kinds = [(case, names(number, case.K)) for number in range(3) for case in obvious()]
    # These labels are first seen out of order.
    kinds.append((obvious()[-1], np.roll(np.arange(obvious()[-1].K), 1)))
    return [replace(case, names=tuple(labels.tolist())) for case, labels in kinds]


@seeded
def in_batches(rng: np.random.Generator) -> list[CountsCase]:
    """Return cases for the online model, which gets its rows in several calls."""
    cases = [*_family(rng, kind="OnlineNaiveBayes"), *_family(rng, kind="OnlineNaiveBayes")]
    cases[-3:] = [replace(case, X=case.X + 1, smoothing=False) for case in cases[-3:]]
    return [replace(case, first_rows=case.K, batch_rows=int(rng.integers(2, 6))) for case in cases]


@seeded
def late_labels(rng: np.random.Generator) -> list[CountsCase]:
    """Return cases in which a class first appears in a later call."""
    cases = []
    for case in _family(
        rng, kind="OnlineNaiveBayes", has_late_labels=True, first_rows=2, batch_rows=2
    ):
        order = np.argsort(rng.permutation(case.K)[case.y], kind="stable")
        for rows in (order, order[::-1]):
            cases.append(replace(case, X=case.X[rows], y=case.y[rows]))
    return cases


@seeded
def long_queries(rng: np.random.Generator) -> list[CountsCase]:
    """Return queries so long that a product of their probabilities underflows."""

    def stretched(queries: np.ndarray) -> np.ndarray:
        return (queries + 1) * rng.integers(500, 9000, (len(queries), 1))

    return [replace(case, queries=stretched(case.queries)) for case in clear()]
