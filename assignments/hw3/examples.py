"""Inputs that are small enough to work through on paper, and leave no choice to the code.

Naive Bayes gets 7 rows, 4 features, 3 classes and 2 queries. These sizes all differ, so that a
swapped axis shows. A `@drawn_once` input is made once for each seed. `resumed()` brings back what
the checks have found out about the module, such as the label that it counts from.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from types import ModuleType
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from counts import PREDICT, PROBS, CountsCase, Question, asked, lowest_label
from session import drawn_once, resumed
from watching import BoostCase

ONLINE = "OnlineNaiveBayes"
MIN_LEAD = 0.02  # A leaf's heaviest class must lead the next by this share of all the weight.


@drawn_once
def three_stumps(rng: Generator) -> BoostCase:
    """Return rows with only two values of x, so that every kind of tree makes the same cut.

    Two trees agree on one side, so that the votes there add up. No error reaches 1/2.
    """
    while True:
        x = np.sort(rng.integers(0, 2, rng.integers(8, 11)))
        y = rng.integers(0, 3, len(x))
        stumps = list(_stumps(x, y, factor=2))  # This is K - 1, as K is 3.
        is_clear = all(each.lead >= MIN_LEAD and 0.1 < each.error < 0.49 for each in stumps)
        if not (len(stumps) == 3 and is_clear and len(set(y)) == 3):
            continue
        if np.any(stumps[0].leaves == stumps[1].leaves) and not _hides_a_slip(x, y, stumps[0]):
            return BoostCase(x[:, None] + 1, y, np.array([[1], [2]]), rounds=3, depth=1)


class _Stump(NamedTuple):
    leaves: np.ndarray  # Each side has its class.
    lead: float  # This is the smaller of the two leaves' leads.
    error: float
    odds: float  # This is exp(2 beta).


def _stumps(x: np.ndarray, y: np.ndarray, factor: int) -> Iterator[_Stump]:
    """Boost for three rounds, multiplying a wrong row's weight by factor * (1 - error) / error."""
    weights = np.full(len(x), 1 / len(x))
    for _ in range(3):
        shares = np.array([np.bincount(y, weights * (x == side), 3) for side in (0, 1)])
        wrong = shares.argmax(axis=1)[x] != y
        error = weights[wrong].sum()
        if not error:
            return
        odds = factor * (1 - error) / error
        yield _Stump(shares.argmax(axis=1), np.diff(np.sort(shares))[:, -1].min(), error, odds)
        weights = weights * np.where(wrong, odds, 1)
        weights /= weights.sum()


def _hides_a_slip(x: np.ndarray, y: np.ndarray, first: _Stump) -> bool:
    """Say whether code with no ln(K - 1) would hold the right first beta too, as a sum of its own.

    Small whole numbers make that happen by chance, and the feedback would then blame a later step.
    """
    odds = [each.odds for each in _stumps(x, y, factor=1)]
    products = [np.prod(some) for count in (1, 2, 3) for some in combinations(odds, count)]
    return bool(np.isclose(products, first.odds).any())


@drawn_once
def _table(rng: Generator) -> CountsCase:
    """The classes' totals all differ, each feature is in a query, and no posterior is near 0."""
    while True:
        # The classes have 1, 2 and 4 rows, in some order, so their priors differ.
        y = np.r_[np.arange(3), np.repeat(rng.permutation(3)[:2], [1, 3])]
        queries = np.array([[0, 1, 1, 2], [3, 0, 0, 1]])[:, rng.permutation(4)]
        case = CountsCase(rng.integers(0, 5, (7, 4)), y, queries)
        counts = np.array([case.X[y == label].sum(axis=0) for label in range(3)])
        if counts.all() and len(set(counts.sum(axis=1))) == 3 and case.right.min() > 0.01:
            return case


def _ask(module: ModuleType, case: CountsCase, method: str = PROBS) -> Question:
    """Have the module answer a case, and return the `Question` that was put to it."""
    with resumed():
        # Answers are cached by the case's identity, so a copy makes the code run again.
        asked(module, method, replace(case))
        return Question(case, method, lowest_label(module))


def posteriors(module: ModuleType, rng: Generator) -> Question:
    """Run the worked example of `predictProbs`."""
    return _ask(module, _table(rng))


def labels(module: ModuleType, rng: Generator) -> Question:
    """Run the worked example of `predict`."""
    return _ask(module, _table(rng), PREDICT)


def unsmoothed(module: ModuleType, rng: Generator) -> Question:
    """One class never shows a feature, which the first query lacks too."""
    case = _table(rng)
    X = case.X.copy()
    X[case.y == 0, case.queries[0].argmin()] = 0
    return _ask(module, CountsCase(X, case.y, case.queries, smoothing=False))


def fractions(module: ModuleType, rng: Generator) -> Question:
    """Run the worked example with counts that are not whole."""
    case = _table(rng)
    return _ask(module, replace(case, X=case.X + 0.5, queries=case.queries / 2))


@drawn_once
def _long_table(rng: Generator) -> CountsCase:
    """The scores are too low to exponentiate, yet the best two are close."""
    case = _table(rng)
    # With over 1,200 words, a score is far below the -745 at which exp gives 0. Of many such
    # queries, the one is taken whose second class has a posterior nearest to 0.3.
    queries = rng.integers(0, 900, (3000, 4))
    queries = queries[queries.sum(axis=1) > 1200]
    runner_up = np.sort(case.model.predict_proba(queries))[:, -2]
    closest = queries[np.abs(runner_up - 0.3).argmin()]
    return replace(case, queries=np.array([case.queries[0], closest]))


def long_document(module: ModuleType, rng: Generator) -> Question:
    """Run the worked example with a query that would underflow."""
    return _ask(module, _long_table(rng))


def two_batches(module: ModuleType, rng: Generator) -> Question:
    """Run the worked example of the online model, in two calls."""
    return _ask(module, replace(_table(rng), kind=ONLINE, first_rows=5, batch_rows=2))


def single_rows(module: ModuleType, rng: Generator) -> Question:
    """Run the worked example of the online model, with later rows one at a time."""
    return _ask(
        module, replace(_table(rng), kind=ONLINE, first_rows=5, batch_rows=1, as_single_rows=True)
    )


def late_label(module: ModuleType, rng: Generator) -> Question:
    """The middle label comes only in the second batch."""
    case = replace(_table(rng), kind=ONLINE, batch_rows=7, has_late_labels=True)
    order = np.argsort(case.y == 1, kind="stable")
    first = int(np.sum(case.y != 1)) - 1  # The second batch has one row of a known label too.
    return _ask(module, replace(case, X=case.X[order], y=case.y[order], first_rows=first))
