"""One run of SAMME on some rows of a binned table, which can be taken up again where it stopped."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

import numpy as np

from classbook.fast.binning import Binner
from classbook.fast.booster import FastBoostedDT
from classbook.fast.tree import LABEL, FlatTree
from classbook.fast.tuned import Examples


@dataclass
class Run:
    """The trees so far, and their betas. `bins` (d x n) and `y` are those of its own rows."""

    binner: Binner
    bins: np.ndarray
    y: np.ndarray
    depth: int
    rng: np.random.Generator
    trees: list[FlatTree] = field(default_factory=list)
    betas: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.earned = np.zeros(len(self.y))  # per row, the votes for its true class

    def extend(self, rounds: int, deadline: float = np.inf) -> None:
        """Boost for that many more rounds, or until time is up or no tree beats chance."""
        # A row is scaled by exp(-beta) when right and by exp(beta) when wrong. So its weight is
        # in proportion to exp(-2 earned), and a fit from those weights continues the last one.
        weights = np.exp(-2 * (self.earned - self.earned.min()))
        stretch = _Stretch(rounds, self.depth, time_limit=max(0, deadline - time.perf_counter()))
        stretch.run = self
        stretch.fit(np.zeros((len(self.y), 1)), self.y, np.maximum(weights, np.finfo(float).eps))
        if not any(np.ptp(tree.vote(self.bins)) for tree in stretch.estimators_):
            return  # trees that each pick one class add nothing to the prior
        for tree, beta in zip(stretch.estimators_, stretch.estimator_weights_, strict=True):
            tree.nodes[:, LABEL] = stretch.classes_[tree.nodes[:, LABEL]]  # the rows may lack some
            self.trees.append(FlatTree(tree.nodes, tree.depth, self.binner))
            self.betas.append(beta)
            self.earned += beta * (tree.vote(self.bins) == self.y)


def warm_up() -> None:
    """Have the kernels compiled, or read from their cache."""
    X, y = np.eye(2), np.arange(2)
    binner = Binner.learn(X)
    Run(binner, binner(X), y, 1, np.random.default_rng(0)).extend(1)


class _Stretch(FastBoostedDT):
    """FastBoostedDT on a run's bins in place of X, with the run's random numbers."""

    run: Run

    def make_encoder(self, X: np.ndarray) -> Any:
        return lambda _: self.run.bins

    def grow_tree(
        self, table: np.ndarray, y: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> tuple[FlatTree, np.ndarray]:
        return super().grow_tree(table, y, weights, self.run.rng)

    def _check_examples(self, X: Any, y: Any, sample_weight: Any) -> Examples:
        return X, y, sample_weight / sample_weight.sum()  # checked once, for all the runs

    def _thread_counts(self) -> Iterator[int]:
        return repeat(1)  # the folds run side by side instead, and never wait for each other

    def _finish(self, X: np.ndarray, y: np.ndarray) -> None:
        pass  # held-out rows will scale the votes
