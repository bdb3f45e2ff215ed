"""BoostedDT's loop over compiled trees."""

from typing import Any

import numpy as np
from numba import get_num_threads

from classbook.fast.binning import Binner
from classbook.fast.grow import grow
from classbook.fast.tree import FlatTree, add_vote
from classbook.fast.tuned import TunedBoostedDT

NEGLIGIBLE = 0.001  # of the mean weight: lighter rows sit out a round, though they are still scored


class FastBoostedDT(TunedBoostedDT):
    """AdaBoost-SAMME for large tables, with `BoostedDT`'s interface.

    Its trees cut one column at a time, at up to 254 places. It uses Numba's threads,
    and gives the same model on any number of them.
    """

    def make_encoder(self, X: np.ndarray) -> Binner:
        return Binner.learn(X)

    def grow_tree(self, table: Any, y: np.ndarray, weights: np.ndarray, rng: Any) -> tuple:
        d, n = table.shape
        # The deeper the trees, the more they gain from seeing different columns.
        limit, K = int(self.maxTreeDepth), len(self.classes_)
        tries = max(1, round(d * min(1, 3 / limit) ** 0.5))
        seed, threads = int(rng.integers(1, 2**31 - 1)), get_num_threads()
        if not self.estimators_:
            self.has_conflicts_ = _has_conflicts(table, y)
        # Equal rows with different labels draw all the weight and never give it back. If the
        # others then sat out, the remaining trees would know nothing else.
        lightest = 0.0 if self.has_conflicts_ else NEGLIGIBLE / n
        # Cuts chosen on softened weights chase outliers less. A tiny tree has no cut to spare.
        for power in (0.75, 0.0) if limit > 2 else (1.0,):
            nodes, depth = grow(table, y, K, weights, lightest, power, limit, tries, seed, threads)
            tree = FlatTree(nodes, depth, self.encoder_)
            predicted = tree.vote(table)
            # SAMME leaves a weight of 1/K on the rows that the last tree got right. A tree with
            # that error undoes the last one, and such a pair can take turns for ever, unless
            # the tree is grown again with cuts that ignore the weights.
            could_stall = K > 3 and not self.has_conflicts_
            if not (could_stall and abs(K * (weights * (predicted != y)).sum() - 1) < 0.005):
                break
        return tree, predicted

    def add_votes(self, votes: np.ndarray, table: Any, rounds: slice) -> None:
        for tree, beta in zip(
            self.estimators_[rounds], self.estimator_weights_[rounds], strict=True
        ):
            add_vote(votes, tree.vote(table), beta)


def _has_conflicts(table: np.ndarray, y: np.ndarray) -> bool:
    """Say whether two rows have the same bins and different labels."""
    fingerprints = np.zeros(len(y), np.uint64)
    for column in table:
        fingerprints *= np.uint64(0x9E3779B97F4A7C15)  # any large odd number
        fingerprints += column
    order = fingerprints.argsort()
    return bool(((np.diff(fingerprints[order]) == 0) & (np.diff(y[order]) != 0)).any())
