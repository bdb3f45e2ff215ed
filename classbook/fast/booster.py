"""BoostedDT's loop over compiled trees."""

from collections.abc import Iterator

import numpy as np
from numba import get_num_threads

from classbook.fast.binning import Binner
from classbook.fast.grow import LEHMER_MODULUS, grow
from classbook.fast.threads import claimed, thread_counts
from classbook.fast.tree import FlatTree, add_vote
from classbook.fast.tuned import FULL_VIEW_DEPTH, TunedBoostedDT

# A row with under this share of the mean weight sits out a round, though it is still scored.
MIN_RELATIVE_WEIGHT = 0.001
WEIGHT_POWER = 0.75  # Cuts that are chosen on the weights to this power chase outliers less.
TINY_DEPTH = 2  # A tree this shallow has no cut to spare, so it sees the weights as they are.
STALL_MARGIN = 0.005  # An error within this share of 1/K is taken to be 1/K.


class FastBoostedDT(TunedBoostedDT):
    """AdaBoost-SAMME for large tables, with `TunedBoostedDT`'s interface.

    Its trees cut one column at a time, at up to 254 places. It uses Numba's threads while
    they help, and gives the same model on any number of them.
    """

    _threads = 1  # The current round uses this many threads.

    def make_encoder(self, X: np.ndarray) -> Binner:
        return Binner.learn(X)

    def grow_tree(
        self, table: np.ndarray, y: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> tuple[FlatTree, np.ndarray]:
        d, n = table.shape  # The binner gives a line for each column.
        max_depth = int(self.maxTreeDepth)
        K = len(self.classes_)
        threads = self._threads
        # A node tries this many random columns: all in a shallow tree, and fewer in a deeper one.
        tries = max(1, round(d * min(1, FULL_VIEW_DEPTH / max_depth) ** 0.5))
        seed = int(rng.integers(1, LEHMER_MODULUS))
        if not self.estimators_:
            self.has_conflicts_ = _has_conflicts(table, y)
        # Equal rows with different labels draw all the weight and never give it back. If the
        # others then sat out, the remaining trees would know nothing else.
        lightest = 0.0 if self.has_conflicts_ else MIN_RELATIVE_WEIGHT / n
        # If a deep tree stalls the boosting, it is grown once more, with cuts that ignore weights.
        powers = (WEIGHT_POWER, 0.0) if max_depth > TINY_DEPTH else (1.0,)
        for power in powers:
            with claimed(threads) as count:
                nodes, depth = grow(
                    table, y, K, weights, lightest, power, max_depth, tries, seed, count
                )
            tree = FlatTree(nodes, depth, self.encoder_)
            predicted = tree.vote(table, threads)
            if not self._stalls(weights, predicted != y):
                break
        return tree, predicted

    def add_votes(self, votes: np.ndarray, table: np.ndarray, rounds: slice) -> None:
        trees = self.estimators_[rounds]
        betas = self.estimator_weights_[rounds]
        for tree, beta, threads in zip(trees, betas, self._thread_counts(), strict=False):
            add_vote(votes, tree.vote(table, threads), beta)

    def _rounds(self) -> Iterator[int]:
        for number, threads in zip(super()._rounds(), self._thread_counts(), strict=False):
            self._threads = threads
            yield number

    def _thread_counts(self) -> Iterator[int]:
        return thread_counts(get_num_threads())

    def _stalls(self, weights: np.ndarray, wrong: np.ndarray) -> bool:
        """Say whether a tree just undoes the last one. Such a pair can take turns for ever.

        SAMME leaves a weight of 1/K on the rows that the last tree got right, so that is the
        error of a tree which gets exactly those wrong. With few classes it is a common error.
        """
        K = len(self.classes_)
        if K <= 3 or self.has_conflicts_:
            return False
        return bool(abs(K * (weights * wrong).sum() - 1) < STALL_MARGIN)


def _has_conflicts(table: np.ndarray, y: np.ndarray) -> bool:
    """Say whether two rows have the same bins and different labels."""
    fingerprints = np.zeros(len(y), np.uint64)
    for column in table:
        fingerprints *= np.uint64(0x9E3779B97F4A7C15)  # Any large odd number would do.
        fingerprints += column
    order = fingerprints.argsort()
    return bool(((np.diff(fingerprints[order]) == 0) & (np.diff(y[order]) != 0)).any())
