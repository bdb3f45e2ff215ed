"""Scoring candidates fold by fold, dropping those that trail, and blending the rest."""

import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from scipy import special
from sklearn.base import clone

from bestClassifier import calibrate, class_scores, for_any_candidate, one_thread, seeded
from classbook.search.estimates import bootstrap_accuracy, wilson_interval
from classbook.search.folds import group_copies, make_folds


@dataclass(eq=False)
class _Entry:
    """One candidate's record in the race."""

    name: str
    model: Any
    scores: list[np.ndarray] = field(default_factory=list)  # out of fold, one array per fold
    seconds_per_row: float = 0.0
    sharpness: float = 1.0
    weight: float = 0.0
    note: str = ""  # why it left the race


class Race:
    CUTS = (300, 900)  # held-out rows: 9 candidates pass the first cut, and 4 to 6 the second

    def __init__(
        self, pool: dict, X: Any, y: np.ndarray, seed: int, n_jobs: int | None, deadline: float
    ) -> None:
        self.entries = [_Entry(name, seeded(model, seed)) for name, model in pool.items()]
        self.X, self.y, self.K = X, y, y.max() + 1
        self.n_jobs, self.deadline, self.rng = n_jobs, deadline, np.random.default_rng(seed)
        self.groups = group_copies(X, y)
        count = 3 if len(y) > 20_000 else 10 if 100 <= len(y) <= 3000 else 5
        self.folds = make_folds(y, self.groups, count, self.rng)
        self.held_out = np.concatenate([test for _, test in self.folds])

    @property
    def alive(self) -> list[_Entry]:
        return [entry for entry in self.entries if not entry.note]

    def run(self) -> None:
        n, cuts = len(self.y), 0
        if self.deadline < np.inf:  # time everyone on growing samples before committing
            for size in (size for size in (n // 64, n // 16, n // 4) if size >= 100):
                sample = self.rng.choice(n, size, replace=False)
                self._attempt(self.alive, sample, sample[: size // 4], hurry=True)
                for entry in self.alive[2:]:
                    if entry.seconds_per_row * n * len(self.folds) > self.deadline - time.time():
                        entry.note = "too slow for the time limit"
        for done, (train, test) in enumerate(self.folds, 1):
            for entry, scores in self._attempt(self.alive, train, test, hurry=done == 1):
                entry.scores.append(scores)
            seen = sum(len(test) for _, test in self.folds[:done])
            due = sum(seen >= rows for rows in self.CUTS)
            if done < len(self.folds) and due > cuts:
                ranking, cuts = self._ranking(), due
                blended = sum(entry.weight > 0 for entry in ranking)
                for entry in ranking[9 if due == 1 else np.clip(blended, 4, 6) :]:
                    entry.note = f"dropped after {done} of {len(self.folds)} folds"
            if self.deadline < np.inf:
                self._keep_affordable(rows_to_fit=n * (len(self.folds) - done + 1))

    def train_blend(self) -> list[tuple[Any, float, float]]:
        """Fit the blend's members on every row; return (model, sharpness, weight) for each."""
        while True:
            self._ranking()
            members = [entry for entry in self.alive if entry.weight > 0]
            fitted = self._attempt(members, np.arange(len(self.y)), None)
            if len(fitted) == len(members):
                return [(model, entry.sharpness, entry.weight) for entry, model in fitted]

    def train_alone(self, name: str) -> list[tuple[Any, float, float]]:
        """Put one candidate in the blend's place, if it is there and can be fitted."""
        chosen = [entry for entry in self.entries if entry.name == name]
        fitted = self._attempt(chosen, np.arange(len(self.y)), None)
        for entry in self.entries if fitted else []:
            entry.weight = float(entry in chosen)
        return [(model, 1.0, 1.0) for _, model in fitted]

    def estimate(self) -> tuple[float, tuple[float, float]]:
        probabilities, products = self._out_of_fold()
        truth = self.y[self.held_out]

        def correct_after_choosing(counts: np.ndarray) -> np.ndarray:
            weights = _blend(np.tensordot(counts, products, 1))
            return np.tensordot(weights, probabilities, 1).argmax(axis=1) == truth

        return bootstrap_accuracy(correct_after_choosing, self.groups[self.held_out], self.rng)

    def leaderboard(self) -> list[dict]:
        board: list[dict] = []
        for entry in self.entries:
            row: dict = {"name": entry.name, "accuracy": None, "interval": None}
            if entry.scores:
                guesses = np.concatenate(entry.scores).argmax(axis=1)
                accuracy = float(np.mean(guesses == self.y[self.held_out[: len(guesses)]]))
                row |= {"accuracy": accuracy, "interval": wilson_interval(accuracy, len(guesses))}
            weight = 0.0 if entry.note else entry.weight
            board.append(row | {"weight": weight, "folds": len(entry.scores), "note": entry.note})
        return sorted(board, key=lambda row: (-row["folds"], -(row["accuracy"] or 0)))

    def _attempt(self, entries: list[_Entry], train: Any, test: Any, hurry: bool = False) -> list:
        """Run the entries in parallel. Return (entry, result) pairs, and note any failure."""
        last_start = time.time() + (self.deadline - time.time()) / 4 if hurry else np.inf
        jobs = [
            delayed(_trial)(entry.model, self.X, self.y, train, test, last_start if i > 1 else None)
            for i, entry in enumerate(entries)
        ]
        # The slow ones are listed last. Starting them first keeps every core busy to the end.
        step = 1 if last_start < np.inf else -1
        outcomes = Parallel(self.n_jobs, batch_size=1)(jobs[::step])[::step]
        for entry, (_, seconds, note) in zip(entries, outcomes, strict=True):
            entry.seconds_per_row, entry.note = seconds / len(train), note
        return [
            (e, result) for e, (result, _, note) in zip(entries, outcomes, strict=True) if not note
        ]

    def _out_of_fold(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the m survivors' probabilities (m x n x K) and error products (n x m x m)."""
        truth = self.y[self.held_out[: sum(map(len, self.alive[0].scores))]]
        calibrated = []
        for entry in self.alive:
            scores = np.concatenate(entry.scores)
            entry.sharpness = calibrate(scores, truth)
            calibrated.append(special.softmax(entry.sharpness * scores, axis=1))
        probabilities = np.array(calibrated)
        errors = probabilities - (truth[:, None] == np.arange(self.K))
        return probabilities, np.einsum("ank,bnk->nab", errors, errors)

    def _ranking(self) -> list[_Entry]:
        """Blend the survivors; return them by weight in the blend, then by Brier score."""
        products = self._out_of_fold()[1]
        # Blends of 40 resamples, averaged, follow the luck of a few rows less than one blend.
        draws = np.random.default_rng(0).poisson(1, (40, len(products)))
        weights = np.mean([_blend(each) for each in np.einsum("sn,nab->sab", draws, products)], 0)
        weights[weights < min(0.03, weights.max())] = 0  # not worth training and storing
        weights /= weights.sum()
        for entry, weight in zip(self.alive, weights, strict=True):
            entry.weight = float(weight)
        return [self.alive[i] for i in np.lexsort((products.sum(axis=0).diagonal(), -weights))]

    def _keep_affordable(self, rows_to_fit: int) -> None:
        ranking = self._ranking()
        kept: list[_Entry] = []
        left, workers = 0.8 * (self.deadline - time.time()), effective_n_jobs(self.n_jobs)
        quickest = min(ranking, key=lambda e: (e is self.entries[0], e.seconds_per_row))
        for entry in ranking:
            costs = [e.seconds_per_row * rows_to_fit for e in (*kept, entry)]
            if max(*costs, sum(costs) / workers) <= left and entry is not self.entries[0]:
                kept.append(entry)
        for entry in set(ranking) - {self.entries[0], *(kept or [quickest])}:
            entry.note = "too slow for the time limit"


def _trial(model: Any, X: Any, y: Any, train: Any, test: Any, last_start: Any) -> tuple:
    """Return (scores on test, or the model if test is None; seconds; what went wrong)."""
    start = time.time()
    if last_start is not None and start > last_start:
        return None, 0.0, "not reached within the time limit"
    with one_thread():
        try:
            model = clone(model).fit(for_any_candidate(X[train]), y[train])
            result = model if test is None else class_scores(model, X[test], y.max() + 1)
            if test is not None and not np.isfinite(result).all():
                raise ValueError("its scores are not finite")
        except Exception as error:  # a candidate may fail in any way; the search goes on
            reason = str(error).partition("\n")[0]
            return None, 0.0, f"failed: {type(error).__name__}: {reason}"
    return result, time.time() - start, ""


def _blend(products: np.ndarray, picks: int = 20) -> np.ndarray:
    """Return blend weights w, by adding whichever candidate most lowers the Brier score.

    With products[a, b] = sum over rows of error_a . error_b, that score is w' products w.
    """
    counts = np.zeros(len(products))
    for _ in range(picks):
        counts[np.argmin(2 * products @ counts + products.diagonal())] += 1
    return counts / picks
