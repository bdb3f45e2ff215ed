"""Boosting every fold at every depth, for as long as the held-out rows say that it pays."""

import time
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import softmax

from classbook.fast.binning import Binner
from classbook.fast.forest import Forest
from classbook.progress import progress
from classbook.search.boosting.runs import Run, warm_up
from classbook.search.folds import Folds
from classbook.search.mixing import LEAST_SPREAD, Mix, fit_mix

# Stumps add up single columns' effects, and deep trees outline whole neighbourhoods. Beside each
# depth are the rounds that it gets before it must pay its way: weak trees are slow to start.
DEPTHS = {1: 64, 4: 32, 8: 16, 16: 16}
STRETCHES = (8, 8, 16, 32, 64, 128)  # rounds between stopping points, which double up to 256
WORTHWHILE, LUCK = 0.002, 1.0  # a stretch must gain this share of the loss, and this many nats
PENALTY = 3.0  # L2, on the mix's weights, on scores of unit spread
MIX_CELLS, MIX_ROWS = 150_000, (1000, 30_000)  # held-out rows x classes, and rows, for the mix
FEW_ROWS, ENOUGH_SHARE = 50, 0.6  # below either, the folds' own trees have seen too little


@dataclass
class _Stop:
    """A stopping point: a depth, and how many trees each of its runs had by then."""

    depth: int
    sizes: list[int]
    most_votes: float  # that any of them gives a row


class DepthSearch:
    """The runs, by depth and fold, and their votes on a sample of the held-out rows."""

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        folds: Folds,
        base_scores: Sequence[np.ndarray],
        seed: int,
    ) -> None:
        self.y, self.folds, self.base_scores = y, folds, base_scores
        self.binner = Binner.learn(X)
        self.bins = self.binner(X)
        self.log_prior = np.log(np.bincount(y) / len(y))
        parts = [train for train, _ in folds]
        self.final = list(range(len(folds)))  # the runs that make the model
        if len(y) < FEW_ROWS or min(map(len, parts)) < ENOUGH_SHARE * len(y):
            parts, self.final = [*parts, np.arange(len(y))], [len(folds)]
        rng = np.random.default_rng(seed)
        tables = [(self.bins.take(rows, axis=1), y[rows]) for rows in parts]
        self.runs = {
            depth: [Run(self.binner, *table, depth, rng.spawn(1)[0]) for table in tables]
            for depth in DEPTHS
        }
        self.samples = self._sample_held_out(rng)
        self.sampled = np.concatenate(self.samples)
        self.stops: list[_Stop] = []
        self.scores = [base[self.sampled] for base in base_scores]  # and then one for each stop
        self.mix = Mix(np.zeros(len(base_scores)), self.log_prior)

    def grow(self, pool: Executor, deadline: float) -> None:
        """Extend the depths in turn, each until it stops paying or its rounds no longer fit."""
        done, paying = dict.fromkeys(DEPTHS, 0), dict.fromkeys(DEPTHS, True)
        pace: dict[int, float] = {}  # seconds per round
        loss, reserve = np.inf, 0.0
        warm_up()  # or compiling would count towards the first pace
        for rounds, depth in progress(list(product(STRETCHES, DEPTHS)), "Boosting"):
            start, end = time.perf_counter(), deadline - reserve
            if pace:  # a depth that has not run yet is taken to cost as much per level
                cost = pace.get(depth, pace[max(pace)] * depth / max(pace))
                rounds = int(min(rounds, (end - start) / cost))
            if rounds < 1 or not (paying[depth] or done[depth] < DEPTHS[depth]):
                continue
            self._extend(depth, rounds, pool, end if pace else np.inf)
            grown = time.perf_counter()
            before, loss = loss, self._remix()
            paying[depth] = before - loss > max(LUCK, WORTHWHILE * loss)
            done[depth] += rounds
            pace[depth] = (grown - start) / rounds
            reserve = (time.perf_counter() - grown) * (1 + len(self.folds))  # mixes still to fit

    def forest(self, mix: Mix, parts: Sequence[int] | None = None) -> Forest:
        """Return the mean of these runs. A tree counts at every stopping point after it."""
        parts = parts or self.final
        trees, weights, by_stop = [], [], mix.weights[len(self.base_scores) :]
        for depth, runs in self.runs.items():
            for part in parts:
                factors = np.zeros(len(runs[part].trees))
                for stop, weight in zip(self.stops, by_stop, strict=True):
                    factors[: stop.sizes[part]] += weight * (stop.depth == depth)
                kept = np.count_nonzero(factors)
                trees += runs[part].trees[:kept]
                weights += list(factors * runs[part].betas / len(parts))[:kept]
        return Forest(self.binner, trees, np.array(weights), mix.bias)

    def rounds(self) -> dict[int, int]:
        weights = self.mix.weights[len(self.base_scores) :]
        used = [stop for stop, weight in zip(self.stops, weights, strict=True) if weight]
        return dict(sorted({stop.depth: max(stop.sizes) for stop in used}.items()))

    def held_out(self, pool: Executor) -> tuple[np.ndarray, np.ndarray]:
        def probabilities(fold: int) -> np.ndarray:
            mix, rows = self._fit_mix(self.mix, without_fold=fold), self.folds[fold][1]
            logits = self.forest(mix, [fold]).binned_scores(self.bins.take(rows, axis=1))
            for base, weight in zip(self.base_scores, mix.weights, strict=False):
                logits += weight * base[rows]
            return softmax(logits, axis=1)

        rows = np.concatenate([test for _, test in self.folds])
        return rows, np.vstack(list(pool.map(probabilities, range(len(self.folds)))))

    def _sample_held_out(self, rng: np.random.Generator) -> list[np.ndarray]:
        """Return each fold's rows for the mix. A class that its trees never saw tells nothing."""
        most = np.clip(MIX_CELLS // len(self.log_prior), *MIX_ROWS) // len(self.folds)
        known = [test[np.isin(self.y[test], self.y[train])] for train, test in self.folds]
        return [rng.permutation(rows)[:most] for rows in known]

    def _extend(self, depth: int, rounds: int, pool: Executor, deadline: float) -> None:
        runs = self.runs[depth]
        list(pool.map(lambda run: run.extend(rounds, deadline), runs))
        votes = []
        for run, rows in zip(runs, self.samples, strict=False):
            forest = Forest(self.binner, run.trees, np.array(run.betas), 0 * self.log_prior)
            votes.append(forest.binned_scores(self.bins.take(rows, axis=1)))
        most_votes = max(sum(run.betas) for run in runs)
        self.stops.append(_Stop(depth, [len(run.trees) for run in runs], most_votes))
        self.scores.append(np.vstack(votes))

    def _remix(self) -> float:
        """Take the newest stop into the mix, and return the held-out rows' total log loss."""
        self.mix = self._fit_mix(Mix(np.r_[self.mix.weights, 0], self.mix.bias))
        return float(self.mix.losses(np.array(self.scores), self.y[self.sampled]).sum())

    def _fit_mix(self, near: Mix, without_fold: int | None = None) -> Mix:
        """With no rows to go by, every set of scores has an equal say."""
        fold = np.repeat(np.arange(len(self.folds)), list(map(len, self.samples)))
        used = fold != without_fold
        scores = np.array([each[used] for each in self.scores])
        spread = _spread(scores)
        widest = [1.0] * len(self.base_scores) + [stop.most_votes or 1.0 for stop in self.stops]
        spread = np.where(spread > LEAST_SPREAD, spread, widest)
        guess = Mix(1 / (len(scores) * spread), self.log_prior)
        return fit_mix(scores, self.y[self.sampled[used]], guess, PENALTY * spread**2, near=near)


def _spread(scores: np.ndarray) -> np.ndarray:
    """Return each set's typical gap from the highest score of a row to the mean."""
    gaps = scores.max(axis=2) - scores.mean(axis=2)
    return np.sqrt((gaps**2).sum(axis=1) / max(1, scores.shape[1]))
