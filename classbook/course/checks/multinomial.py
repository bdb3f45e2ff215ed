"""Checks of NaiveBayes and OnlineNaiveBayes."""

from types import ModuleType
from typing import Any

import numpy as np
from sklearn import naive_bayes
from sklearn.datasets import load_digits

from .core import Check, Mistake, collector, expect, flat, forbidding, matches, trying

CHECKS: list[Check] = []
check = collector(CHECKS, "naiveBayes")

# Class 0 has the totals 4, 1, 1 and the prior 2/3. Class 1 has the totals 1, 2, 1.
X, Y, QUERY = [[2, 1, 0], [2, 0, 1], [1, 2, 1]], [0, 0, 1], [[2, 0, 0]]
SECOND = [[1, 1, 3], [1, 4, 2]], [0, 1]
NOT_FROM_ZERO = "labels are assumed to be 0..K-1."


def ask(
    module: ModuleType,
    batches: list,
    query: Any,
    expected: Any,
    kind: str = "NaiveBayes",
    likely: str = "",
    **settings: Any,
) -> tuple[str, np.ndarray]:
    """Fit the batches in turn. Return the input in words, and the answer: probabilities if
    `expected` has two dimensions, else labels."""
    method = "predictProbs" if np.ndim(expected) == 2 else "predict"
    arguments = ", ".join(f"{name}={value}" for name, value in settings.items())
    calls = [f"{kind}({arguments})", *(f"fit({rows}, {y})" for rows, y in batches)]
    given = "; ".join([*calls, f"{method}({query})"])
    with trying(module, given, np.asarray(expected), likely), forbidding(naive_bayes.MultinomialNB):
        model = getattr(module, kind)(**settings)
        for rows, y in batches:
            model.fit(np.array(rows), np.array(y)[()])
        answer = np.asarray(getattr(model, method)(np.array(query)))
    return given, answer if method == "predictProbs" else flat(answer)


def from_odds(odds: float) -> list[list[float]]:
    return [[odds / (1 + odds), 1 / (1 + odds)]]


def reference(batches: list, query: Any, alpha: float = 1) -> np.ndarray:
    rows, y = np.vstack([b[0] for b in batches]), np.hstack([b[1] for b in batches])
    return naive_bayes.MultinomialNB(alpha=alpha).fit(rows, y).predict_proba(query)


@check("predicts the likelier class", 4)
def predicts(module: ModuleType) -> None:
    given, actual = ask(module, [(X, Y)], [[5, 0, 0], [0, 5, 0]], [0, 1])
    signs = {"predict picks the least likely class.": [1, 0]}
    expect(given, actual, [0, 1], "predict does not return the likeliest label of each row.", signs)


@check("gives the smoothed posteriors", 6)
def smoothed(module: ModuleType) -> None:
    def posterior(p0: float, p1: float, prior_odds: float = 2, power: int = 2) -> list:
        return from_odds(prior_odds * (p0 / p1) ** power)

    right = posterior(5 / 9, 2 / 7)
    given, actual = ask(module, [(X, Y)], QUERY, right)
    likely = "the posterior is not the prior times each p to the power of its count."
    if actual.shape != (1, 2):
        likely = "predictProbs does not return an n x K matrix."
    elif actual.dtype.kind == "f" and not matches(actual.sum(), 1):
        likely = "the posteriors are not normalised: each row must sum to 1."
    signs = {
        "the smoothing adds K, the number of classes, where it needs +d.": posterior(5 / 8, 2 / 6),
        "the smoothing adds 1 to the denominator, where it needs +d.": posterior(5 / 7, 2 / 5),
        "the smoothing adds nothing to the denominator: it needs +d.": posterior(5 / 6, 2 / 4),
        "there is no smoothing, though it is on by default.": posterior(4 / 6, 1 / 4),
        "the class prior is left out.": posterior(5 / 9, 2 / 7, prior_odds=1),
        "the class prior is smoothed. Only the features should be.": posterior(5 / 9, 2 / 7, 1.5),
        "the query's counts are treated as present or absent.": posterior(5 / 9, 2 / 7, power=1),
        "log probabilities are returned.": np.log(right),
    }
    expect(given, actual, right, likely, signs)


@check("can switch smoothing off", 3, smoothed)
def unsmoothed(module: ModuleType) -> None:
    right = from_odds(2 * (4 / 6 / (1 / 4)) ** 2)
    given, actual = ask(module, [(X, Y)], QUERY, right, useLaplaceSmoothing=False)
    signs = {"useLaplaceSmoothing=False is ignored.": reference([(X, Y)], QUERY)}
    expect(given, actual, right, "without smoothing, p is not a count over a total.", signs)


@check("stays finite on long documents", 4, smoothed)
def long_documents(module: ModuleType) -> None:
    likely = "the softmax overflows or underflows. Work in logs, and subtract each row's maximum."
    for right in ([[1, 0], [0, 1]], [0, 1]):
        given, actual = ask(module, [(X, Y)], [[3000, 0, 0], [0, 9000, 0]], right, likely=likely)
        expect(given, actual, right, likely)


@check("returns the labels that it was given", 3, predicts, smoothed)
def labels(module: ModuleType) -> None:
    batches, query = [(X, [7, 7, 3])], [[5, 0, 0], [0, 5, 0]]
    given, actual = ask(module, batches, query, [7, 3], likely=NOT_FROM_ZERO)
    expect(given, actual, [7, 3], NOT_FROM_ZERO)


@check("takes real-valued amounts", 1, smoothed)
def real_valued(module: ModuleType) -> None:
    batches = [([[0.5, 1.5], [2.5, 0.25]], [0, 1])]
    right = reference(batches, [[1.5, 0.5]])
    given, actual = ask(module, batches, [[1.5, 0.5]], right)
    expect(given, actual, right, "amounts are cut down to whole numbers.")


@check("gets about 89% of the digits", 3, predicts, smoothed, long_documents)
def digits(module: ModuleType) -> None:
    rows, y = load_digits(return_X_y=True)
    train, test = np.split(np.random.RandomState(13).permutation(len(y)), [len(y) // 2])
    given = "the split of test_naiveBayes.py"
    with trying(module, given, "89.1%"), forbidding(naive_bayes.MultinomialNB):
        model = module.NaiveBayes()
        model.fit(rows[train], y[train])
        accuracy = np.mean(flat(model.predict(rows[test])) == y[test])
    if abs(accuracy - 0.891) > 0.01:
        raise Mistake(
            "the model is not multinomial naive Bayes.", given, "89.1%", f"{accuracy:.1%}"
        )


@check("online: two batches equal one", 5, smoothed)
def online(module: ModuleType) -> None:
    batches = [(X, Y), SECOND]
    right = reference(batches, QUERY)
    given, actual = ask(module, batches, QUERY, right, "OnlineNaiveBayes")
    signs = {
        "fit forgets the earlier calls. Add to the counts instead.": reference(batches[1:], QUERY),
        "later calls to fit are ignored.": reference(batches[:1], QUERY),
        "fit smooths again at every call. Keep the raw counts.": reference(batches, QUERY, alpha=2),
    }
    likely = "the counts do not simply add up: fit forgets some, or smooths again at every call."
    expect(given, actual, right, likely, signs)


@check("online: takes one row at a time", 3, smoothed, online)
def single_rows(module: ModuleType) -> None:
    batches = [(X, Y), ([1, 1, 3], 0), ([1, 4, 2], 1)]
    likely, right = "fit does not take a 1-D row with a scalar label.", reference(batches, QUERY)
    given, actual = ask(module, batches, QUERY, right, "OnlineNaiveBayes", likely)
    expect(given, actual, right, likely)


@check("online: takes a new label at any time", 3, smoothed, labels, online)
def new_labels(module: ModuleType) -> None:
    batches = [(X, [1, 1, 2]), ([[0, 0, 4], [1, 0, 5]], [0, 0])]
    likely = "a label that arrives late is lost, or takes another label's place."
    query = [[5, 0, 0], [0, 5, 0], [0, 0, 5]]
    given, actual = ask(module, batches, query, [1, 2, 0], "OnlineNaiveBayes", likely)
    expect(given, actual, [1, 2, 0], likely)
    right = reference(batches, QUERY)
    given, actual = ask(module, batches, QUERY, right, "OnlineNaiveBayes", likely)
    # The handout leaves the order of the columns open.
    expect(given, np.sort(actual), np.sort(right), "a new label's counts or prior start wrong.")
