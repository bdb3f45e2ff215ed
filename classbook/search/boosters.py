"""The two boosters, as candidates. Each returns its trees as arrays."""

import time
from collections.abc import Iterator
from functools import cache
from itertools import repeat

import numpy as np

from classbook.fast.binning import Binner
from classbook.fast.booster import FastBoostedDT
from classbook.fast.newton import newton_rounds
from classbook.fast.tree import CUT, LABEL, LEAF_CUT
from classbook.search.arrays.trees import Trees, binned_trees
from classbook.search.fits import FitContext

MAX_ROUNDS = 600
# Boosting goes on while its last fifth, and at least ten rounds, lowered the loss by this share.
MIN_GAIN = 0.001
LAST_SHARE = 0.2
LAST_ROUNDS = 10
# Past this many rows, the learning rate grows as (rows / RATE_ROWS) ** 0.25, to keep rounds few.
RATE_ROWS = 50_000
MAX_RATE = 0.4


def gradient_trees(
    X: np.ndarray, y: np.ndarray, context: FitContext, depth: int, rate: float
) -> Trees:
    """Boost until the held-out loss stalls. With no held-out rows, use the earlier fit's rounds.

    The last rounds stay, though they gained nothing. Going back to the best round would choose
    by the held-out rows' luck, and the mean of several folds' trees gains from a few more.
    """
    n = len(y)
    binner = Binner.learn(X)
    rounds = MAX_ROUNDS
    bins = binner(X)
    prior = np.log((np.bincount(y, minlength=context.K) + 0.5) / n)
    if context.held_out:
        bins = np.hstack([bins, binner(context.held_out[0])])
        y = np.r_[y, context.held_out[1]]
    elif isinstance(context.earlier, Trees):
        rounds = len(context.earlier.roots)
    rate = min(MAX_RATE, rate * max(1, n / RATE_ROWS) ** 0.25)
    trees = []
    values = []
    losses = []
    leaves = 0
    for nodes, steps, loss in newton_rounds(bins, y, n, prior, depth, rate, context.seed):
        leaf = nodes[:, CUT] == LEAF_CUT
        nodes[:, LABEL] = leaves + leaf.cumsum() - 1
        leaves += leaf.sum()
        trees.append(nodes)
        values.append(steps[leaf])
        losses.append(loss)
        n_last = max(LAST_ROUNDS, int(LAST_SHARE * len(losses)))
        has_stalled = len(losses) > n_last and loss > (1 - MIN_GAIN) * losses[-1 - n_last]
        if has_stalled or len(losses) >= rounds or time.time() > context.deadline:
            break
    values[0] += prior  # Every row passes the first tree.
    return binned_trees(trees, binner.edges, np.ones(len(trees)), np.vstack(values))


def voting_trees(
    X: np.ndarray, y: np.ndarray, context: FitContext, depth: int, rounds: int
) -> Trees:
    """Run SAMME. A class's score is its share of the votes."""
    seconds = None if context.deadline == np.inf else max(0, context.deadline - time.time())
    booster = _Voters(rounds, depth, time_limit=seconds).fit(X, y)
    betas = np.array(booster.estimator_weights_)
    votes = np.eye(context.K)[booster.classes_]
    trees = [tree.nodes for tree in booster.estimators_]
    return binned_trees(trees, booster.encoder_.edges, betas / (betas.sum() or 1), votes)


@cache
def warm_up() -> None:
    """Have the kernels compiled, or read from their cache, before any fit is timed."""
    X = np.eye(2)
    y = np.arange(2)
    context = FitContext(K=2, deadline=0)
    gradient_trees(X, y, context, depth=1, rate=1.0)
    voting_trees(X, y, context, depth=1, rounds=1).compiled_scores(X)


class _Voters(FastBoostedDT):
    """SAMME as one candidate among others."""

    def _thread_counts(self) -> Iterator[int]:
        return repeat(1)  # The candidates run side by side instead, and never wait for each other.

    def _finish(self, X: np.ndarray, y: np.ndarray) -> None:
        """Leave the votes as they are, since held-out rows will scale them."""
