"""Naming the mistakes in multinomial naive Bayes.

Those in the formula are found by bending scikit-learn's model until it gives the code's results.
The others each have a probe, which compares the code with itself, and so works on any formula.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from types import ModuleType

import numpy as np
from scipy.special import softmax, xlogy

from cases import (
    Wrong,
    agreed,
    are_allowed,
    explain,
    holds_on_all,
    require,
    require_explained,
    signature,
    winners,
)
from checking import Mistake
from counts import (
    PREDICT,
    PROBS,
    TOLERANCE,
    CountsCase,
    Question,
    asked,
    clear,
    halves,
    judge_case,
    long_queries,
    lowest_label,
    obvious,
    ordinary,
    renamed,
)
from probing import (
    AS_INDEXES,
    POSITIONS,
    construct,
    fails_if_data_changes,
    mistake_from,
    with_causes,
)
from session import remembered

NO_SMOOTHING = "there is no smoothing, though it is on by default."
AS_PROBABILITIES = (
    "log scores are normalised as if they were probabilities. Exponentiate them first."
)
# A student may add up one of these terms, of a count x and its probability p, in place of x ln p.
TERMS: dict[str, Callable] = {
    "weighted": lambda x, p: x * p,
    "powers": lambda x, p: p**x,
    "present": lambda x, p: (x > 0) * p,
    "present-powers": lambda x, p: (x > 0) * p**x,
}
# Each such sum has a name of three words: its term, how the prior joins it, and how it is
# normalised.
SUMS = list(map(" ".join, product(TERMS, ("plus", "times", "log"), ("share", "softmax"))))
# A student may divide by their sum the log scores z, or z - max, or z - min, or 1 - share.
SHARES = ("share", "share of gaps", "share of leads", "rest")
# Each key is a part of the formula and a way to get it wrong. The right probability of a feature is
# (count + alpha) / (total + extra), with an alpha of 1 and an extra of d, the number of features.
MISTAKES = {
    ("extra", "K"): "the smoothing adds K, the number of classes, where it needs +d.",
    ("extra", "1"): "the smoothing adds 1 to the denominator, where it needs +d.",
    ("extra", "2"): "the smoothing adds 2 to the denominator, where it needs +d.",
    ("extra", "0"): "the smoothing adds nothing to the denominator: it needs +d.",
    ("total", "rows"): "the denominator counts a class's rows. "
    "It needs the total of their features.",
    ("total", "all"): "the denominator totals the features of all classes, not those of the one.",
    ("alpha", "0"): NO_SMOOTHING,
    **{
        ("alpha", how): "the smoothing adds 1 for every row, not once a class."
        for how in ("rows", "cells")
    },
    ("prior", "ignored"): "the class prior is left out.",
    ("prior", "smoothed"): "the class prior is smoothed. Only the features should be.",
    ("prior", "counts"): "the prior is a class's share of the features. It needs that of the rows.",
    ("prior", "raw"): "the prior is added to the log probabilities without its own logarithm.",
    ("query", "present"): "the query's counts are treated as present or absent.",
    **{("sum", how): "probabilities are added, not multiplied. Add their logs." for how in SUMS},
    **{("output", how): AS_PROBABILITIES for how in SHARES},
    ("output", "logs"): "log probabilities are returned.",
    ("output", "transposed"): "predictProbs returns K x n, not n x K.",
    ("output", "unnormalised"): "the posteriors are not normalised: each row must sum to 1.",
    ("output", "columns"): "each column is normalised, where each row must sum to 1.",
    ("pick", "least"): "predict picks the least likely class.",
}


def _shares(values: np.ndarray) -> np.ndarray:
    return values / values.sum(axis=1, keepdims=True)


def _posteriors(case: CountsCase, wrong: Wrong) -> np.ndarray:
    """Return the queries x classes posteriors that code with these mistakes would work out."""
    counts = case.model.feature_count_
    sizes = case.model.class_count_
    K, d = counts.shape
    totals = counts.sum(axis=1, keepdims=True)
    rows = sizes[:, None]
    alphas = {"0": (0, 0), "rows": (rows, d), "cells": (rows, rows * d)}
    alpha, extra = alphas.get(wrong.get("alpha", ""), (1, d))
    extra = {"K": K, "1": 1, "2": 2, "0": 0}.get(wrong.get("extra", ""), extra)
    totals = {"rows": rows, "all": totals.sum()}.get(wrong.get("total", ""), totals)
    p = (counts + alpha) / (totals + extra)
    how = wrong.get("prior", "")
    prior = _shares({"smoothed": sizes + 1, "counts": counts.sum(axis=1)}.get(how, sizes)[None])
    x = (np.sign(case.queries) if "query" in wrong else case.queries)[:, None]
    if "sum" in wrong:
        terms, join, end = wrong["sum"].split()
        z = TERMS[terms](x, p).sum(axis=2)
        if how != "ignored":
            z = {"plus": z + prior, "times": z * prior, "log": z + np.log(prior)}[join]
        return _shares(z) if end == "share" else softmax(z, axis=1)
    z = xlogy(x, p).sum(axis=2) + {"ignored": 0, "raw": prior}.get(how, np.log(prior))
    match wrong.get("output"):
        case "share":
            return _shares(z)
        case "share of gaps":
            return _shares(z - z.max(axis=1, keepdims=True))
        case "share of leads":
            return _shares(z - z.min(axis=1, keepdims=True))
        case "rest":
            return _shares(1 - _shares(z))
    return softmax(z, axis=0 if wrong.get("output") == "columns" else 1)


def _acts(module: ModuleType, method: str, wrong: Wrong, case: CountsCase) -> bool:
    """Say whether a method's result on this case is what these mistakes would give."""
    actual = asked(module, method, case)
    expected = _posteriors(case, wrong)
    if method == PREDICT:
        allowed = winners(-np.log(expected) if "pick" in wrong else expected, 2 * TOLERANCE)
        return are_allowed(actual, allowed, case.labels(lowest_label(module)))
    output = wrong.get("output")
    actual = actual.T if output == "transposed" else actual
    if actual.shape != expected.shape:
        return False
    if output == "logs":
        actual = softmax(actual, axis=1)
    elif output in ("unnormalised", "share", "rest"):
        actual = _shares(actual)
    free = np.isnan(expected)  # What comes of log(0) depends on the code.
    return not free.all() and bool((free | (np.abs(actual - expected) < TOLERANCE)).all())


@remembered
def _explanations(module: ModuleType, method: str) -> list[Wrong]:
    """Return the fewest known mistakes that give all of the code's results."""
    unseen = "output" if method == PREDICT else "pick"
    known = {key: cause for key, cause in MISTAKES.items() if key[0] != unseen}
    if any(mistake_from(asked, module, method, case) for case in ordinary()):
        return []
    return explain(known, partial(_fits, module, method, ordinary()))


def _fits(module: ModuleType, method: str, cases: Sequence[CountsCase], wrong: Wrong) -> bool:
    return all(_acts(module, method, wrong, case) for case in cases)


def wrong_formula(module: ModuleType, method: str = PROBS) -> Mistake | None:
    """Return the known mistakes in the formulas that explain the module's answers, if any do."""
    found = _explanations(module, method)
    if not (causes := agreed(MISTAKES, found)):
        return None
    judge = partial(judge_case, module, method)
    acts = partial(_acts, module, method)
    return mistake_from(require_explained, ordinary(), judge, causes, found[0], acts)


def _shown(
    module: ModuleType, method: str, case: CountsCase, cause: str, twin: CountsCase
) -> Mistake:
    """Return a failure whose expected result is the code's own, on a twin of the case."""
    question = Question(case, method, lowest_label(module))
    crash = mistake_from(asked, module, method, case)
    expected = asked(module, method, twin)
    return with_causes(crash or Mistake("", question, expected, asked(module, method, case)), cause)


def _working(module: ModuleType, case: CountsCase) -> str:
    """Return the method to probe with: predictProbs if it gives finite numbers, or else predict."""
    runs = holds_on_all(lambda case: np.isfinite(asked(module, PROBS, case)).all(), [case])
    return PROBS if runs else PREDICT


def _same(module: ModuleType, method: str, first: CountsCase, second: CountsCase) -> bool:
    """Say whether the code gives the same results on both, or crashes in the same way."""
    crashes = [mistake_from(asked, module, method, case) for case in (first, second)]
    if any(crashes):
        return all(crashes) and signature(crashes[0]) == signature(crashes[1])  # type: ignore[arg-type]
    a = asked(module, method, first)
    b = asked(module, method, second)
    return a.shape == b.shape and np.allclose(a, b, rtol=1e-6, equal_nan=True)


def categorical(module: ModuleType) -> Mistake | None:
    """As one count grows, a multinomial model changes its mind once at most. A table can zigzag."""
    values = np.array([0, 1, 2, 3, 0, 1, 2, 3, 0, 2, 0, 2, 1, 3, 1, 3])
    y = np.repeat([0, 1, 0, 1], 4)
    case = CountsCase(np.c_[values, np.ones(16, int)], y, np.c_[np.arange(4), np.ones(4, int)])
    method = _working(module, case)
    own = asked(module, method, case)
    choices = own.argmax(axis=-1) if method == PROBS else own
    if choices.shape != (4,) or not (choices[1:] != choices[:-1]).all():
        return None
    cause = (
        "each value of a feature has a probability of its own, as a category would. "
        "The handout's model is multinomial: it adds up the counts."
    )
    failure = mistake_from(judge_case, module, method, case)
    return failure and with_causes(failure, cause)


@fails_if_data_changes
def _training(module: ModuleType, X: np.ndarray, y: np.ndarray, kind: str) -> None:
    model = construct(getattr(module, kind))
    model.fit(X, y)
    for row, label in zip(X, y, strict=True) if kind != "NaiveBayes" else ():
        model.fit(row, label)


def changes_data(module: ModuleType, kind: str = "NaiveBayes") -> Mistake | None:
    """Return the Mistake of a `fit` that changes its caller's data, if this one does."""
    case = replace(obvious()[0], kind=kind)
    lowest = lowest_label(module)
    return _training(Question(case, PREDICT, lowest), module, 1.0 * case.X, case.y + lowest, kind)


def overflows(module: ModuleType) -> Mistake | None:
    """Return the Mistake of code whose probabilities are lost on a long query, if they are."""

    def lost(case: CountsCase) -> bool:
        if crash := mistake_from(asked, module, PROBS, case):
            return isinstance(getattr(crash, "error", None), ArithmeticError)
        own = asked(module, PROBS, case)
        return not np.isfinite(own).all() or not own.any(axis=-1).all()

    if any(_working(module, case) != PROBS for case in clear()) or categorical(module):
        return None
    cause = "the softmax overflows or underflows. Work in logs, and subtract each row's maximum."
    cases = list(filter(lost, long_queries()))
    failure = mistake_from(require, cases, partial(judge_case, module, PROBS), None, lost)
    return failure and with_causes(failure, cause)


def ignores_the_switch(module: ModuleType) -> Mistake | None:
    """Return the Mistake of code that disobeys `useLaplaceSmoothing`, if this does."""
    cases = [replace(case, X=case.X + 1) for case in ordinary()[:7]]
    method = _working(module, cases[0])
    formula = wrong_formula(module)
    off = [replace(case, smoothing=False) for case in cases]
    if any(mistake_from(asked, module, method, case) for case in cases):
        cases = halves()  # The batch class crashes, so the online one is tried.
        off = [replace(halves()[0], smoothing=False)]
        method = PROBS
        asked(module, method, cases[0])  # If that crashes too, this raises and ends the probe.
    unsmoothed = formula and NO_SMOOTHING in formula.likely
    if unsmoothed or not all(map(partial(_same, module, method), cases, off)):
        return None
    # Results that are too coarse would be the same even if the switch worked.
    own = np.concatenate([asked(module, method, case).ravel() for case in cases])
    if method != PROBS or len(set(own[np.isfinite(own)])) < len(own) / 2:
        return None
    failure = mistake_from(require, off, partial(judge_case, module, method))
    return failure and with_causes(failure, "useLaplaceSmoothing=False is ignored.")


def fails_at_zero(module: ModuleType) -> Mistake | None:
    """Return the Mistake of code that fails on a count of 0 with smoothing off, if this does."""
    X = np.array([[0, 4, 3], [2, 1, 6]])
    queries = np.array([[0, 2, 1]])
    case = CountsCase(X, np.arange(2), queries, smoothing=False)
    if _working(module, replace(case, X=X + 1)) != PROBS or categorical(module):
        return None
    cause = "a count of 0 gives NaN or an error. A feature that the query lacks must add nothing."
    failure = mistake_from(judge_case, module, PROBS, case)
    return with_causes(failure, cause) if failure and _working(module, case) != PROBS else None


def judge_labels(module: ModuleType, case: CountsCase, names: np.ndarray | None = None) -> None:
    """Whichever class the code picks under the usual labels, it must return that class's label.

    With `names`, this instead tests a guess at a mistake: it raises unless the code returns those.
    """
    usual = replace(case, names=())
    chosen = asked(module, PREDICT, usual)[:, None] == usual.labels(lowest_label(module))
    if not are_allowed(
        asked(module, PREDICT, case), chosen, case.labels(0) if names is None else names
    ):
        judge_case(module, PREDICT, case)
        if names is not None:
            raise Mistake("", case, names, "other labels")


def wrong_columns(module: ModuleType) -> Mistake | None:
    """Return a failure if there are K columns for the usual labels, but not for all."""

    def width(case: CountsCase) -> tuple:
        return (
            () if mistake_from(asked, module, PROBS, case) else asked(module, PROBS, case).shape[1:]
        )

    cases = [case for case in renamed() if width(replace(case, names=())) == (case.K,)]
    wrong = [case for case in cases if width(case) not in ((), (case.K,))]
    if not wrong:
        return None
    question = Question(wrong[0], PROBS, 0)
    failure = Mistake("", question, f"{wrong[0].K} columns", asked(module, PROBS, wrong[0]))
    for more, words in ((1, " plus one"), (0, "")):
        if all(width(case) == (max(case.names) + more,) for case in wrong):
            cause = (
                f"the largest label{words} is used for K, so labels that never occur get a column."
            )
            return with_causes(failure, cause)
    return failure


def mixes_up_labels(module: ModuleType) -> Mistake | None:
    """Return the Mistake of code that takes labels for positions, if this does."""

    def positions(case: CountsCase) -> bool:
        return not mistake_from(judge_labels, module, case, case.labels(0).argsort().argsort())

    usual = [replace(case, names=()) for case in renamed()]
    if any(mistake_from(judge_labels, module, case) for case in usual):
        return None
    if holds_on_all(positions, renamed()):
        failure = mistake_from(require, renamed(), partial(judge_labels, module))
        return failure and with_causes(failure, POSITIONS)
    # Labels that come out of order may be mixed up in another way.
    in_order = [replace(case, names=tuple(sorted(case.names))) for case in renamed()]
    failure = mistake_from(require, in_order, partial(judge_labels, module))
    return None if wrong_columns(module) else failure and with_causes(failure, AS_INDEXES)


def loses_batches(module: ModuleType) -> Mistake | None:
    """Return the Mistake of an online model that loses some of its rows, if this does."""
    [case] = halves()
    whole = replace(case, first_rows=None)
    method = _working(module, whole)
    # The first three rows hold one of each class, so this adds the smoothing's 1 a second time.
    again = case.X + (np.arange(24) < 3)[:, None]
    earlier, later = (whole.keeping("rows", half) for half in np.split(np.arange(24), 2))
    twins = {
        "fit forgets the earlier calls. Add to the counts instead.": later,
        "later calls to fit are ignored.": earlier,
        "fit smooths again at every call. Keep the raw counts.": replace(whole, X=again),
    }
    asked(module, method, case)  # A crash says nothing of these.
    fitting = [cause for cause, twin in twins.items() if _same(module, method, case, twin)]
    if len(fitting) != 1 or _same(module, method, case, whole):
        return None
    return _shown(module, method, case, fitting[0], whole)


def mishandles_one_row(module: ModuleType) -> Mistake | None:
    """A 1-D row must do what the same row does as a batch of one."""
    whole = replace(halves()[0], first_rows=None).keeping("rows", np.arange(14))
    method = _working(module, whole)
    alone = replace(whole, first_rows=12, batch_rows=1, as_single_rows=True)
    for case in (alone, replace(alone, first_rows=0)):
        as_batches = replace(case, as_single_rows=False)
        if any(_same(module, method, case, twin) for twin in (as_batches, whole)):
            continue
        if mistake_from(asked, module, method, case) or not mistake_from(
            asked, module, method, as_batches
        ):
            cause = "a single 1-D row with a scalar label is not handled. Reshape it to 1 x d."
            return _shown(module, method, case, cause, whole)
    return None


def drops_new_labels(module: ModuleType) -> Mistake | None:
    """Return the Mistake of an online model that ignores a late class, if this does."""
    [case] = halves()
    whole = replace(case, first_rows=None)
    rows = np.r_[np.flatnonzero(case.y[:12] < 2), np.flatnonzero(case.y[:12] == 2), 12:24]
    late = replace(case, X=case.X[rows], y=case.y[rows], first_rows=8, batch_rows=16)
    method = _working(module, whole)
    if not _same(module, method, case, whole) or _same(module, method, late, whole):
        return None
    if not mistake_from(
        asked, module, method, late
    ):  # The result must be as if those rows never came.
        without = late.keeping("rows", np.flatnonzero(late.y < 2))
        if not _same(module, method, late, without):
            return None
    cause = "a label that first comes in a later call is not added."
    return _shown(module, method, late, cause, whole)
