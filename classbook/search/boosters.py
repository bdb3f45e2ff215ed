"""The two boosters, as candidates. Each returns its trees as arrays."""

import time
from collections.abc import Iterator
from functools import cache
from itertools import repeat

import numpy as np

from classbook.fast.binning import Binner
from classbook.fast.booster import FastBoostedDT
from classbook.fast.newton import newton_rounds
from classbook.fast.tree import CUT, LABEL
from classbook.search.arrays.trees import Trees, binned_trees
from classbook.search.fits import Terms

MOST_ROUNDS = 600
# Boosting goes on while its last fifth, and at least ten rounds, lowered the loss by this share.
WORTHWHILE, LAST_SHARE, LAST_ROUNDS = 0.001, 0.2, 10
# Past so many rows the steps grow with their fourth root, so that the rounds need not.
RATE_ROWS, MOST_RATE = 50_000, 0.4


def gradient_trees(X: np.ndarray, y: np.ndarray, terms: Terms, depth: int, rate: float) -> Trees:
    """Boost while the held-out rows gain or, with none, for as long as the earlier fit did.

    The last rounds stay, though they gained nothing. Going back to the best round would choose
    by the held-out rows' luck, and the mean of several folds' trees gains from a few more.
    """
    n, binner, rounds = len(y), Binner.learn(X), MOST_ROUNDS
    bins, prior = binner(X), np.log((np.bincount(y, minlength=terms.K) + 0.5) / n)
    if terms.held_out:
        bins, y = np.hstack([bins, binner(terms.held_out[0])]), np.r_[y, terms.held_out[1]]
    elif isinstance(terms.earlier, Trees):
        rounds = len(terms.earlier.roots)
    rate = min(MOST_RATE, rate * max(1, n / RATE_ROWS) ** 0.25)
    trees, values, losses, leaves = [], [], [], 0
    for nodes, steps, loss in newton_rounds(bins, y, n, prior, depth, rate, terms.seed):
        leaf = nodes[:, CUT] == 255
        nodes[:, LABEL] = leaves + leaf.cumsum() - 1
        leaves += leaf.sum()
        trees.append(nodes)
        values.append(steps[leaf])
        losses.append(loss)
        back = max(LAST_ROUNDS, int(LAST_SHARE * len(losses)))
        stalled = len(losses) > back and loss > (1 - WORTHWHILE) * losses[-1 - back]
        if stalled or len(losses) >= rounds or time.time() > terms.deadline:
            break
    values[0] += prior  # every row passes the first tree
    return binned_trees(trees, binner.edges, np.ones(len(trees)), np.vstack(values))


def voting_trees(X: np.ndarray, y: np.ndarray, terms: Terms, depth: int, rounds: int) -> Trees:
    """Run SAMME. A class's score is its share of the votes."""
    seconds = None if terms.deadline == np.inf else max(0, terms.deadline - time.time())
    booster = _Voters(rounds, depth, time_limit=seconds).fit(X, y)
    betas, votes = np.array(booster.estimator_weights_), np.eye(terms.K)[booster.classes_]
    trees = [tree.nodes for tree in booster.estimators_]
    return binned_trees(trees, booster.encoder_.edges, betas / (betas.sum() or 1), votes)


@cache
def warm_up() -> None:
    """Have the kernels compiled, or read from their cache, before any fit is timed."""
    X, y, terms = np.eye(2), np.arange(2), Terms(K=2, deadline=0)
    gradient_trees(X, y, terms, depth=1, rate=1.0)
    voting_trees(X, y, terms, depth=1, rounds=1).scores(X)


class _Voters(FastBoostedDT):
    def _thread_counts(self) -> Iterator[int]:
        return repeat(1)  # the candidates run side by side instead, and never wait for each other

    def _finish(self, X: np.ndarray, y: np.ndarray) -> None:
        pass  # held-out rows will scale the votes
