"""A few models that each win on some text, mixed on held-out rows.

The mix minimises log loss whatever the plan's metric: true probabilities serve every metric,
once a threshold is chosen on them.
"""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
from joblib import cpu_count
from scipy import sparse

from classbook.progress import progress
from classbook.search.arrays.steps import Chain, Linear, Matrix, Scale, Step
from classbook.search.estimates import leaderboard_row
from classbook.search.folds import Folds, group_copies, join_groups, plan_folds
from classbook.search.mixing import Mix, fit_mix
from classbook.search.plan import Plan
from classbook.search.text.features import Features, TextModel
from classbook.search.text.members import kernel_ridge, linear_svm, naive_bayes, naive_bayes_svm

FOLDS = 5
ROWS_TO_DROP = 500  # held-out rows that suffice to drop a member which earns no weight on them
STOCK_ROWS = 10  # with one text; fewer may be copies of which one was mislabelled
FINAL_COST = 1.5  # of mixing and the final fit, in fits on every row
MIX_CELLS = 250_000  # held-out rows x classes, which is plenty to settle a few weights
DOUBT = 2.0  # n cases cannot show that the members deserve under DOUBT / sqrt(n) of their guess
LEVELS = 500  # the largest stored weight is this many units


@dataclass(eq=False)
class Member:
    name: str
    fit: Callable[..., Step]  # of inputs, y and K
    guess: float  # its usual weight in the mix, which stands until held-out rows say otherwise
    width: int | None = None  # it sees only so many columns of the features' matrix
    own: np.ndarray | None = None  # or else these inputs
    scores: list[np.ndarray] = field(default_factory=list)  # on each fold's test rows
    weight: float = 0.0

    def inputs(self, X: sparse.csr_array, rows: np.ndarray) -> Matrix:
        """Return what it sees of some rows, given their features."""
        if self.own is not None:
            return self.own[rows]
        return X if self.width in (None, X.shape[1]) else X[:, : self.width]


class TextSearch:
    """Cross-validates the members on rows with text, and their sentence vectors (n x 0 if none).

    Where there are other columns, `table` has their search's held-out scores, which are a member.
    After `run`, `folds` are those that there was time for, and `logits` (n x K) has for their
    test rows the scores of members and a mix that never saw that fold.
    """

    def __init__(
        self,
        rows: pd.DataFrame,
        kinds: dict[str, str],
        vectors: np.ndarray,
        table: np.ndarray | None,
        y: np.ndarray,
        plan: Plan,
    ) -> None:
        self.vectors, self.y, self.K = vectors, y, int(y.max()) + 1
        self.features, self.counts = Features.learn(rows, kinds, self.K)
        self.members = self.alive = _members(self.features, vectors, table)
        copies = _part_stock_phrases(group_copies(self.features.identity(rows, self.counts), y), y)
        self.cases = join_groups(copies, plan.groups)
        self.repeats = np.bincount(copies)[copies]
        # With times, the last fold has the most to learn from, so it is the best to go by.
        self.folds = plan_folds(y, copies, plan, FOLDS, np.random.default_rng(0))[::-1]
        if table is not None:
            self.folds = _scored_only(self.folds, table)

    @property
    def held_out(self) -> np.ndarray:
        return np.concatenate([test for _, test in self.folds])

    def run(self, deadline: float = np.inf) -> TextModel:
        """Score one fold at least, and more while that leaves time to fit on every row."""
        for done, (train, test) in enumerate(progress(self.folds, "Learning the text"), 1):
            start = time.perf_counter()
            self._score_fold(train, test)
            if done == 1 and len(test) >= ROWS_TO_DROP:
                weights = self._mix([0]).weights
                self.alive = [m for m, weight in zip(self.alive, weights, strict=True) if weight]
            now = time.perf_counter()
            if now + (now - start) * (1 + FINAL_COST * len(self.y) / len(train)) > deadline:
                self.folds = self.folds[:done]
                break
        numbers = set(range(len(self.folds)))
        self.logits = np.zeros((len(self.y), self.K))
        for number, (_, test) in enumerate(self.folds):
            scores = np.array([member.scores[number] for member in self.alive])
            others = sorted(numbers - {number}) or [number]  # a lone fold has only itself to go by
            self.logits[test] = self._mix(others).logits(scores)
        return self._final_model(self._mix(sorted(numbers)))

    def leaderboard(self) -> list[dict]:
        """Return a row per member, a table last. Its weight is its part of the scores' spread."""
        says = np.array([m.weight * (m.scores[0].std(axis=1).mean() + 1e-9) for m in self.members])
        board = []
        for member, weight in zip(self.members, says / says.sum(), strict=True):
            guesses = np.vstack(member.scores).argmax(axis=1)
            right = guesses == self.y[self.held_out[: len(guesses)]]
            note = "" if member in self.alive else "added nothing in the first fold"
            board.append(leaderboard_row(member.name, right, weight, len(member.scores), note))
        return board

    def _score_fold(self, train: np.ndarray, test: np.ndarray) -> None:
        _, X, fits = self._fit(self.alive, train)
        unseen = X[test]
        for member, fit in zip(self.alive, fits, strict=True):
            member.scores.append(fit(member.inputs(unseen, test)))

    def _final_model(self, mix: Mix) -> TextModel:
        for member, weight in zip(self.alive, mix.weights.tolist(), strict=True):
            member.weight = weight
        chosen = [member for member in self.alive if member.weight]
        idfs, X, fits = self._fit(chosen, np.arange(len(self.y)))
        total, kernel, table_weight = np.zeros((X.shape[1], self.K), np.float32), None, 0.0
        for member, fit in zip(chosen, fits, strict=True):
            if isinstance(fit, Linear):
                total[: member.width] += member.weight * fit.weights
            elif member.own is self.vectors:
                kernel = Chain([fit, Scale(np.full(self.K, member.weight))])
            else:
                table_weight = member.weight
        unit = float(np.abs(total).max()) / LEVELS or 1.0
        whole = np.rint(total / unit).astype(np.int16)
        return TextModel(self.features, idfs, whole, unit, mix.bias, kernel, table_weight)

    def _fit(
        self, members: list[Member], train: np.ndarray
    ) -> tuple[list[np.ndarray], sparse.csr_array, list[Step]]:
        """Return the training rows' IDF, every row's matrix by it, and the fitted members."""
        idfs = [each.idf(train) for each in self.counts]
        X = self.features.matrix(self.counts, idfs, self.vectors)
        seen, y = X[train], self.y[train]
        with ThreadPoolExecutor(cpu_count()) as pool:
            fits = pool.map(lambda m: m.fit(m.inputs(seen, train), y, self.K), members)
        return idfs, X, list(fits)

    def _mix(self, folds: list[int]) -> Mix:
        """Fit the mix on a sample of those folds' test rows."""
        guess = np.array([member.guess for member in self.alive])
        rows = np.concatenate([self.folds[number][1] for number in folds])
        # A class that the members never saw tells nothing, and copies say no more than one row.
        fair = [np.isin(self.y[self.folds[f][1]], self.y[self.folds[f][0]]) for f in folds]
        used = np.random.default_rng(0).permutation(np.flatnonzero(np.concatenate(fair)))
        used = used[: MIX_CELLS // self.K]
        scores = [np.vstack([member.scores[f] for f in folds])[used] for member in self.alive]
        evidence, start = 1 / self.repeats[rows[used]], Mix(guess, np.zeros(self.K))
        mix = fit_mix(np.array(scores, float), self.y[rows[used]], start, 1 / guess**2, evidence)
        # A few examples can look useless by chance, and the model should still recall them.
        least = min(1, DOUBT / np.sqrt(1 + evidence.sum()))
        return Mix(mix.weights + guess * max(0, least - np.mean(mix.weights / guess)), mix.bias)


def _members(features: Features, vectors: np.ndarray, table: np.ndarray | None) -> list[Member]:
    words, extra = features.text_width, vectors.shape[1]
    seen = "words and sentence vectors" if extra else "words"
    members = [  # the first SVM is for clean labels, and the second for noisy ones
        Member(f"linear SVM (C {C}), {seen}", partial(linear_svm, C=C), 1.2, words + extra)
        for C in (3, 0.4)
    ]
    members += [
        Member("naive Bayes SVM, words", naive_bayes_svm, 1.2, words),
        Member("naive Bayes, words", naive_bayes, 0.15, words),
    ]
    if extra:
        members.append(Member("RBF kernel ridge, sentence vectors", kernel_ridge, 5.0, own=vectors))
    if table is not None:
        members += [
            Member("linear SVM, words crossed with columns", partial(linear_svm, C=1), 2.0),
            Member("columns", lambda *_: Chain([]), 1.0, own=np.nan_to_num(table)),
        ]
    return members


def _part_stock_phrases(copies: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Count each row of a frequent text as a case of its own, if their labels differ.

    "Where is my order?" was then typed by many people, not copied, and will be typed again.
    """
    labels = pd.Series(y).groupby(copies)
    is_stock = (labels.transform("size") >= STOCK_ROWS) & (labels.transform("nunique") > 1)
    return pd.factorize(np.where(is_stock, -1 - np.arange(len(y)), copies))[0]


def _scored_only(folds: Folds, table: np.ndarray) -> Folds:
    """Test only the rows that have a table's scores too, unless there are none."""
    narrowed = [(train, test[~np.isnan(table[test, 0])]) for train, test in folds]
    return [(train, test) for train, test in narrowed if len(test)] or folds
