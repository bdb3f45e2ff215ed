"""How sure a score is: what resampling the cases would do to it.

A case is a subject, or a row with its copies.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from classbook.classify.metrics.measures import Measured, measure
from classbook.search.estimates import HeldOut, Z, effective_size, wilson_interval

Interval = tuple[float, float]


@dataclass(frozen=True)
class Scored:
    """The one table of predictions: held-out probabilities, and the class that each row gets."""

    held: HeldOut
    guesses: NDArray
    positive: int | None = None  # This class's F1 counts. By default the mean of all does.

    def part(self, rows: NDArray) -> "Scored":
        return replace(self, held=self.held.part(rows), guesses=self.guesses[rows])

    def measure(self, metric: str) -> Measured:
        held = self.held
        return measure(metric, held.y, held.probabilities, self.guesses, held.w, self.positive)

    def margin(self, influence: NDArray) -> float:
        """Return half of a 95% interval.

        `influence` has a number for each row, as measures.py defines it. It is summed within each
        of the G cases, and the squares of those sums add up to the metric's variance.
        """
        squares = np.bincount(self.held.case_numbers, influence) ** 2
        G = max(2, len(squares))
        variance = squares.sum()
        # A variance that rests on a few cases is itself unsure. So the factor is Student's, with
        # Satterthwaite's degrees of freedom.
        freedom = min(G - 1, 2 * variance**2 / (G * squares.var())) if squares.var() else G - 1
        variance *= G / (G - 1)
        # The folds' models share most of their training rows, so their errors go together.
        variance *= self.held.overlap_factor
        from_sampling = stdtrit(freedom, 0.975) * np.sqrt(variance)
        # After oversampling, how common a class truly is may be only an estimate. That adds an
        # independent error, which is otherwise 0.
        from_class_shares = Z * np.sqrt(self.held.variance_from_shares(influence))
        return float(np.hypot(from_sampling, from_class_shares))

    def estimate(self, metric: str) -> tuple[float | None, Interval | None]:
        if metric == "accuracy":
            return self.held.estimate(self.guesses)
        value, influence = self.measure(metric)
        if np.isnan(value):
            return None, None
        if self.has_one_case():
            return value, None
        margin = self.margin(influence)
        if metric == "log_loss":  # It is skewed and never below 0, so the margin becomes a factor.
            factor = float(np.exp(min(margin / value, 10))) if value > 0 else 1.0
            return value, (value / factor, value * factor)
        # The other metrics lie between 0 and 1, so they get Wilson's interval, for the number of
        # independent rows that would give this variance. Even rows that are all right leave room
        # for a wrong one, so the standard error is at least what one more case could change.
        least_error = self._effect_of_one_case()
        variance = max((margin / Z) ** 2, least_error**2 * self.held.overlap_factor)
        # A row's own variance has the same floor, or a score of 0 or 1 would count as no rows.
        effective_rows = max(value * (1 - value), least_error) / variance
        return value, wilson_interval(value, effective_rows)

    def _effect_of_one_case(self) -> float:
        """Return about what one more case of the rarest class could move a mean over classes."""
        held = self.held
        present = np.unique(self.held.y)
        if self.positive is not None and self.positive not in present:
            return 1 / 2  # With no row of the class that matters, hardly anything is known.
        totals = (np.bincount(held.case_numbers, held.w * (held.y == k)) for k in present)
        return 1 / (1 + min(map(effective_size, totals))) / len(present)

    def minus(self, other: "Scored", metric: str) -> tuple[float | None, Interval | None]:
        """Return the difference from another model's answers for the same rows."""
        ours, our_influence = self.measure(metric)
        theirs, their_influence = other.measure(metric)
        if np.isnan(difference := ours - theirs):
            return None, None
        if self.has_one_case():
            return difference, None
        margin = self.margin(our_influence - their_influence)
        most = np.inf if metric == "log_loss" else 1.0
        return difference, (max(difference - margin, -most), min(difference + margin, most))

    def beats_the_class_shares(self) -> bool | None:
        """Say whether the AUC's whole interval is above 0.5. Return None if it has none."""
        area, influence = self.measure("auc")
        if np.isnan(area) or self.has_one_case():
            return None
        return bool(area - self.margin(influence) > 0.5)

    def has_one_case(self) -> bool:
        """One subject's rows show nothing of how a score varies from subject to subject."""
        return len(np.unique(self.held.case_numbers)) < 2
