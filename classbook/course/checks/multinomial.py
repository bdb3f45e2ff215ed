"""Checks of NaiveBayes and OnlineNaiveBayes, against scikit-learn's MultinomialNB.

A wrong model would fail every check. So an answer is excused if the code gives the same one on
a twin: an input with the same right answer, but without what this check is about.
"""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from types import ModuleType
from typing import Any

import numpy as np
from sklearn.datasets import load_digits
from sklearn.naive_bayes import MultinomialNB

from .cases import (
    Case,
    Causes,
    alike,
    always,
    best_of,
    classes,
    expect_labels,
    picks,
    require,
    winners,
)
from .core import (
    SECONDS,
    Check,
    Mistake,
    collector,
    construct,
    fault,
    flat,
    forbidding,
    show,
    trying,
)
from .session import remembered, seeded

CHECKS: list[Check] = []
check = collector(CHECKS, "naiveBayes")

TOLERANCE = 1e-3  # in a probability: room for 32-bit floats, and for log(p + tiny)
NO_SMOOTHING, TINY = 1e-100, 1e-5  # alphas. A solution may put anything up to TINY in place of 0.
PREDICT, PROBS = "predict", "predictProbs"


@dataclass(frozen=True, eq=False)
class Counts(Case):
    smoothing: bool = True
    names: tuple[int, ...] = ()  # the classes' labels, if they are not the usual ones
    kind: str = "NaiveBayes"
    first: int | None = None  # the rows of the first call to fit. None is all of them.
    step: int = 1  # the rows of each later call
    alone: bool = False  # later rows come 1-D, with a scalar label
    late: bool = False  # a label may first appear in any call
    refit: bool = False  # the model was fitted to something else before

    @property
    def fair(self) -> bool:
        """Unless labels come late, they first appear in order, which fixes the columns' order."""
        appearing = list(dict.fromkeys(self.y[: self.first].tolist()))
        in_order = self.late or appearing == list(range(self.K))
        return super().fair and in_order and bool(self.model.feature_count_.any(axis=1).all())

    @cached_property
    def model(self) -> MultinomialNB:
        return MultinomialNB(alpha=1 if self.smoothing else NO_SMOOTHING).fit(self.X, self.y)

    @cached_property
    def right(self) -> np.ndarray:
        """The posteriors. A row of NaN is free: it depends on what stands in for log(0)."""
        right = self.model.predict_proba(self.queries)
        if not self.smoothing:
            rough = MultinomialNB(alpha=TINY).fit(self.X, self.y).predict_proba(self.queries)
            impossible = (self.queries @ (self.model.feature_count_ == 0).T).all(axis=1)
            right[impossible | (np.abs(rough - right).max(axis=1) > TOLERANCE / 4)] = np.nan
        return right

    @property
    def settings(self) -> dict[str, bool]:
        return {} if self.smoothing else {"useLaplaceSmoothing": False}

    def labels(self, lowest: int) -> np.ndarray:
        return np.array(self.names[: self.K]) if self.names else np.arange(self.K) + lowest

    def calls(self, lowest: int) -> list[tuple[np.ndarray, Any]]:
        X, y = self.X, self.labels(lowest)[self.y]
        first = len(y) if self.first is None else self.first
        calls = [(X, np.roll(y, 1))] * self.refit + [(X[:first], y[:first])] * (first > 0)
        later = range(first, len(y), self.step)
        rows: list = list(later) if self.alone else [slice(i, i + self.step) for i in later]
        return calls + [(X[each], y[each]) for each in rows]


@dataclass(frozen=True)
class Question:
    """A case as the student's code meets it."""

    case: Counts
    method: str
    lowest: int  # label

    def __str__(self) -> str:
        case = self.case
        fits = [f"fit({show(X)}, {show(y)})" for X, y in case.calls(self.lowest)]
        fits = fits if len(fits) < 9 else [*fits[:6], f"{len(fits) - 6} more calls"]
        start = f"{case.kind}({'' if case.smoothing else False})"
        return "; ".join([start, *fits, f"{self.method}({show(case.queries)})"])


def _fit(module: ModuleType, kind: str, calls: list, queries: Any, method: str, **how: Any) -> Any:
    """Fit call by call. An online model is also asked in between, which must change nothing."""
    with forbidding(MultinomialNB):
        model = construct(getattr(module, kind), **how)
        for number, (X, y) in enumerate(calls):
            if number in (1, 3) and not how:
                getattr(model, method)(np.array(queries, dtype=float))
            model.fit(np.array(X, dtype=float), np.array(y)[()])
        result = getattr(model, method)(np.array(queries, dtype=float))
    return flat(result) if method == PREDICT else np.asarray(result, dtype=float)


@remembered
def _answer(module: ModuleType, question: Question) -> np.ndarray:
    case, calls = question.case, question.case.calls(question.lowest)
    with trying(module, question, "an answer for each row"):
        return _fit(module, case.kind, calls, case.queries, question.method, **case.settings)


def _compare(module: ModuleType, question: Question, expected: np.ndarray) -> None:
    case, actual = question.case, _answer(module, question)
    if question.method == PREDICT:
        allowed = winners(expected, 2 * TOLERANCE)
        return expect_labels(question, actual, allowed, case.labels(question.lowest))
    if actual.shape == expected.shape:
        expected = np.where(np.isnan(expected), np.nan_to_num(actual), expected)
        free = np.isnan(case.right)[:, :, None]
        close = (free | (np.abs(expected[:, :, None] - actual[:, None, :]) < TOLERANCE)).all(axis=0)
        # Where labels come late, the handout leaves the order of the columns open.
        if (close.any(axis=0) & close.any(axis=1) if case.late else close.diagonal()).all():
            return None
    raise Mistake("", question, expected, actual)


@remembered
def _lowest(module: ModuleType) -> int:
    """The handout's formulas count classes from 1, and its digits from 0."""

    def judge(case: Counts, lowest: int) -> None:
        _compare(module, Question(case, PREDICT, lowest), case.right)

    return best_of((0, 1), clear(), judge)


def _asked(module: ModuleType, method: str, case: Counts) -> np.ndarray:
    return _answer(module, Question(case, method, _lowest(module)))


def _judge(module: ModuleType, method: str, case: Counts, bend: Callable | None = None) -> None:
    _compare(module, Question(case, method, _lowest(module)), bend(case) if bend else case.right)


def _right_on(module: ModuleType, method: str, cases: Sequence[Counts]) -> bool:
    return not any(fault(_judge, module, method, case) for case in cases)


@remembered
def _method(module: ModuleType) -> str:
    """Return the method that shows the model best: predictProbs, unless it is itself at fault."""
    if _right_on(module, PROBS, ordinary()):
        return PROBS
    sound = _right_on(module, PROBS, clear()) and not _right_on(module, PREDICT, ordinary())
    return PROBS if sound or not _right_on(module, PREDICT, clear()) else PREDICT


def _judge_with_twin(module: ModuleType, method: str, twin: Callable, case: Counts) -> None:
    def same(case: Counts) -> bool:
        actual, other = _asked(module, method, case), _asked(module, method, twin(case))
        if case.late and method == PROBS and actual.ndim == other.ndim == 2:
            actual, other = np.sort(actual), np.sort(other)
        return alike(actual, other)

    mistake = fault(_judge, module, method, case)
    if mistake and not (_right_on(module, method, clear()) and always(same, [case])):
        raise mistake


def _causes(module: ModuleType, method: str, bends: dict[str, Callable]) -> Causes:
    """Turn each mistake's posteriors into a test of whether the code gives them."""

    def acts(bend: Callable, case: Counts) -> bool:
        return fault(_judge, module, method, case, bend) is None

    return {cause: partial(acts, bend) for cause, bend in bends.items()}


def _counts(rng: np.random.Generator, n: int, d: int, K: int, **more: Any) -> Counts:
    y, rates = classes(rng, n, K), rng.gamma(1.2, 1.5, (K, d))
    X = rng.poisson(rates[y])
    X[np.arange(K), rng.integers(d, size=K)] += 1  # no class is without counts
    return Counts(X, y, rng.multinomial(rng.integers(1, 6, 20), np.ones(d) / d), **more)


def _family(rng: np.random.Generator, **more: Any) -> list[Counts]:
    shapes = [(3, 3, 2), (4, 2, 3), (5, 3, 2), (7, 4, 3), (9, 3, 4), (14, 5, 3), (40, 12, 5)]
    return [_counts(rng, *shape, **more) for shape in shapes]


@seeded
def ordinary(rng: np.random.Generator) -> list[Counts]:
    cases = [*_family(rng), *_family(rng), _counts(rng, 150, 40, 10)]
    return [*cases, replace(cases[3], queries=cases[3].queries[:1])]


@seeded
def clear(rng: np.random.Generator) -> list[Counts]:
    """Each class has a feature of its own, so even a rough model is sure of these queries."""
    cases = []
    for K in (2, 3, 4):
        y, own = np.tile(np.arange(K), 2), rng.permutation(np.eye(K + 1, dtype=int))
        X = 3000 * own[y] + rng.integers(1, 3, (len(y), K + 1))
        cases.append(Counts(X, y, 4 * own[rng.permutation(classes(rng, K + 3, K))]))
    return cases


@seeded
def without_smoothing(rng: np.random.Generator) -> list[Counts]:
    cases = _family(rng, smoothing=False)
    for case in cases[1::2]:
        case.X[case.y == 0, 0], case.X[0, 1] = 0, 2
        case.X[1] += 1
        case.queries[:2] = np.eye(2, case.X.shape[1])
    return [*cases, *(replace(case, X=case.X + 1) for case in cases[:4])]


@seeded
def fractional(rng: np.random.Generator) -> list[Counts]:
    def blurred(counts: np.ndarray) -> np.ndarray:
        return (counts * rng.uniform(0.1, 1, counts.shape)).round(2)

    return [replace(c, X=blurred(c.X), queries=blurred(c.queries)) for c in _family(rng)]


@seeded
def renamed(rng: np.random.Generator) -> list[Counts]:
    def names(number: int, K: int) -> np.ndarray:
        return np.arange(K) + number if number < 2 else rng.choice(30, K, replace=False)

    kinds = [(case, names(number, case.K)) for number in range(3) for case in clear()]
    kinds.append((clear()[-1], np.roll(np.arange(clear()[-1].K), 1)))  # first seen out of order
    return [replace(case, names=tuple(labels.tolist())) for case, labels in kinds]


@seeded
def in_batches(rng: np.random.Generator) -> list[Counts]:
    cases = [*_family(rng, kind="OnlineNaiveBayes"), *_family(rng, kind="OnlineNaiveBayes")]
    cases[-3:] = [replace(case, X=case.X + 1, smoothing=False) for case in cases[-3:]]
    return [replace(case, first=case.K, step=int(rng.integers(2, 6))) for case in cases]


@seeded
def late_labels(rng: np.random.Generator) -> list[Counts]:
    cases = []
    for case in _family(rng, kind="OnlineNaiveBayes", late=True, first=2, step=2):
        order = np.argsort(rng.permutation(case.K)[case.y], kind="stable")
        for rows in (order, order[::-1]):
            cases.append(replace(case, X=case.X[rows], y=case.y[rows]))
    return cases


def _bent(case: Counts, extra: float | None = None, prior: Any = None) -> np.ndarray:
    """Return the posteriors with `extra` in the place of the denominator's d, or another prior."""
    model = copy(case.model)
    totals = model.feature_count_.sum(axis=1, keepdims=True)
    if extra is not None:
        shift = np.log((totals + case.X.shape[1]) / (totals + extra))
        model.feature_log_prob_ = model.feature_log_prob_ + shift
    if prior is not None:
        model.class_log_prior_ = np.log(prior)
    return model.predict_proba(case.queries)


WRONG_MODELS: dict[str, Callable[[Counts], np.ndarray]] = {
    "the smoothing adds K, the number of classes, where it needs +d.": lambda c: _bent(c, c.K),
    "the smoothing adds 1 to the denominator, where it needs +d.": lambda c: _bent(c, 1),
    "the smoothing adds 2 to the denominator, where it needs +d.": lambda c: _bent(c, 2),
    "the smoothing adds nothing to the denominator: it needs +d.": lambda c: _bent(c, 0),
    "the class prior is left out.": lambda c: _bent(c, prior=np.ones(c.K)),
    "the class prior is smoothed. Only the features should be.": (
        lambda c: _bent(c, prior=np.bincount(c.y) + 1)
    ),
    "the query's counts are treated as present or absent.": (
        lambda c: replace(c, queries=np.sign(c.queries)).right
    ),
}


@check("predicts the likelier class", 4)
def predicts(module: ModuleType) -> None:
    def follows_its_posteriors(case: Counts) -> bool:
        own = _asked(module, PROBS, case)
        finite = own.shape == case.right.shape and np.isfinite(own).all()
        return finite and not fault(_judge, module, PREDICT, case, lambda _: own)

    sound = _right_on(module, PREDICT, ordinary()) or always(follows_its_posteriors, ordinary())
    if sound:  # any fault on the ordinary cases is the model's, which has its own check
        require(clear(), partial(_judge, module, PREDICT))
    else:
        bends = WRONG_MODELS | {"predict picks the least likely class.": lambda c: -np.log(c.right)}
        causes = _causes(module, PREDICT, bends)
        require(clear() + ordinary(), partial(_judge, module, PREDICT), causes)
    refits = [replace(case, refit=True) for case in ordinary()[:4]]
    require(refits, partial(_judge_with_twin, module, PREDICT, partial(replace, refit=False)))


@check("gives the smoothed posteriors", 6)
def smoothed(module: ModuleType) -> None:
    def returns(change: Callable, case: Counts) -> bool:
        actual = _asked(module, PROBS, case)
        shapes = case.right.shape, case.right.T.shape
        return actual.shape in shapes and alike(change(actual), case.right)

    def unsmoothed_by_default(case: Counts) -> bool:
        plain = replace(case, smoothing=False)
        zeros = not plain.model.feature_count_.all()
        return zeros or alike(_asked(module, PROBS, case), plain.right)

    def normalised(odds: np.ndarray) -> np.ndarray:
        return odds / odds.sum(axis=1, keepdims=True)

    causes: Causes = {
        **_causes(module, PROBS, WRONG_MODELS),
        "log probabilities are returned.": partial(returns, np.exp),
        "predictProbs returns K x n, not n x K.": partial(returns, np.transpose),
        "the posteriors are not normalised: each row must sum to 1.": partial(returns, normalised),
        "there is no smoothing, though it is on by default.": unsmoothed_by_default,
    }
    require(ordinary(), partial(_judge, module, PROBS), causes)


def _require_variant(module: ModuleType, cases: list, twin: Callable, causes: Causes) -> None:
    """Judge a variant of the ordinary model. Its twin counts only if that model is wrong."""
    method = _method(module)
    if _right_on(module, method, ordinary()):
        require(cases, partial(_judge, module, method), causes)
    else:
        require(cases, partial(_judge_with_twin, module, method, twin))


@check("can switch smoothing off", 3)
def unsmoothed(module: ModuleType) -> None:
    method = _method(module)

    def outweighed(case: Counts) -> Counts:
        return replace(case, X=case.X * 10**12, smoothing=True)

    def ignored(case: Counts) -> bool:
        still = replace(case, smoothing=True)
        return alike(_asked(module, method, case), _asked(module, method, still))

    def nan_at_zero(case: Counts) -> bool:
        zeros = not case.model.feature_count_.all()
        nan = zeros and np.isnan(_asked(module, PROBS, case)).any()
        return nan or _right_on(module, method, [case])

    causes: Causes = {
        "useLaplaceSmoothing=False is ignored.": ignored,
        "a count of 0 gives NaN. A feature that the query lacks must add nothing.": nan_at_zero,
    }
    cases = without_smoothing()
    if not _right_on(module, method, ordinary()):  # no twin has the free rows' answers
        cases = [replace(c, queries=c.queries[np.isfinite(c.right[:, 0])]) for c in cases]
    _require_variant(module, [case for case in cases if len(case.queries)], outweighed, causes)


@seeded
def long_queries(rng: np.random.Generator) -> list[Counts]:
    def stretched(queries: np.ndarray) -> np.ndarray:
        return (queries + 1) * rng.integers(500, 9000, (len(queries), 1))

    return [replace(case, queries=stretched(case.queries)) for case in clear()]


@check("stays finite on long documents", 4, smoothed)
def long_documents(module: ModuleType) -> None:
    def overflows(case: Counts) -> bool:
        return not np.isfinite(_asked(module, PROBS, case)).all()

    # A method that is wrong on short documents has already lost its points.
    working = [method for method in (PROBS, PREDICT) if _right_on(module, method, clear())]
    cause = "the softmax overflows or underflows. Work in logs, and subtract each row's maximum."
    for method in working or [PROBS]:
        named = method == PROBS and _right_on(module, PROBS, ordinary())
        causes = {cause: overflows} if named else {}
        require(long_queries(), partial(_judge, module, method), causes)


@check("returns the labels that it was given", 3, predicts)
def labels(module: ModuleType) -> None:
    def positions(case: Counts) -> bool:
        ranks = case.labels(0).argsort().argsort()
        return alike(_asked(module, PREDICT, case), ranks[case.right.argmax(axis=1)])

    def judge(case: Counts) -> None:
        if mistake := fault(_judge, module, PREDICT, case):
            usual = replace(case, names=())
            chosen = _asked(module, PREDICT, usual)[:, None] == usual.labels(_lowest(module))
            if not picks(_asked(module, PREDICT, case), chosen, case.labels(0)):
                raise mistake

    require(renamed(), judge, {"predict returns class indexes, 0..K-1, not labels.": positions})


@check("takes real-valued amounts", 1)
def real_valued(module: ModuleType) -> None:
    def pooled(case: Counts) -> Counts:
        X = np.zeros(case.X.shape)
        X[np.unique(case.y, return_index=True)[1]] = case.model.feature_count_
        return replace(case, X=X)

    bends = {"amounts are cut down to whole numbers.": lambda c: replace(c, X=c.X // 1).right}
    _require_variant(module, fractional(), pooled, _causes(module, _method(module), bends))


@seeded
def digits_split(_: np.random.Generator) -> tuple[Counts, np.ndarray]:
    X, y = load_digits(return_X_y=True)
    train, test = np.split(np.random.RandomState(13).permutation(len(y)), [len(y) // 2])
    return Counts(X[train], y[train], X[test]), y[test]


@check("gets about 89% of the digits", 3, predicts, long_documents, seconds=2 * SECONDS)
def digits(module: ModuleType) -> None:
    (case, truth), given = digits_split(), "the digits, split as in test_naiveBayes.py"
    with trying(module, given, "89.1%"):
        actual = _fit(module, case.kind, case.calls(0), case.queries, PREDICT)
        accuracy = np.mean(actual == truth)
    if abs(accuracy - 0.891) > 0.01:
        raise Mistake("", given, "89.1%", f"{accuracy:.1%}")


def _in_one_batch(case: Counts) -> Counts:
    return Counts(case.X, case.y, case.queries, case.smoothing)


def _require_online(module: ModuleType, cases: list[Counts], causes: Causes | None = None) -> None:
    require(cases, partial(_judge_with_twin, module, _method(module), _in_one_batch), causes)


@check("online: two batches equal one", 5)
def online(module: ModuleType) -> None:
    def fitted_to(case: Counts, calls: slice, alpha: int = 1) -> np.ndarray:
        return reference(case.calls(0)[calls], case.queries, alpha * case.smoothing or NO_SMOOTHING)

    def forgets(case: Counts) -> bool:
        method, last = _method(module), case.calls(_lowest(module))[-1:]
        with trying(module, case, ""):
            fresh = _fit(module, case.kind, last, case.queries, method, **case.settings)
        return alike(_asked(module, method, case), fresh)

    bends: dict[str, Callable] = {
        "OnlineNaiveBayes ignores useLaplaceSmoothing=False.": (
            lambda case: replace(case, smoothing=True).right
        ),
        "later calls to fit are ignored.": lambda case: fitted_to(case, slice(1)),
        "fit smooths again at every call. Keep the raw counts.": (
            lambda case: fitted_to(case, slice(None), len(case.calls(0)))
        ),
    }
    causes = {
        **_causes(module, _method(module), bends),
        "fit forgets the earlier calls. Add to the counts instead.": forgets,
    }
    _require_online(module, in_batches(), causes)


def _row_by_row(cases: list[Counts]) -> list[Counts]:
    return [replace(case, first=0, step=1, alone=True, late=True) for case in cases]


@check("online: takes one row at a time", 3)
def single_rows(module: ModuleType) -> None:
    """A first batch with every label keeps new labels out of this, if batches work at all."""
    cases = [replace(case, step=1, alone=True) for case in in_batches()]
    if not online.passes(module):  # which may be for the smoothing's switch alone
        cases = _row_by_row([case for case in cases if case.smoothing])
    _require_online(module, cases)


@check("online: takes a new label at any time", 3, online, single_rows)
def new_labels(module: ModuleType) -> None:
    cases = late_labels() if online.passes(module) else []
    cases = cases + (_row_by_row(late_labels()) if single_rows.passes(module) else [])
    _require_online(module, cases or late_labels())


def reference(batches: list, query: Any, alpha: float = 1) -> np.ndarray:
    rows, y = np.vstack([b[0] for b in batches]), np.hstack([b[1] for b in batches])
    return MultinomialNB(alpha=alpha).fit(rows, y).predict_proba(query)
