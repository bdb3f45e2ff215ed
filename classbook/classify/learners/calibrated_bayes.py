"""`--model bayes`: naive Bayes in which each column's evidence has a weight.

A column's evidence is its log likelihood for each class, which a tally works out from its counts.
Columns are never independent, so the plain product counts the same evidence many times over.
The weights are fitted on a sample of the training rows, each scored with its own counts taken
out. Counts and sample are the same however the rows arrive, so a stream equals one batch. With
groups, times, near copies or heavy rows, the weights are fitted on the plan's folds instead.
The sample is then dropped, so an update adds to the counts and keeps the weights.
"""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from classbook.classify.learners import FitResult, OnlineLearner
from classbook.classify.learners.encoding import ColumnEncoder, Encoding
from classbook.classify.learners.sample import Sample
from classbook.classify.learners.tallies import Coded, new_tallies, restore_tallies, tallies_state
from classbook.search.folds import MIN_ROWS_OF_COMMON_INPUT, log_chance, plan_folds
from classbook.search.mixing import Mix, fit_mix
from classbook.search.plan import DEFAULT_PLAN, Plan

# The sample is held in memory, so its rows, its cells and its cells x classes are all bounded.
SAMPLE_ROWS = 5000
SAMPLE_CELLS = 1_000_000
SAMPLE_SCORES = 10_000_000
BATCH_SCORES = 100_000  # This many rows x classes are scored at a time, by a block of columns.
# This L2 penalty holds the factor on all the evidence near 1, when rows are few.
COMMON_PENALTY = 1.0
OWN_PENALTY = 10.0  # This one holds each column's weight near its share of that factor.
MAX_WEIGHTS = 300  # The sample can settle only this many one by one.
ROUNDING = 1e-9  # Evidence that varies less than this is constant.


class CalibratedBayes(OnlineLearner):
    """A tally for each column, and a mix that weighs their evidence."""

    def __init__(self, kinds: dict[str, str]) -> None:
        self.tallies = new_tallies(
            [ColumnEncoder(*item, tokeniser="terms") for item in kinds.items()]
        )
        self.class_counts = np.zeros(0)
        self.mix: Mix | None = None  # Until there is one, a sample is kept to fit it on.
        self.sample = Sample.empty()
        self.sampled: list[Coded] = []  # The sample's cells are kept for each tally.

    def fit(self, rows: pd.DataFrame, y: np.ndarray, plan: Plan = DEFAULT_PLAN) -> FitResult:
        self.count(rows, y)
        # The sample knows no groups or times, and only the copies that are equal, and few.
        needs_folds = plan.groups is not None or plan.times is not None or plan.has_hidden_copies
        if needs_folds and self.mix is None:
            self._pool()
            self.mix = self._calibrate_by_plan(rows, y, plan)
        self.settle()
        return FitResult()

    def count(self, rows: pd.DataFrame, y: np.ndarray) -> None:
        before = self.class_counts
        n_classes = self._count_classes(y)
        coded = [tally.encode(rows, learn=True) for tally in self.tallies]
        for tally, cells in zip(self.tallies, coded, strict=True):
            tally.add(cells, y, n_classes)
        if self.mix is None:
            self._add_to_sample(rows, y, coded)
            return
        # This is an update. The weights stay, and the bias swaps the old log prior for the new.
        offsets = np.pad(
            self.mix.bias - np.log(before / before.sum()), (0, n_classes - len(before))
        )
        shares = self.class_counts / self.class_counts.sum()
        self.mix = Mix(self.mix.weights, offsets + np.log(shares))

    def settle(self) -> None:
        self._pool()
        self.mix = self.mix or self._calibrate()
        self.sample = Sample.empty()
        self.sampled = []
        for tally in self.tallies:
            tally.sort()

    def probabilities(self, rows: pd.DataFrame) -> np.ndarray:
        assert self.mix
        logits = np.tile(self.mix.bias, (len(rows), 1))
        batch_rows = 1 + BATCH_SCORES // len(self.class_counts)
        for start in range(0, len(rows), batch_rows):
            batch = rows.iloc[start : start + batch_rows]
            views = (view for tally in self.tallies for view in tally.weigh(batch))
            for weight, view in zip(self.mix.weights, views, strict=True):
                logits[start : start + batch_rows] += weight * view
        return softmax(logits, axis=1)

    def state(self) -> dict[str, Any]:
        assert self.mix
        return {
            "columns": [column.state() for column in self._columns],
            "tallies": tallies_state(self.tallies, len(self.class_counts)),
            "class_counts": self.class_counts,
            "mix": asdict(self.mix),
        }

    def restore(self, state: dict[str, Any]) -> None:
        columns = Encoding.restore(state["columns"]).columns
        self.class_counts = state["class_counts"]
        self.mix = Mix(**state["mix"])
        self.tallies = restore_tallies(columns, state["tallies"], len(self.class_counts))

    @property
    def _columns(self) -> list[ColumnEncoder]:
        return [column for tally in self.tallies for column in tally.columns]

    def _pool(self) -> None:
        for tally in self.tallies:
            tally.pool()

    def _add_to_sample(self, rows: pd.DataFrame, y: np.ndarray, coded: list[Coded]) -> None:
        names = [column.name for column in self._columns]
        per_class = max(1, self._sample_size() // len(self.class_counts))
        places = self.sample.add(rows[names], y, per_class)
        if self.sampled:
            coded = [
                t.join(*each) for t, *each in zip(self.tallies, self.sampled, coded, strict=True)
            ]
        self.sampled = [cells[places] for cells in coded]

    def _calibrate(self) -> Mix:
        """Weigh the evidence on the sample, each fold of which is taken out of the counts."""
        times = self._times_to_take_out()
        # One sampled row stands for all its copies, and is subtracted as often as it is listed.
        parts = [(part.repeat(times[part]), part) for part in self.sample.folds()]
        # The sample is capped for each class, so its rows are weighted back to the true shares.
        row_weights = self.sample.weights(self.class_counts)
        # A class's only row has nothing to be judged by, once it is taken out.
        row_weights = row_weights * (self.class_counts[self.sample.y] > 1)
        return self._fit_weights(self.sampled, self.sample.y, row_weights, parts)

    def _times_to_take_out(self) -> np.ndarray:
        """Return how many counts to subtract when each sampled row is held out.

        That is all of its copies, unless it is a common input that new rows will bring too. It is
        one if its copies are many, have other labels too, or come of a few discrete columns.
        """
        copies = self.sample.copies.astype(int)
        # The sample has one entry for each row's hash and class.
        has_other_labels = pd.Index(self.sample.keys).duplicated(keep=False)
        common = (copies >= MIN_ROWS_OF_COMMON_INPUT) | has_other_labels
        has_no_text = all(isinstance(coded, np.ndarray) for coded in self.sampled)
        if copies.max() > 1 and has_no_text:
            # A row is common if chance alone would bring it at least once among this many rows.
            common |= log_chance(np.column_stack(self.sampled)) >= -np.log(self.class_counts.sum())
        return np.where(common, 1, copies)

    def _calibrate_by_plan(self, rows: pd.DataFrame, y: np.ndarray, plan: Plan) -> Mix:
        """Weigh the evidence on the plan's folds. A fold is scored by its training rows' counts."""
        folds = plan_folds(y, plan.copies_of(len(y)), plan, plan.seed)
        rng = np.random.default_rng(plan.seed)
        parts = []
        most = 1 + self._sample_size() // len(folds)
        for train, test in folds:
            known = rng.permutation(test[np.isin(y[test], y[train])])
            parts.append((np.delete(np.arange(len(y)), train), known[:most]))
        coded = [tally.encode(rows) for tally in self.tallies]
        return self._fit_weights(coded, y, np.ones(len(y)), parts)

    def _fit_weights(
        self, coded: list[Coded], y: np.ndarray, counts: np.ndarray, parts: list
    ) -> Mix:
        """Return the mix that best predicts held-out rows.

        Each part holds the rows to take out of the counts, and those of them to score. `counts`
        is each row's weight in the fit. `seen` and `unseen` are views x rows x classes: the scored
        rows' evidence with their own counts left in, and taken out. A view is one set of a
        column's evidence, with a weight of its own.
        """

        def evidence(without: np.ndarray, rows: np.ndarray) -> np.ndarray:
            pairs = zip(self.tallies, coded, strict=True)
            return np.vstack(
                [t.scorer(cells[without], y[without])(cells[rows]) for t, cells in pairs]
            )

        rows = np.concatenate([scored for _, scored in parts])
        y_scored = y[rows]
        counts = counts[rows]
        prior = self.class_counts / self.class_counts.sum()
        if not len(rows):
            return Mix(np.ones(sum(tally.n_views for tally in self.tallies)), np.log(prior))
        with threadpool_limits(1, "blas"):  # Its threads spin, which a busy machine punishes.
            seen = evidence(rows[:0], rows)
            unseen = np.hstack([evidence(*part) for part in parts])
            if len(seen) <= MAX_WEIGHTS:
                return _weigh(seen, unseen, y_scored, counts, prior)
            # Too many to weigh one by one: all but those of proven use are pooled as one column.
            proven = _proven(unseen, y_scored, counts, prior)
            # Each row of `pooling` makes one new column. The first rows pick out the proven ones,
            # and the last adds up the rest, each divided by its redundancy.
            pooling = np.vstack([np.arange(len(seen)) == proven[:, None], 1 / _redundancy(seen)])
            pooling[-1, proven] = 0
            seen = np.tensordot(pooling, seen, 1)
            unseen = np.tensordot(pooling, unseen, 1)
            mix = _weigh(seen, unseen, y_scored, counts, prior)
        return Mix(mix.weights @ pooling, mix.bias)

    def _sample_size(self) -> int:
        d = len(self._columns)
        K = len(self.class_counts)
        return min(SAMPLE_ROWS, SAMPLE_CELLS // d, SAMPLE_SCORES // (d * K))


def _weigh(
    seen: np.ndarray, unseen: np.ndarray, y: np.ndarray, counts: np.ndarray, prior: np.ndarray
) -> Mix:
    """Fit one factor for all the evidence, and then each column's own weight near its share.

    The evidence is that of the same rows, with their counts left in and taken out.
    """
    redundancy = _redundancy(seen)
    plain = Mix(np.ones(1), np.log(prior))
    total = np.tensordot(1 / redundancy, unseen, 1)[None]
    common = fit_mix(total, y, plain, np.array([COMMON_PENALTY]), counts)
    shared = Mix(common.weights / redundancy, common.bias)
    mix = fit_mix(unseen, y, shared, OWN_PENALTY * redundancy, counts)
    if mix.weights.any():
        return mix
    # Every weight is 0. A handful of rows can give that by bad luck, as when two differ in one word
    # and in their class. So each column keeps a small weight, which shrinks as the rows grow.
    return Mix(1 / (redundancy * len(y)), mix.bias)


def _proven(unseen: np.ndarray, y: np.ndarray, counts: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Return the columns that favour the true class by more than the luckiest useless one would.

    The largest of M standard normal scores is seldom above sqrt(2 ln M).
    """
    gains = (unseen[:, np.arange(len(y)), y] - unseen @ prior) * counts
    z = gains.sum(axis=1) / (np.linalg.norm(gains, axis=1) + ROUNDING)
    best = np.argsort(-z, kind="stable")[:MAX_WEIGHTS]
    return best[z[best] > np.sqrt(2 * np.log(len(z)))]


def _redundancy(evidence: np.ndarray) -> np.ndarray:
    """Return how many times over each column's evidence is given: 10 for one of ten copies.

    That is the sum of its squared correlations with all the columns, itself included.
    """
    Z = evidence - evidence.mean(axis=2, keepdims=True)
    Z = (Z - Z.mean(axis=1, keepdims=True)).reshape(len(Z), -1)
    lengths = np.linalg.norm(Z, axis=1, keepdims=True)
    Z /= np.where(lengths > ROUNDING, lengths, np.inf)
    return (np.linalg.multi_dot([Z, Z.T, Z]) * Z).sum(axis=1).clip(min=1)
