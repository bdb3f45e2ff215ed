"""Successive halving: scoring candidates fold by fold, and dropping those that add nothing."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from tqdm import tqdm

from classbook.search.blend import Blender
from classbook.search.estimates import HeldOut
from classbook.search.fits import Candidate, Fit, Task
from classbook.search.folds import Folds
from classbook.search.plan import CLASS_BLIND, Plan

# A screening: the rows that it trains on, and the fewest and most contenders that pass it.
OF_A_CROWD = 800, (3, 10)  # where a kernel costs a tenth as much
OF_A_LARGE_TABLE = 4000, (0, 2)  # which is one with four times those rows
SCREENING_TESTS = 3000  # rows
CUTS = {300: (0, 9), 900: (0, 6)}  # after so many held-out rows, the fewest and most that stay
WORTHWHILE = 0.02  # of the steady candidates' loss: a smaller gain is within a fold's luck
FEW_ROWS, ENOUGH_SHARE = 50, 0.6  # below either, the folds' own models have seen too little

# Under a time limit, the share of the time left that each stage may take. Further folds are
# scored only while they leave the last share, of the whole limit, to the blend and the final fit.
SCREENING_TIME, FOLD_TIME, FINAL_TIME, RESERVE = 0.2, 0.4, 0.9, 0.35
NEEDED = 2  # candidates that run even when time is out: the majority class, and one that learns


@dataclass
class Race:
    candidates: list[Candidate]
    y: np.ndarray
    copies: np.ndarray
    cases: np.ndarray
    folds: Folds
    plan: Plan
    deadline: float
    parallel: Parallel
    bar: tqdm
    trained_on: list[int] = field(default_factory=list)  # rows, for each fold that is done

    @property
    def alive(self) -> list[Candidate]:
        return [each for each in self.candidates if not each.note]

    @property
    def done(self) -> int:
        return len(self.trained_on)

    def run(self) -> None:
        if self._contenders() > OF_A_CROWD[1][1] and len(self.folds[0][0]) > OF_A_CROWD[0]:
            self._screen(*OF_A_CROWD)
        if self._contenders() and len(self.folds[0][0]) > 4 * OF_A_LARGE_TABLE[0]:
            self._screen(*OF_A_LARGE_TABLE)
        cuts = {rows: CUTS[rows] for rows in CUTS if rows <= len(self.rows(len(self.folds) - 1))}
        while self.done < len(self.folds) and (not self.done or self._has_time_for_a_fold()):
            # With nothing left to decide between them, the folds run together.
            undecided = (cuts and self._contenders()) or self.deadline < np.inf
            count = 1 if undecided else len(self.folds) - self.done
            self._score_folds(range(self.done, self.done + count))
            due = [cuts.pop(rows) for rows in list(cuts) if rows <= len(self.rows())]
            if due and self._contenders():
                note = f"dropped after {self.done} of {len(self.folds)} folds"
                self._cut(self.blender(), due[-1], note)

    def rows(self, folds: int | None = None) -> np.ndarray:
        """Return the test rows of so many folds, or of those that are done, fold after fold."""
        tests = [test for _, test in self.folds[: self.done if folds is None else folds]]
        return np.concatenate([np.arange(0), *tests])

    def blender(self) -> Blender:
        scores = {each: np.vstack(each.scores) for each in self.alive}
        return Blender.of(scores, self.folds[: self.done], self.y, self.copies)

    def alone(self, candidate: Candidate) -> HeldOut:
        """Return a candidate's own probabilities, on the folds that it finished."""
        folds, scores = len(candidate.scores), np.vstack(candidate.scores)
        blender = Blender.of({candidate: scores}, self.folds[:folds], self.y, self.copies)
        return self.held_out(blender.calibrate(candidate)([scores]), folds)

    def held_out(self, probabilities: np.ndarray, folds: int) -> HeldOut:
        """Return the probabilities of the first folds' test rows, in the order of the table."""
        order = np.argsort(self.rows(folds))
        rows, trained_on = self.rows(folds)[order], float(np.mean(self.trained_on[:folds]))
        return HeldOut(
            rows, self.y[rows], probabilities[order], self.cases[rows], folds, trained_on
        )

    def finish(self, members: list[Candidate], order: np.ndarray) -> None:
        """Leave in each member's fits its final models, or else a note of why there are none."""
        n, timed = len(self.y), self.plan.times is not None
        enough = np.inf if n < FEW_ROWS or timed else ENOUGH_SHARE * n
        short = [m for m in members if not m.averaged or min(f.rows for f in m.fits) < enough]
        task = Task(self.y, order, order[:0], self._end(FINAL_TIME))
        for member, [fit] in self._attempt(short, [task]):
            if fit.rows > member.fits[-1].rows or not member.averaged:
                member.fits = [fit]

    def _screen(self, rows: int, places: tuple[int, int]) -> None:
        train, test = self.folds[0]
        if len(test) >= min(CUTS):
            fold = train[:rows], test[:SCREENING_TESTS]
            scores = {}
            for each, fits in self._attempt(self.alive, [self._task(fold, 0, SCREENING_TIME)]):
                each.fits, scores[each] = [replace(fits[0], model=None)], fits[0].scores
            blender = Blender.of(scores, [fold], self.y, self.copies)
            self._cut(blender, places, f"dropped after screening on {rows:,} rows")

    def _score_folds(self, numbers: range) -> None:
        tasks = [self._task(self.folds[number], number, FOLD_TIME) for number in numbers]
        for each, fits in self._attempt(self.alive, tasks):
            each.fits = (each.fits if self.done else []) + fits if each.averaged else fits[-1:]
            each.scores += [fit.scores for fit in fits]
        self.trained_on += [len(task.train) for task in tasks]

    def _cut(self, blender: Blender, places: tuple[int, int], note: str) -> None:
        """Keep the contenders that improve on the steady candidates, in a blend or alone."""
        if self.plan.metric in CLASS_BLIND:
            blender = blender.balanced()
        everyone, steady = blender.members, [each for each in blender.members if each.steady]
        mix, mark = blender.fit(everyone), blender.loss(steady)
        shares = dict(zip(everyone, blender.shares(everyone, mix), strict=True))
        alone = {each: blender.loss([each]) for each in everyone if not each.steady}
        useful = [each for each in alone if shares[each] > 0 or alone[each] < mark]
        worthwhile = blender.loss(everyone) < (1 - WORTHWHILE) * mark
        # With nothing steady to fall back on, even a doubtful contender is worth keeping.
        kept = np.clip(worthwhile * len(useful), *places) if steady else places[1]
        for each in sorted(alone, key=lambda each: (-shares[each], alone[each]))[kept:]:
            each.note, each.fits = note, []

    def _task(self, fold: tuple[np.ndarray, np.ndarray], number: int, share: float) -> Task:
        return Task(self.y, *fold, self._end(share), number, strict=len(self.candidates) == 1)

    def _attempt(
        self, candidates: list[Candidate], tasks: Sequence[Task]
    ) -> list[tuple[Candidate, list[Fit]]]:
        """Run the candidates' tasks in parallel. Return those that finish, and note failures."""
        if self.deadline == np.inf:  # starting with the slow ones keeps every core busy to the end
            candidates = candidates[::-1]
        # Each may take its share of the time that those before it leave.
        shares = np.minimum(1, self._workers() / np.arange(len(candidates), 0, -1))
        jobs = [
            delayed(task.run)(each.model, each.inputs, self._last(each), shares[i], i < NEEDED)
            for i, each in enumerate(candidates)
            for task in tasks
        ]
        self.bar.total = self.bar.n + len(candidates) * (len(self.folds) - self.done + 1)
        fits: dict[Candidate, list[Fit]] = {each: [] for each in candidates}
        for number, fit in enumerate(self.parallel(jobs)):
            each = candidates[number // len(tasks)]
            fits[each].append(fit)
            each.note = each.note or fit.failure
            self.bar.update()
        if not self.alive:
            raise RuntimeError(f"Every candidate {candidates[0].note}")
        return [(each, fits[each]) for each in self.alive if each in fits]

    def _last(self, candidate: Candidate) -> Fit:
        """Return its last fit, without a model that a worker would have no use for."""
        last = candidate.fits[-1] if candidate.fits else Fit()
        return last if candidate.averaged or self.deadline < np.inf else Fit()

    def _contenders(self) -> int:
        return sum(not each.steady for each in self.alive)

    def _workers(self) -> int:
        return effective_n_jobs(self.parallel.n_jobs)

    def _end(self, share: float) -> float:
        return time.time() + share * (self.deadline - time.time())

    def _has_time_for_a_fold(self) -> bool:
        seconds = [each.fits[-1].seconds for each in self.alive]
        cost = max(*seconds, sum(seconds) / self._workers())
        return time.time() + cost + RESERVE * (self.plan.time_limit or 0) < self.deadline
