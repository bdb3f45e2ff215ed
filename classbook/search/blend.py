"""Choosing the mix of the candidates' out-of-fold scores, and which of them are worth keeping."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from classbook.search.arrays.export import predicting_cost
from classbook.search.fits import Candidate
from classbook.search.folds import Folds, ranks_in_class
from classbook.search.mixing import MIN_SPREAD, Mix, fit_mix

MAX_MIX_CELLS = 250_000  # This many rows times classes settle a mix, so a sample of more is taken.
MAX_CLASS_ROWS = 10_000  # So do this many rows of each class.
SMOOTHED_ROWS = 50  # A pseudo-count of one mistake is shared among this many rows.
OWN_PENALTY = 0.01  # This L2 penalty settles one member's inverse temperature where rows are few.
MIX_PENALTY = 30.0  # This L2 penalty holds a member's part of the mix near its head start.
HEAD_START = 10  # A member whose loss is a tenth higher starts with 1/e of the part.
# A weight is measured in units that spread the log odds at least this much, so that a member which
# is poor alone can still help.
MIN_UNIT = 0.3
# With n cases, the members' weights are on average at least DOUBT / sqrt(n) of their default ones.
DOUBT = 2.0
MIN_SHARE = 0.03  # A member with less of the weight is not worth training and storing.
# A member must lower the loss by 1% for each this many multiplications that it spends on a row,
# which is about a tenth of a millisecond. A member that costs up to FREE_COST is exempt.
COST_OF_A_PERCENT = 500_000
FREE_COST = 30_000
# A lone fold is cut into these, so that the mix is chosen on some rows and scored on others.
LONE_FOLD_PARTS = 3


@dataclass
class Blender:
    """Fits mixes to the candidates' scores of some held-out rows, each n x K.

    `members` are the candidates that a mix may use, and `spread` has the standard deviation of each
    one's scores. A mix is fitted to the sample `rows`, whose weights are `counts`. `alone` caches
    the results of `calibrate`, and `together` those of `fit`.
    """

    scores: dict[Candidate, np.ndarray]
    y: np.ndarray
    fold: np.ndarray
    evidence: np.ndarray  # Each row counts for this much.
    log_prior: np.ndarray
    alone: dict[Candidate, Mix] = field(default_factory=dict, init=False)
    together: dict[tuple[Candidate, ...], Mix] = field(default_factory=dict, init=False)

    @classmethod
    def of(
        cls, scores: dict[Candidate, np.ndarray], folds: Folds, y: np.ndarray, copies: np.ndarray
    ) -> Self:
        """Return a blender of the folds' test rows.

        Each row's `evidence` is 0 if its fold never learned its class, and otherwise 1 divided by
        the number of its copies.
        """
        rows = np.concatenate([test for _, test in folds])
        fold = np.repeat(np.arange(len(folds)), [len(test) for _, test in folds])
        is_learnable = np.concatenate([np.isin(y[test], y[train]) for train, test in folds])
        evidence = is_learnable / np.bincount(copies[rows])[copies[rows]]
        # Copies do count towards their class's share. So each class is scaled back to its share of
        # the rows, with the total of the evidence unchanged.
        n_learnable = np.bincount(y[rows], is_learnable).clip(min=1)
        class_means = np.bincount(y[rows], evidence) / n_learnable
        class_means[class_means == 0] = 1
        evidence *= evidence.sum() / max(1, is_learnable.sum()) / class_means[y[rows]]
        return cls(scores, y[rows], fold, evidence, np.log(np.bincount(y) / len(y)))

    def __post_init__(self) -> None:
        # Only the majority class has a usual weight of 0. It stands in if no member sees anything.
        self.members = [each for each in self.scores if each.usual_weight != 0]
        self.spread = {each: _spread(scores) for each, scores in self.scores.items()}
        self.rows, self.counts = _sample(self.y, self.evidence, len(self.log_prior))

    def balanced(self) -> Self:
        """Return a blender that judges as if the classes were equally common."""
        sizes = np.bincount(self.y, self.evidence).clip(min=1)
        return replace(self, evidence=self.evidence * sizes.mean() / sizes[self.y])

    def choose(self) -> tuple[list[Candidate], Mix]:
        """Return the members that are worth their cost, and their mix."""
        members = self.members
        mix = self.fit(self.members)
        if self._is_blind():  # That leaves only the class shares.
            return list(self.scores)[:1], Mix(np.zeros(1), self.log_prior)
        # On few rows, every member can look useless by chance and get a weight near 0. So the
        # weights are raised until they are, on average, at least `floor` times the default ones.
        default = np.array([m.usual_weight or 1 / self.spread[m] / len(members) for m in members])
        floor = min(1, DOUBT / np.sqrt(1 + self.evidence.sum()))
        shortfall = floor - np.mean(mix.weights / default)
        if shortfall > 0:  # So few rows cannot show which members to drop either.
            return members, Mix(mix.weights + shortfall * default, mix.bias)
        members = self._worth_their_cost(self._without_light_ones(members, mix))
        members = self._without_light_ones(members, self.fit(members))
        return members, self.fit(members)

    def held_out(self, cases: np.ndarray) -> np.ndarray:
        """Return each row's probabilities from a mix that was fitted without its fold."""
        part = self.fold if self.fold.any() else cases % LONE_FOLD_PARTS
        probabilities = np.empty((len(self.y), len(self.log_prior)))
        for inside in (part == number for number in np.unique(part)):
            mix = replace(self, evidence=self.evidence * ~inside).fit(self.members)
            probabilities[inside] = mix(self._stack(self.members, np.flatnonzero(inside)))
        return probabilities

    def fit(self, members: Sequence[Candidate]) -> Mix:
        """Return the mix of these members.

        Each weight starts from a guess, and a penalty holds it near there. The guess is the
        member's `usual_weight`, if it has one. Otherwise it is the weight that suits the member
        alone, times its part. The parts sum to 1, and a member with a lower loss gets a larger one.
        """
        key = tuple(members)
        if key in self.together:
            return self.together[key]
        guess = np.array([each.usual_weight or 0.0 for each in members])
        penalty = 1 / np.where(guess, guess, 1) ** 2
        unknown = np.flatnonzero(guess == 0).tolist()
        bias = np.zeros_like(self.log_prior) if members else self.log_prior
        losses = np.array([self.loss([members[m]]) for m in unknown]) + MIN_SPREAD
        parts = np.exp(-HEAD_START * losses / losses.min(initial=np.inf))
        for m, part in zip(unknown, parts / parts.sum(), strict=True):
            own = self.calibrate(members[m])
            unit = max(own.weights[0], MIN_UNIT / self.spread[members[m]])
            guess[m] = part * own.weights[0]
            penalty[m] = MIX_PENALTY / unit**2
            bias += part * own.bias
        self.together[key] = self._solve(members, Mix(guess, bias), penalty)
        return self.together[key]

    def loss(self, members: Sequence[Candidate]) -> float:
        """Return the log loss of these members' mix, summed over the rows."""
        mix = self.calibrate(members[0]) if len(members) == 1 else self.fit(members)
        losses = mix.losses(self._stack(members, self.rows), self.y[self.rows])
        return float(self.counts @ losses)

    def shares(self, members: Sequence[Candidate], mix: Mix) -> np.ndarray:
        """Return each member's part in the spread of the mix's scores."""
        spreads = mix.weights * [self.spread[each] for each in members]
        return spreads / (spreads.sum() or 1)

    def _without_light_ones(self, members: list[Candidate], mix: Mix) -> list[Candidate]:
        """Drop the members whose share is under MIN_SHARE, and refit, until none is that light."""
        while (shares := self.shares(members, mix)).min() < min(MIN_SHARE, shares.max()):
            # Only half of them go at a time: models that are alike may share a large weight.
            light = max(np.sum(shares == 0), (np.sum(shares < MIN_SHARE) + 1) // 2)
            members = [members[m] for m in np.sort(np.argsort(shares, kind="stable")[light:])]
            mix = self.fit(members)
        return members

    def _worth_their_cost(self, members: list[Candidate]) -> list[Candidate]:
        """Drop, costliest first, each member that gains too little for its time to predict."""
        K = len(self.log_prior)
        # The members for text, whose weights are known, add up to one matrix, and so cost nothing
        # more.
        costs = {
            each: sum(predicting_cost(fit.model, K) for fit in each.fits)
            for each in members
            if not each.usual_weight
        }
        for costly in sorted(costs, key=costs.__getitem__, reverse=True):
            others = [each for each in members if each is not costly]
            price = 1 + costs[costly] / COST_OF_A_PERCENT / 100
            if (
                others
                and costs[costly] > FREE_COST
                and self.loss(others) < price * self.loss(members)
            ):
                members = others
        return members

    def _is_blind(self) -> bool:
        """Say whether every member scored all of a fold's rows alike, whatever their classes."""
        folds = [self.rows[self.fold[self.rows] == f] for f in np.unique(self.fold[self.rows])]
        alike = (np.ptp(self.scores[m][rows], axis=0).max() for m in self.members for rows in folds)
        mixed = any(np.ptp(self.y[rows]) for rows in folds)
        return not self.members or (mixed and all(spread <= MIN_SPREAD for spread in alike))

    def calibrate(self, member: Candidate) -> Mix:
        """Return the mix that has this member alone."""
        if member not in self.alone:
            spread = self.spread[member]
            guess = Mix(np.array([1 / spread]), 0 * self.log_prior)
            self.alone[member] = self._solve([member], guess, np.array([OWN_PENALTY * spread**2]))
        return self.alone[member]

    def _solve(self, members: Sequence[Candidate], guess: Mix, penalty: np.ndarray) -> Mix:
        """Return the mix that best fits the sampled rows, with its weights held near the guess.

        Few rows cannot prove certainty. So some are added again with a wrong label, and these
        together weigh as much as one row.
        """
        smoothed = self.rows[:: 1 + len(self.rows) // SMOOTHED_ROWS]
        y = np.r_[self.y[self.rows], (self.y[smoothed] + 1) % len(self.log_prior)]
        counts = np.r_[self.counts, np.ones(len(smoothed)) / len(smoothed)]
        return fit_mix(self._stack(members, np.r_[self.rows, smoothed]), y, guess, penalty, counts)

    def _stack(self, members: Sequence[Candidate], rows: np.ndarray) -> np.ndarray:
        scores = np.array([self.scores[each][rows] for each in members], float)
        return scores.reshape(len(members), len(rows), len(self.log_prior))


def _spread(scores: np.ndarray) -> float:
    spread = float((scores - scores.mean(axis=1, keepdims=True)).std())
    return spread if spread > MIN_SPREAD else 1.0


def _sample(y: np.ndarray, evidence: np.ndarray, K: int) -> tuple[np.ndarray, np.ndarray]:
    """Return evenly spaced rows of each class, and weights that keep the classes' shares."""
    rows = np.flatnonzero(evidence)
    rows_per_class = np.clip(MAX_MIX_CELLS // K**2, 2, MAX_CLASS_ROWS)
    strides = 1 + np.bincount(y[rows], minlength=K) // rows_per_class
    rows = rows[ranks_in_class(y[rows]) % strides[y[rows]] == 0]
    whole = np.bincount(y, evidence, K)
    kept = np.bincount(y[rows], evidence[rows], K)
    stands_for = whole[y[rows]] / kept[y[rows]]
    return rows, evidence[rows] * stands_for / stands_for.min(initial=np.inf)
