"""Checks of BoostedDT. They watch the trees being trained, so no attribute's name matters."""

from dataclasses import dataclass
from itertools import pairwise
from types import ModuleType
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn import ensemble
from sklearn.tree import DecisionTreeClassifier

from .core import Check, Mistake, collector, expect, flat, forbidding, show, trying

CHECKS: list[Check] = []
check = collector(CHECKS, "boostedDT")

BOOSTERS = (
    ensemble.AdaBoostClassifier,
    ensemble.GradientBoostingClassifier,
    ensemble.HistGradientBoostingClassifier,
)
LABELS = [0, 0, 0, 0, 1, 1, 1, 2, 2]


@dataclass
class Round:
    tree: DecisionTreeClassifier
    targets: np.ndarray
    weights: np.ndarray  # scaled to sum to 1
    guesses: np.ndarray

    @property
    def wrong(self) -> np.ndarray:
        return self.guesses != self.targets

    @property
    def error(self) -> float:
        return float(self.weights[self.wrong].sum())


@dataclass
class Run:
    given: str
    labels: np.ndarray
    rounds: list[Round]
    predictions: np.ndarray

    @property
    def resamples(self) -> bool:
        """Boosting may draw rows by weight instead of passing the weights on."""
        return any(not np.array_equal(r.targets, self.rounds[0].targets) for r in self.rounds)


def watch(module: ModuleType, labels: Any, rounds: int, depth: int = 1, likely: str = "") -> Run:
    """Boost on x = 1, 2, ..., and record every tree that is trained."""
    X, y = np.arange(1.0, len(labels) + 1)[:, None], np.array(labels)
    given = f"BoostedDT({rounds}, {depth}) on x = 1..{len(y)}, y = {show(y)}"
    seen: list[Round] = []
    real_fit = DecisionTreeClassifier.fit

    def fit(tree: Any, X: Any, y: Any, sample_weight: Any = None, **options: Any) -> Any:
        real_fit(tree, X, y, sample_weight, **options)
        weights = np.ones(len(y)) if sample_weight is None else flat(sample_weight)
        this = Round(
            tree, flat(y), weights / weights.sum(), DecisionTreeClassifier.predict(tree, X)
        )
        if seen and seen[-1].tree is tree and np.array_equal(seen[-1].weights, this.weights):
            seen.pop()  # the same round's tree, grown again
        seen.append(this)
        return tree

    with (
        trying(module, given, "a label for each row", likely),
        forbidding(*BOOSTERS),
        patch.object(DecisionTreeClassifier, "fit", fit),
    ):
        model = module.BoostedDT(numBoostingIters=rounds, maxTreeDepth=depth)
        model.fit(X, y.copy())
        predictions = flat(model.predict(X))
    if len(predictions) != len(y):
        raise Mistake("predict does not return one label per row.", given, len(y), len(predictions))
    if not seen:
        raise Mistake("no DecisionTreeClassifier is trained.", given, f"{rounds} trees", "none")
    return Run(given, y, seen, predictions)


@check("trains a new tree in every round", 3)
def rounds(module: ModuleType) -> None:
    for labels, count in ((LABELS, 4), ([0, 1, 2, 3, 4], 3)):
        run = watch(module, labels, count)
        trees = len({id(each.tree) for each in run.rounds})
        likely = "the number of rounds is not numBoostingIters."
        if trees < len(run.rounds):
            likely = "one tree object is fitted again and again, so the earlier trees are lost."
        elif trees < count and run.rounds[-1].error >= 0.5:
            likely = "boosting stops at an error of 1/2. With K classes, chance is 1 - 1/K."
        if trees != count and not (run.resamples and trees > 1):
            raise Mistake(likely, run.given, f"{count} trees", f"{trees}")


@check("keeps to the depth limit", 2)
def depth(module: ModuleType) -> None:
    for limit in (1, 2):
        run = watch(module, [0, 1, 2] * 4, 3, limit)
        deepest = max(each.tree.get_depth() for each in run.rounds)
        if deepest != limit:
            likely = "the depth limit is ignored. Pass max_depth=self.maxTreeDepth to each tree."
            raise Mistake(likely, run.given, f"trees of depth {limit}", f"depth {deepest}")


@check("trains each tree on the current weights", 3, depth)
def weighted(module: ModuleType) -> None:
    run = watch(module, LABELS, 4)
    if not run.resamples and all(np.ptp(each.weights) < 1e-12 for each in run.rounds):
        raise Mistake(
            "the weights are never passed to the tree (sample_weight), or never updated.",
            run.given,
            "from round 2 on, more weight on the rows that were wrong",
            f"equal weights in every round: {show(run.rounds[-1].weights)}",
        )


@check("updates the weights by SAMME's rule", 4, depth, rounds, weighted)
def update(module: ModuleType) -> None:
    weighted.test(module)
    run, K = watch(module, LABELS, 4), 3
    for number, (this, following) in enumerate(pairwise([] if run.resamples else run.rounds), 1):
        if not this.wrong.any():
            continue
        growth, odds = following.weights / this.weights, 1 / this.error - 1
        right = odds * (K - 1)  # e^beta over e^-beta
        expect(
            f"{run.given}. Tree {number} has the error {this.error:.4f}. By what factor do its "
            "wrong rows gain on its right rows?",
            growth[this.wrong].mean() / growth[~this.wrong].mean(),
            right,
            "the weight update is not e^beta for wrong rows and e^-beta for right ones.",
            {
                "beta has no ln(K - 1) term: that is two-class AdaBoost, not SAMME.": odds,
                "beta has ln K where it needs ln(K - 1).": odds * K,
                "the 1/2 in beta covers only one of its two terms.": odds * (K - 1) ** 2,
                "the update is half as strong as SAMME's: right rows must shrink too.": right**0.5,
                "the update is twice as strong as SAMME's: beta lacks its 1/2.": right**2,
                "the update's sign is reversed: wrong rows must gain weight.": 1 / right,
                "the error counts rows instead of adding their weights.": (
                    (1 / this.wrong.mean() - 1) * (K - 1)
                ),
            },
        )


@check("weights each tree's vote by beta", 3, depth, rounds, weighted, update)
def vote(module: ModuleType) -> None:
    rng, K = np.random.default_rng(0), 3
    runs = [watch(module, rng.permutation(LABELS), 3 + trial % 3) for trial in range(20)]
    runs = [run for run in runs if not run.resamples]

    def winners(run: Run, beta: Any) -> np.ndarray:
        """Mark the classes that may win each row: ties can go either way."""
        classes = np.unique(run.rounds[0].targets)
        votes = sum(beta(max(r.error, 1e-9)) * (r.guesses[:, None] == classes) for r in run.rounds)
        return votes >= np.max(votes, axis=1, keepdims=True) - 1e-6

    def follows(run: Run, beta: Any) -> bool:
        chosen = run.predictions[:, None] == np.arange(K)
        return bool((winners(run, beta) & chosen).any(axis=1).all())

    def samme(error: float) -> float:
        return np.log(max(1 / error - 1, 1e-9) * (K - 1))

    rivals = {
        "the vote is unweighted. Each tree's vote must count for its beta.": lambda _: 1.0,
        "the beta of the vote has no ln(K - 1) term.": lambda error: samme(error) - np.log(K - 1),
    }
    for run in runs:
        if not follows(run, samme):
            fitting = [name for name, beta in rivals.items() if all(follows(r, beta) for r in runs)]
            likely = [*fitting, "predict does not pick the class with the largest sum of betas."][0]
            raise Mistake(likely, run.given, winners(run, samme).argmax(axis=1), run.predictions)


@check("fits what no single stump can", 3, depth, rounds, weighted, update, vote)
def combines(module: ModuleType) -> None:
    run = watch(module, np.repeat([0, 1, 2], 5), 30)
    expect(run.given, run.predictions, run.labels, "the trees do not combine to fit the rows.")


@check("returns the labels that it was given", 2, depth, rounds, weighted, update, vote, combines)
def labels(module: ModuleType) -> None:
    likely = "labels are assumed to be 0..K-1. The challenge's run from 1 to 9."
    run = watch(module, np.repeat([1, 5, 9], 5), 30, likely=likely)
    expect(run.given, run.predictions, run.labels, likely)
