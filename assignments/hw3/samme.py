"""The known ways to get SAMME's update wrong, and telling which of them a booster follows."""

from collections.abc import Callable
from itertools import pairwise, takewhile

import numpy as np

from cases import Wrong
from checking import Mistake, show
from probing import expect, mistake_from
from watching import BoostRun, Round, replayed

# A weight may be off by this share, which leaves room for a small guard added to the error.
TOLERANCE = 0.02
STANDARD_ERRORS = 5.5  # A fair draw strays this far once in 25 million times.
SHARE_SLACK = 0.001  # A sample's share may be off by this much more, however large the sample is.
# A rule gives the factor by which a tree's wrong rows gain on its right rows.
Rule = Callable[[Round], float]

CLASSES = "K must be the number of different labels."
MISTAKES = {
    ("K", "none"): "beta has no ln(K - 1) term: that is two-class AdaBoost, not SAMME.",
    ("K", "whole"): "beta has ln K where it needs ln(K - 1).",
    ("K", "unhalved"): "the 1/2 in beta covers only the first of its two terms.",
    ("K", "rounds"): f"the number of rounds is used for K. {CLASSES}",
    ("K", "rows"): f"the number of rows is used for K. {CLASSES}",
    ("K", "columns"): f"the number of columns is used for K. {CLASSES}",
    ("K", "label"): f"the largest label is used for K. {CLASSES}",
    ("K", "label + 1"): f"the largest label plus one is used for K. {CLASSES}",
    ("strength", "0.5"): "the update is half as strong as SAMME's. With the handout's beta, wrong "
    "rows are scaled by e^beta, and right rows by e^-beta as well.",
    ("strength", "2"): "the update is twice as strong as SAMME's, as when beta lacks its 1/2.",
    ("sign", "-1"): "the update's sign is reversed: wrong rows must gain weight.",
    ("error", "rows"): "the error counts rows instead of adding their weights.",
    ("error", "total"): "the error is not divided by the sum of the weights, "
    "which is not kept at 1.",
}


def error_of(mistakes: Wrong, this: Round) -> float:
    """Return a round's error, as code with these mistakes would work it out."""
    errors = {"rows": this.wrong.mean(), "total": this.error * this.total}
    return errors.get(mistakes.get("error", ""), this.error)


def rule(mistakes: Wrong) -> Rule:
    """Return the rule of a booster with these mistakes."""

    def growth(this: Round) -> float:
        # SAMME multiplies the odds by K - 1. Each mistake about K has another factor.
        factors = {name: size - 1 for name, size in this.sizes.items()}
        factors |= {"none": 1, "whole": this.K, "unhalved": (this.K - 1) ** 2}
        factors |= {"label + 1": this.sizes["label"]}
        odds = (1 / error_of(mistakes, this) - 1) * factors.get(mistakes.get("K", ""), this.K - 1)
        power = float(mistakes.get("strength", 1)) * float(mistakes.get("sign", 1))
        return np.float64(odds) ** power

    return growth


def unchanged(_: Round) -> float:
    """The rule of a booster that never changes its weights."""
    return 1.0


def grows_by(run: BoostRun, growth: Rule) -> bool:
    """Say whether a run's weights follow this rule."""
    return mistake_from(follows, run, growth) is None


def updates(run: BoostRun, growth: Rule, on_sample: bool = False) -> list[tuple[Round, Round]]:
    """Pair each round with the next, up to a tree that is perfect or no better than chance."""
    return list(
        takewhile(lambda pair: pair[0].ordinary, pairwise(replayed(run, growth, on_sample)))
    )


def follows(run: BoostRun, growth: Rule) -> None:
    """Raise unless the weights start equal, and change by this rule."""
    if run.resamples:
        # The error may be measured on the sample or on all the rows.
        if mistake_from(_draws_follow, run, growth, True):
            _draws_follow(run, growth, on_sample=False)
        return
    n = len(run.labels)
    expect(run.given + ". The weights of tree 1?", run.rounds[0].weights, np.full(n, 1 / n))
    for number, (this, following) in enumerate(updates(run, growth), 1):
        expected = this.weights * growth(this) ** this.wrong
        expected /= expected.sum()
        if not np.all(np.abs(following.weights - expected) <= TOLERANCE * expected + 1e-9):
            given = run.given + (
                f". Tree {number} had the weights {show(this.weights)}, and missed the "
                f"rows {show(np.flatnonzero(this.wrong))}, from 0. The next weights, summing to 1?"
            )
            raise Mistake("", given, expected, following.weights)


def _draws_follow(run: BoostRun, growth: Rule, on_sample: bool) -> None:
    """Raise unless each sample holds about the predicted share of every earlier tree's misses."""
    for t, (_, predicted) in enumerate(updates(run, growth, on_sample), 1):
        drawn = run.rounds[t]
        for s, earlier in enumerate(run.rounds[:t]):
            expected, actual = (each.weights[earlier.wrong].sum() for each in (predicted, drawn))
            spread = np.sqrt(expected * (1 - expected) / (drawn.draws or len(run.labels)))
            if not abs(actual - expected) <= STANDARD_ERRORS * spread + SHARE_SLACK:
                question = f"What share of tree {t + 1}'s sample did tree {s + 1} get wrong?"
                raise Mistake("", run.given + f". {question}", f"about {expected:.2f}", actual)
