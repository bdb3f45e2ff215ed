"""Judging how a booster's trees vote.

A `Rule` here turns a round into its beta, the weight of its vote, which is the logarithm of the
round's growth (`boost_runs.py`).
"""

from dataclasses import replace
from itertools import pairwise
from types import ModuleType
from typing import Any

import numpy as np

from boost_cases import long_runs, ordinary
from boost_runs import explanations, growth_rule, lowest_label, run_with_trees
from cases import (
    are_allowed,
    expect_labels,
    winners,
)
from checking import Mistake, show
from probing import (
    mistake_from,
)
from samme import TOLERANCE, Rule
from watching import BoostCase, Round, replayed


def right_beta(this: Round) -> float:
    return np.log(this.growth)


WRONG_VOTES: dict[str, Rule] = {
    "the vote is unweighted. Each tree's vote must count for its beta.": lambda r: 1.0,
    "the beta of the vote has no ln(K - 1) term.": lambda r: np.log(1 / r.error - 1),
    "the class with the smallest vote is picked.": lambda r: -right_beta(r),
}


def _allowed(trees: list[Round], betas: Any) -> np.ndarray:
    """Return a rows x classes mask of the classes that win this weighted vote, or nearly tie."""
    ballots = np.array([np.eye(each.K)[each.guesses] for each in trees])
    return winners(np.tensordot(betas, ballots, 1), TOLERANCE / 2 * np.abs(betas).max())


def judge_vote(module: ModuleType, beta: Rule, case: BoostCase, on_sample: bool = False) -> None:
    """Raise unless the predictions are those of a vote in which each tree counts for `beta`.

    A resampler may take a tree's error from its weights or, with `on_sample`, from its sample.
    """
    run = run_with_trees(module, case)
    trees = run.rounds if on_sample else replayed(run, growth_rule(module))
    if trees[-1].error > 0.5 - 1e-9 and len(trees) - 1 not in run.voters:
        return  # It gave up at an error of 1/2, which the check of the rounds charges for.
    actual = run.predicted()
    names = case.labels(lowest_label(module))
    if all(each.ordinary for each in trees) and not run.reused:
        given = run.given + f". The trees' errors are {show(np.array([r.error for r in trees]))}"
        expect_labels(given, actual, _allowed(trees, list(map(beta, trees))), names)


def votes_by(module: ModuleType, beta: Rule, case: BoostCase, on_sample: bool = False) -> bool:
    return mistake_from(judge_vote, module, beta, case, on_sample) is None


def votes_as_it_updates(module: ModuleType, case: BoostCase) -> bool:
    """Say whether the vote uses the same betas as the update, be they right or wrong.

    If no known rule fits, each beta is read off the change in the weights. That takes a run with
    one more round, to show the last tree's.
    """

    def known(this: Round) -> float:
        return np.log(growth_rule(module)(this))

    run = run_with_trees(module, case)
    if run.resamples or (explanations(module) and votes_by(module, known, case)):
        return votes_by(module, known, case)
    longer = run_with_trees(module, replace(case, rounds=case.rounds + 1)).rounds
    growths = [(after.weights / this.weights, this.wrong) for this, after in pairwise(longer)]
    betas = [np.log(growth[wrong].mean() / growth[~wrong].mean()) for growth, wrong in growths]
    betas = betas[: len(run.rounds)]
    names = case.labels(lowest_label(module))
    unreadable = len(betas) < len(run.rounds) or not np.isfinite(betas).all()
    return unreadable or are_allowed(run.predicted(), _allowed(run.rounds, betas), names)


def silent_trees(module: ModuleType) -> Mistake | None:
    """Look for trees that are worth a vote, and that predict never asks."""
    for case in (*ordinary()[-6:], long_runs()[0]):
        if mistake_from(run_with_trees, module, case):
            continue
        run = run_with_trees(module, case)
        trees = replayed(run, growth_rule(module))
        count = len(run.voters)
        sound = all(each.error > 0 for each in trees) and not (run.reused or run.failure)
        # The last tree may be dropped.
        silent = [each for each in trees[count:-1] if each.ordinary]
        if sound and silent and count and run.voters == set(range(count)):
            cause = "only the first trees vote. Every round's tree must."
            return Mistake(
                cause, run.given, f"the votes of {len(trees)} trees", f"those of {count}"
            )
    return None
