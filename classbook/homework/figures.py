"""The figures of the two write-ups."""

import numpy as np
from matplotlib.figure import Figure

from classbook.decisions import decide
from classbook.homework.results import BoostingResults, ChallengeResults, NewsgroupsResults, Study
from classbook.report.plots import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    as_percent,
    confusion_figure,
    leaderboard_figure,
    new_figure,
)


def hw3_figures(challenge: ChallengeResults) -> dict[str, Figure]:
    """Return hw3's figures by name, from the challenge's results."""
    boosted = challenge["BoostedDT"]
    return {
        "reject": _expected_loss([[0, 10], [5, 0], [3, 3]]),
        "rounds": _error_by_round(boosted),
        "confusion": confusion_figure(boosted["confusion"], challenge["classes"]),
        "leaderboard": leaderboard_figure(challenge["BestClassifier"]["leaderboard"]),
    }


def hw1_figures(newsgroups: NewsgroupsResults) -> dict[str, Figure]:
    """Return hw1's figures by name, from the results on the newsgroups."""
    return {
        "alpha": _validation_curve(newsgroups["bernoulli"], r"naive Bayes: $\alpha$"),
        "depth": _validation_curve(newsgroups["tree"], "decision tree: depth limit", base=2),
        "confusion": confusion_figure(newsgroups["bernoulli"]["confusion"], newsgroups["groups"]),
    }


def _expected_loss(loss: list[list[int]]) -> Figure:
    figure, axes = new_figure(5.6, 2.6)
    p = np.linspace(0, 1, 1001)
    probabilities = np.column_stack([1 - p, p])
    chosen = decide(probabilities, loss)
    actions = ("predict 0", BLUE), ("predict 1", ORANGE), ("reject", GREEN)
    for action, (name, colour) in enumerate(actions):
        expected = probabilities @ loss[action]
        best = chosen == action
        axes.plot(p, expected, color=colour, linewidth=0.8, linestyle="--")
        axes.plot(p[best], expected[best], color=colour, linewidth=2.8, label=name)
    axes.axvspan(p[chosen == 2].min(), p[chosen == 2].max(), color=GREEN, alpha=0.15, linewidth=0)
    axes.set(xlabel="$p_1$", ylabel="expected loss", xlim=(0, 1), ylim=(0, 6), xticks=p[::100])
    axes.legend(frameon=False, loc="upper right")
    return figure


def _error_by_round(boosted: BoostingResults) -> Figure:
    figure, axes = new_figure()
    curves = boosted["error_by_depth"]
    for depth, errors in curves.items():
        axes.plot(np.arange(1, len(errors) + 1), errors, linewidth=1.2, label=f"depth {depth}")
    lowest = 1 - boosted["winning_accuracy"]
    axes.plot(boosted["rounds"], lowest, "k*", markersize=9, label="chosen")
    top = 1.5 * max(errors[len(errors) // 10] for errors in curves.values()) + 0.01
    axes.set(xlabel="rounds", ylabel="out-of-fold error", ylim=(0, top))
    as_percent(axes.yaxis)
    axes.legend(frameon=False, ncols=2)
    return figure


def _validation_curve(study: Study, setting: str, base: int = 10) -> Figure:
    figure, axes = new_figure(3.4, 1.85)
    axes.semilogx(study["grid"], study["cv_accuracy"], "o-", markersize=4, base=base)
    axes.axvline(study["default"]["value"], color=GREY, linestyle=":", label="default")
    axes.axvline(study["chosen"]["value"], color=ORANGE, linestyle="--", label="chosen")
    if base == 2:
        axes.set_xticks(study["grid"], map(str, study["grid"]))
    axes.set(xlabel=setting, ylabel="accuracy")
    as_percent(axes.yaxis)
    axes.legend(fontsize=8, frameon=False)
    return figure
