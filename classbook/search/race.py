"""Successive halving: scoring candidates fold by fold, and dropping those that add nothing."""

import time
from dataclasses import dataclass, field, replace

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from sklearn.base import BaseEstimator
from tqdm import tqdm

from bestClassifier import Pool
from classbook.search.arrays.steps import Matrix
from classbook.search.blend import blend_loss
from classbook.search.booster import Booster
from classbook.search.candidates import STEADY
from classbook.search.estimates import leaderboard_row
from classbook.search.fits import TOO_SLOW, Fit, Task, run_on_folds
from classbook.search.folds import Folds
from classbook.search.mixing import LEAST_SPREAD
from classbook.search.plan import Plan

SCREENING_ROWS = 800  # that a crowded field first trains on, where a kernel costs a tenth as much
SCREENING_PLACES = (3, 10)  # the fewest and the most contenders that pass that screening
CUTS = {300: (0, 9), 900: (0, 6)}  # and that pass a cut, after so many held-out rows
WORTHWHILE = 0.02  # of the steady candidates' loss: a smaller gain is within a fold's luck

# Under a time limit, the share of the time left that each stage may take. Further folds are
# scored only while they leave the last share, of the whole limit, to the blend and the final fit.
SCREENING_TIME, BOOSTER_TIME, FOLD_TIME, FINAL_TIME, RESERVE = 0.2, 0.35, 0.4, 0.9, 0.35
BOOSTER_START = 0.3  # seconds, which loading its compiled code may take
NEEDED = 2  # candidates that run even when time is out: the majority class, and one that learns


@dataclass(eq=False)
class Entry:
    """One candidate's record in the race."""

    name: str
    model: BaseEstimator
    scores: list[np.ndarray] = field(default_factory=list)  # out of fold, one array per fold
    last: Fit = field(default_factory=Fit)
    note: str = ""  # why it left the race


@dataclass
class Race:
    X: Matrix
    y: np.ndarray
    folds: Folds
    plan: Plan
    deadline: float
    parallel: Parallel
    bar: tqdm
    entries: list[Entry] = field(default_factory=list)
    done: int = 0  # folds

    @property
    def alive(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.note]

    def run(self, pool: Pool) -> None:
        self.entries = [Entry(name, model) for name, model in pool.items()]
        self._screen()
        self._boost()
        cuts = dict(CUTS)
        for train, test in self.folds:
            if self.done and not self._has_time_for_a_fold():
                break
            task = Task(self.X, self.y, train, test, self._end(FOLD_TIME), settled=self.done > 0)
            for entry, fit in self._attempt(self._runners(), task):
                entry.scores.append(fit.scores)
            self.done += 1
            due = [cuts.pop(rows) for rows in list(cuts) if rows <= len(self.held_out())]
            if due and self.done < len(self.folds):
                scores = dict(zip(self.alive, self.scores(), strict=True))
                note = f"dropped after {self.done} of {len(self.folds)} folds"
                self._cut(scores, self.held_out(), due[-1], note)

    def held_out(self) -> np.ndarray:
        """Return the rows that have been scored, fold after fold."""
        return np.concatenate([test for _, test in self.folds[: self.done]])

    def scores(self) -> list[np.ndarray]:
        """Return each survivor's scores of those rows."""
        return [np.vstack(entry.scores[: self.done]) for entry in self.alive]

    def is_blind(self) -> bool:
        """Say whether every survivor scored all of a fold's rows alike, whatever their classes."""
        mixed = any(np.ptp(self.y[test]) for _, test in self.folds[: self.done])
        by_fold = [scores for entry in self.alive for scores in entry.scores[: self.done]]
        return mixed and all(np.ptp(scores, axis=0).max() <= LEAST_SPREAD for scores in by_fold)

    def finish(self, members: list[Entry], X: Matrix, y: np.ndarray, rows: np.ndarray) -> None:
        """Leave each member's final model in its last fit, or a note of why there is none."""
        runners = [entry for entry in members if not isinstance(entry.model, Booster)]
        self._attempt(runners, Task(X, y, rows, None, self._end(FINAL_TIME)))

    def leaderboard(self, weights: dict[Entry, float], n: int) -> list[dict]:
        """Return a row for each candidate. The blend's members were to be fitted to n rows."""
        board, truth = [], self.y[self.held_out()]
        for entry in self.entries:
            scores, right, note = entry.scores[: self.done], None, entry.note
            if scores:
                guesses = np.vstack(scores).argmax(axis=1)
                right = guesses == truth[: len(guesses)]
            if entry in weights and entry.last.rows < n:
                note = f"trained on {entry.last.rows:,} of {n:,} rows, for the time limit"
            weight = weights.get(entry, 0.0)
            board.append(leaderboard_row(entry.name, right, weight, len(scores), note))
        return sorted(board, key=lambda row: (-row["folds"], -(row["accuracy"] or 0)))

    def _runners(self) -> list[Entry]:
        return [entry for entry in self.alive if not isinstance(entry.model, Booster)]

    def _screen(self) -> None:
        train, test = self.folds[0]
        contenders = [entry for entry in self.alive if entry.name not in STEADY]
        crowded = len(contenders) > SCREENING_PLACES[1]
        if crowded and len(train) > SCREENING_ROWS and len(test) >= min(CUTS):
            task = Task(self.X, self.y, train[:SCREENING_ROWS], test, self._end(SCREENING_TIME))
            scores = {entry: fit.scores for entry, fit in self._attempt(self._runners(), task)}
            note = f"dropped after screening on {SCREENING_ROWS} rows"
            self._cut(scores, test, SCREENING_PLACES, note)

    def _boost(self) -> None:
        for entry in set(self.alive) - set(self._runners()):
            seconds = self._end(BOOSTER_TIME) - time.time()
            if seconds < BOOSTER_START:
                entry.note = TOO_SLOW
                continue
            plan = replace(self.plan, time_limit=seconds if seconds < np.inf else None)
            entry.model.set_params(n_jobs=self.parallel.n_jobs)
            entry.last = run_on_folds(entry.model, self.X, self.y, plan, self.folds)
            entry.note = entry.last.failure
            if not entry.note:
                ends = np.cumsum([len(test) for _, test in self.folds])
                entry.scores = np.split(entry.last.scores, ends[:-1])

    def _cut(
        self, scores: dict[Entry, np.ndarray], rows: np.ndarray, places: tuple[int, int], note: str
    ) -> None:
        """Keep the contenders that improve on the steady candidates, in a blend or alone."""
        entries = list(scores)
        loss = blend_loss(list(scores.values()), self.y[rows], self.plan.metric)
        steady = np.array([entry.name in STEADY for entry in entries])
        weights, mark = loss.best_weights(), loss(loss.best_weights(np.flatnonzero(steady)))
        alone = np.array([loss(one) for one in np.eye(len(entries))])
        worthwhile = loss(weights) < (1 - WORTHWHILE) * mark
        useful = worthwhile & ~steady & ((weights > 0) | (alone < mark))
        # With only the majority class to fall back on, even a doubtful contender is worth keeping.
        kept = np.clip(useful.sum(), *places) if steady.sum() > 1 else places[1]
        contenders = [entries[i] for i in np.lexsort((alone, -weights)) if not steady[i]]
        for entry in contenders[kept:]:
            entry.note = note

    def _attempt(self, entries: list[Entry], task: Task) -> list[tuple[Entry, Fit]]:
        """Run the entries in parallel. Return those that finish, and note any failure."""
        workers = effective_n_jobs(self.parallel.n_jobs)
        if self.deadline == np.inf:
            entries = entries[::-1]  # starting with the slow ones keeps every core busy to the end
        # Each may take its share of the time that those before it leave.
        shares = np.minimum(1, workers / np.arange(len(entries), 0, -1))
        jobs = (
            delayed(task.run)(entry.model, entry.last, shares[i], needed=i < NEEDED)
            for i, entry in enumerate(entries)
        )
        self.bar.total = self.bar.n + len(entries) * (len(self.folds) - self.done + 1)
        for entry, fit in zip(entries, self.parallel(jobs), strict=True):
            entry.last, entry.note = fit, fit.failure
            self.bar.update()
        return [(entry, entry.last) for entry in entries if not entry.note]

    def _end(self, share: float) -> float:
        return time.time() + share * (self.deadline - time.time())

    def _has_time_for_a_fold(self) -> bool:
        seconds = [entry.last.seconds for entry in self._runners()]
        cost = max(*seconds, sum(seconds) / effective_n_jobs(self.parallel.n_jobs))
        return time.time() + cost + RESERVE * (self.plan.time_limit or 0) < self.deadline
