"""Choosing, on held-out rows, the thresholds that serve a metric, a precision or a recall."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classbook.classify.metrics.intervals import Scored
from classbook.classify.metrics.measures import TINY, choose_classes, measure, positive_class
from classbook.classify.options import THRESHOLD_METRICS
from classbook.classify.results import Target
from classbook.search.estimates import HeldOut
from classbook.search.folds import FOLDS, ranks_in_class

TRIED_CUTS = 100
# These powers of the priors are tried: 0 ignores them, and 1 undoes them.
POWERS = np.linspace(0, 1.25, 11)
MIN_SCORE_GAP = 0.005  # Scores that are nearer than this differ by the luck of a row or two.
# Of all the cuts on a label that is noise, some look precise. So a cut must pass this many rows,
# and beat the class's share by this many standard errors.
MIN_ROWS = 5
MIN_STANDARD_ERRORS = 3
# The lowest cut that meets a precision tends to be lucky by this many standard errors.
PRECISION_MARGIN = 0.5


@dataclass(frozen=True)
class Curve:
    """What each cut on one class's probability gives, from the highest cut down."""

    levels: NDArray  # These are the distinct probabilities.
    n_rows: NDArray  # This is Kish's effective number of rows at or above each level.
    share: NDArray  # They hold this share of the weight.
    precision: NDArray
    recall: NDArray

    @classmethod
    def of(cls, held: HeldOut, k: int) -> "Curve":
        levels, place = np.unique(-held.probabilities[:, k], return_inverse=True)
        predicted = np.bincount(place, held.w).cumsum()
        true_positives = np.bincount(place, held.w * (held.y == k)).cumsum()
        return cls(
            levels=-levels,
            n_rows=predicted**2 / np.bincount(place, held.w**2).cumsum(),
            share=predicted / predicted[-1],
            precision=true_positives / predicted,
            recall=true_positives / max(true_positives[-1], TINY),
        )

    def cut(self, place: int) -> float:
        """Return a cut midway to the next level down."""
        return float(np.clip(self.levels[place : place + 2].sum() / 2, TINY, 1 - TINY))

    def scores(self, metric: str) -> NDArray:
        """Return each cut's F1 or balanced accuracy, where there are two classes."""
        base = self.precision[-1]  # The lowest cut passes every row, so this is the class's share.
        if metric == "f1":
            return 2 * self.share * self.precision / (self.share + base)
        false_alarms = self.share * (1 - self.precision) / max(1 - base, TINY)
        return (self.recall + 1 - false_alarms) / 2

    @property
    def credible(self) -> NDArray:
        """Mark the cuts whose precision beats the class's share by more than luck."""
        base = self.precision[-1]  # The lowest cut passes every row, so this is the class's share.
        luck = MIN_STANDARD_ERRORS * np.sqrt(base * (1 - base) / self.n_rows)
        return (self.n_rows >= MIN_ROWS) & (self.precision > base + luck)


@dataclass(frozen=True)
class ThresholdObjective:
    """What a model's thresholds are chosen for."""

    metric: str = "accuracy"
    # The positive class is 0 or 1. By default it is the rarer in the rows at hand.
    positive: int | None = None
    precision: float | None = None
    recall: float | None = None

    @property
    def has_target(self) -> bool:
        return self.precision is not None or self.recall is not None

    def thresholds(self, held: HeldOut) -> list[float] | None:
        """Return the thresholds that do best, or None if none are needed or none will do."""
        if not (self.has_target or self.metric in THRESHOLD_METRICS) or len(np.unique(held.y)) < 2:
            return None
        y = held.y
        p = held.probabilities
        k = positive_class(y, self.positive) if p.shape[1] == 2 else None
        if k is None:  # There are more than two classes.
            candidates = _powers_of_priors(held)
            guesses = (choose_classes(p, each) for each in candidates)
            scores = np.array([measure(self.metric, y, p, each, held.w)[0] for each in guesses])
        else:
            curve = Curve.of(held, k)
            places = self._meeting(curve) if self.has_target else _candidate_cuts(curve)
            cuts = np.array(list(map(curve.cut, places)))
            candidates = np.column_stack([1 - cuts, cuts] if k else [cuts, 1 - cuts])
            scores = curve.scores(self.metric)[places]
        if self.has_target:
            return candidates[0].tolist() if len(candidates) else None
        # The middle of a plateau holds up on new rows better than its highest bump.
        good = np.flatnonzero(scores >= scores.max() - MIN_SCORE_GAP)
        return candidates[good[len(good) // 2]].tolist()

    def _meeting(self, curve: Curve) -> NDArray:
        """Return an array with the place of the cut that meets the target, or an empty one.

        For a recall, that is the highest cut that reaches it. For a precision, it is the cut with
        the most recall among those that reach it.
        """
        if self.recall is not None:
            return np.flatnonzero(curve.recall >= self.recall - TINY)[:1]
        is_all = curve.share == 1
        error = np.sqrt(curve.precision * (1 - curve.precision).clip(min=0) / curve.n_rows)
        meets = curve.precision - PRECISION_MARGIN * error >= (self.precision or 0) - TINY
        places = np.flatnonzero(meets & (curve.credible | is_all))
        return places[curve.recall[places] == curve.recall[places].max(initial=0)][:1]

    def outcome(self, held: HeldOut) -> Target | None:
        """Return the target and what its cut gives, or else the most precise credible cut."""
        if not self.has_target:
            return None
        curve = Curve.of(held, self.positive or 0)
        places = self._meeting(curve)
        best = np.where(curve.credible, curve.precision, 0)
        if len(places):
            place = places[0]
        elif best.any():
            place = best.argmax()
        else:
            place = -1  # The lowest cut makes every row positive.
        return {
            "name": "precision" if self.recall is None else "recall",
            "weighted": held.weights is not None,
            "wanted": self.recall or self.precision or 0,
            "reached": bool(len(places)),
            "precision": float(curve.precision[place]),
            "recall": float(curve.recall[place]),
        }

    def scored(self, held: HeldOut) -> Scored:
        """Return the rows with their classes, by thresholds that were chosen without each."""
        return Scored(held, self.guesses(held), self.positive)

    def scored_by(self, held: HeldOut, thresholds: list[float] | None) -> Scored:
        """Return the rows with their classes, by these thresholds."""
        return Scored(held, choose_classes(held.probabilities, thresholds), self.positive)

    def guesses(self, held: HeldOut) -> NDArray:
        """Return each row's class, by thresholds that were chosen without that row."""
        guesses = held.probabilities.argmax(axis=1)
        dealt = ranks_in_class(held.y) % FOLDS
        if (whole := self.thresholds(held)) is not None:
            for part in (dealt == fold for fold in range(FOLDS)):
                # If the target is out of reach without this fold, the cut of all the rows serves.
                own = self.thresholds(held.part(~part)) or (whole if self.has_target else None)
                guesses[part] = choose_classes(held.probabilities[part], own)
        return guesses


def _candidate_cuts(curve: Curve) -> NDArray:
    """The best cut lies just under a row of the class. Return such places, the lowest cut first."""
    recalls = np.linspace(TINY, 1, TRIED_CUTS)
    return np.unique(np.searchsorted(curve.recall, recalls).clip(max=len(curve.n_rows) - 1))[::-1]


def _powers_of_priors(held: HeldOut) -> NDArray:
    """Return sets of thresholds with one free setting, as a setting per class would fit noise."""
    sizes = np.bincount(held.y, held.w, held.probabilities.shape[1])
    thresholds = sizes.clip(held.w.min()) ** POWERS[:, None]
    return thresholds / thresholds.sum(axis=1, keepdims=True)
