"""Successive halving: scoring candidates fold by fold, and dropping those that add nothing.

A contender is a candidate that may be dropped, as it is not `always_kept`. A cut ranks the
contenders and drops all but the best. A screening is a cut before the first fold, on a sample.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from tqdm import tqdm

from classbook.search.blend import Blender
from classbook.search.estimates import HeldOut
from classbook.search.fit_tasks import FitTask
from classbook.search.fits import Candidate, CandidateFit
from classbook.search.folds import Folds
from classbook.search.plan import BALANCED_METRICS, Plan


class Survivors(NamedTuple):
    """The fewest and the most contenders that pass a cut."""

    fewest: int
    most: int


class Screening(NamedTuple):
    """A first cut, after fits on a sample of this many rows."""

    rows: int
    places: Survivors


# A crowd of contenders is thinned on few rows, where a kernel costs a tenth as much.
CROWD_SCREENING = Screening(800, Survivors(3, 10))
# A table is large if it has four times these rows. Few contenders are then worth their time.
LARGE_TABLE_SCREENING = Screening(4000, Survivors(0, 2))
SCREENING_TEST_ROWS = 3000
# Each key is a number of held-out rows. Once that many are scored, a cut leaves these survivors.
CUTS = {300: Survivors(0, 9), 900: Survivors(0, 6)}
MIN_GAIN = 0.02  # If contenders lower the loss by a smaller share, that is within a fold's luck.
# An `averaged` candidate keeps its folds' models, and needs no final fit, if the table has this
# many rows, each model learned from this share of them, and the folds are not by time.
MIN_AVERAGED_ROWS = 50
MIN_AVERAGED_SHARE = 0.6

# Under a time limit, each stage may take this share of the time that is left.
SCREENING_TIME = 0.2
FOLD_TIME = 0.4
FINAL_TIME = 0.9
RESERVE = 0.35  # Further folds must leave this share of the whole limit for the final fit.
N_NEEDED = 2  # The majority class, and one candidate that learns, run even when time is out.


@dataclass
class Race:
    """The candidates on their way through the folds. One that drops out gets a `note`.

    `y`, `copies` and `cases` have a number for each row. `run` scores the candidates, and `finish`
    gives the chosen ones their final models.
    """

    candidates: list[Candidate]
    y: np.ndarray
    copies: np.ndarray
    cases: np.ndarray
    folds: Folds
    plan: Plan
    deadline: float
    parallel: Parallel
    bar: tqdm
    # Each fold that is done learned from this many rows.
    trained_on: list[int] = field(default_factory=list)

    @property
    def alive(self) -> list[Candidate]:
        """The candidates that are still in the race."""
        return [each for each in self.candidates if not each.note]

    @property
    def done(self) -> int:
        """The number of folds that have been scored."""
        return len(self.trained_on)

    def run(self) -> None:
        """Screen the contenders if they or the rows are many, and then score fold after fold."""
        n_train = len(self.folds[0][0])
        if self._contenders() > CROWD_SCREENING.places.most and n_train > CROWD_SCREENING.rows:
            self._screen(CROWD_SCREENING)
        if self._contenders() and n_train > 4 * LARGE_TABLE_SCREENING.rows:
            self._screen(LARGE_TABLE_SCREENING)
        # A cut that would come only after the last fold would save no time, so it is left out.
        n_before_last_fold = len(self.rows(len(self.folds) - 1))
        cuts = {rows: places for rows, places in CUTS.items() if rows <= n_before_last_fold}
        while self.done < len(self.folds) and (not self.done or self._has_time_for_a_fold()):
            # With nothing left to decide between them, the folds run together.
            is_undecided = (cuts and self._contenders()) or self.deadline < np.inf
            n_folds = 1 if is_undecided else len(self.folds) - self.done
            self._score_folds(range(self.done, self.done + n_folds))
            due = [cuts.pop(rows) for rows in list(cuts) if rows <= len(self.rows())]
            if due and self._contenders():
                note = f"dropped after {self.done} of {len(self.folds)} folds"
                self._cut(self.blender(), due[-1], note)

    def rows(self, folds: int | None = None) -> np.ndarray:
        """Return the test rows of this many folds, or of those that are done, fold after fold."""
        tests = [test for _, test in self.folds[: self.done if folds is None else folds]]
        return np.concatenate([np.arange(0), *tests])

    def blender(self) -> Blender:
        """Return a blender of the remaining candidates, on the folds that are done."""
        scores = {each: np.vstack(each.scores) for each in self.alive}
        return Blender.of(scores, self.folds[: self.done], self.y, self.copies)

    def alone(self, candidate: Candidate) -> HeldOut:
        """Return a candidate's own probabilities, on the folds that it finished."""
        folds = len(candidate.scores)
        scores = np.vstack(candidate.scores)
        blender = Blender.of({candidate: scores}, self.folds[:folds], self.y, self.copies)
        return self.held_out(blender.calibrate(candidate)([scores]), folds)

    def held_out(self, probabilities: np.ndarray, folds: int) -> HeldOut:
        """Return the probabilities of the first folds' test rows, in the order of the table."""
        order = np.argsort(self.rows(folds))
        rows = self.rows(folds)[order]
        trained_on = float(np.mean(self.trained_on[:folds]))
        return HeldOut(
            rows, self.y[rows], probabilities[order], self.cases[rows], folds, trained_on
        )

    def finish(self, members: list[Candidate], order: np.ndarray) -> None:
        """Fit the members again on all the rows, which `order` lists, and leave that in `fits`.

        An `averaged` member is spared this if each of its folds' models saw enough rows. A member
        whose fit fails gets a `note`.
        """
        n = len(self.y)
        is_timed = self.plan.times is not None
        enough = np.inf if n < MIN_AVERAGED_ROWS or is_timed else MIN_AVERAGED_SHARE * n
        short = [m for m in members if not m.averaged or min(f.rows for f in m.fits) < enough]
        task = FitTask(self.y, order, order[:0], self._end(FINAL_TIME))
        for member, [fit] in self._attempt(short, [task]):
            if fit.rows > member.fits[-1].rows or not member.averaged:
                member.fits = [fit]

    def _screen(self, screening: Screening) -> None:
        """Fit everyone on a sample of the first fold and cut, if it has enough test rows."""
        rows, places = screening
        train, test = self.folds[0]
        if len(test) >= min(CUTS):
            fold = train[:rows], test[:SCREENING_TEST_ROWS]
            scores = {}
            for each, fits in self._attempt(self.alive, [self._task(fold, 0, SCREENING_TIME)]):
                each.fits = [replace(fits[0], model=None)]
                scores[each] = fits[0].scores
            blender = Blender.of(scores, [fold], self.y, self.copies)
            self._cut(blender, places, f"dropped after screening on {rows:,} rows")

    def _score_folds(self, numbers: range) -> None:
        tasks = [self._task(self.folds[number], number, FOLD_TIME) for number in numbers]
        for each, fits in self._attempt(self.alive, tasks):
            if not each.averaged:
                each.fits = fits[-1:]
            elif self.done:
                each.fits += fits
            else:  # These replace the fit of any screening.
                each.fits = fits
            each.scores += [fit.scores for fit in fits]
        self.trained_on += [len(task.train) for task in tasks]

    def _cut(self, blender: Blender, places: Survivors, note: str) -> None:
        """Drop all but the best contenders, ranked by their share of the blend and then by loss.

        A contender is useful if it has a share, or if alone it beats the blend of those that are
        always kept. As many stay as are useful, within the bounds of `places`. Only the fewest stay
        if all of them together lower the loss by less than MIN_GAIN.
        """
        if self.plan.metric in BALANCED_METRICS:
            blender = blender.balanced()
        everyone = blender.members
        always_kept = [each for each in blender.members if each.always_kept]
        mix = blender.fit(everyone)
        loss_to_beat = blender.loss(always_kept)
        shares = dict(zip(everyone, blender.shares(everyone, mix), strict=True))
        alone = {each: blender.loss([each]) for each in everyone if not each.always_kept}
        useful = [each for each in alone if shares[each] > 0 or alone[each] < loss_to_beat]
        is_worthwhile = blender.loss(everyone) < (1 - MIN_GAIN) * loss_to_beat
        if not always_kept:  # With nothing to fall back on, even a doubtful contender may stay.
            n_kept = places.most
        elif is_worthwhile:
            n_kept = int(np.clip(len(useful), places.fewest, places.most))
        else:
            n_kept = places.fewest
        for each in sorted(alone, key=lambda each: (-shares[each], alone[each]))[n_kept:]:
            each.note = note
            each.fits = []

    def _task(self, fold: tuple[np.ndarray, np.ndarray], number: int, share: float) -> FitTask:
        return FitTask(self.y, *fold, self._end(share), number, strict=len(self.candidates) == 1)

    def _attempt(
        self, candidates: list[Candidate], tasks: Sequence[FitTask]
    ) -> list[tuple[Candidate, list[CandidateFit]]]:
        """Run the candidates' tasks in parallel. Return those that finish, and note failures."""
        if self.deadline == np.inf:  # Starting with the slow ones keeps every core busy to the end.
            candidates = candidates[::-1]
        # Each may take its share of the time that those before it leave.
        shares = np.minimum(1, self._workers() / np.arange(len(candidates), 0, -1))
        jobs = [
            delayed(task.run)(
                each.model, each.inputs, self._earlier(each, task), shares[i], i < N_NEEDED
            )
            for i, each in enumerate(candidates)
            for task in tasks
        ]
        self.bar.total = self.bar.n + len(candidates) * (len(self.folds) - self.done + 1)
        fits: dict[Candidate, list[CandidateFit]] = {each: [] for each in candidates}
        for number, fit in enumerate(self.parallel(jobs)):
            each = candidates[number // len(tasks)]
            fits[each].append(fit)
            each.note = each.note or fit.failure
            self.bar.update()
        if not self.alive:
            raise RuntimeError(f"Every candidate {candidates[0].note}")
        return [(each, fits[each]) for each in self.alive if each in fits]

    def _earlier(self, candidate: Candidate, task: FitTask) -> CandidateFit:
        """Return the earlier fit that guides a new one, by its rows, its time and its model.

        It is an empty one unless there is a time limit or the candidate is `averaged`.
        """
        if not candidate.fits or not (candidate.averaged or self.deadline < np.inf):
            return CandidateFit()
        # Folds by time grow smaller, so the final fit goes by the largest and not by the last.
        if self.plan.times is not None and not len(task.test):
            return max(candidate.fits, key=lambda fit: fit.rows)
        return candidate.fits[-1]

    def _contenders(self) -> int:
        """Count the candidates that are still in the race, and could be dropped from it."""
        return sum(not each.always_kept for each in self.alive)

    def _workers(self) -> int:
        return effective_n_jobs(self.parallel.n_jobs)

    def _end(self, share: float) -> float:
        return time.time() + share * (self.deadline - time.time())

    def _has_time_for_a_fold(self) -> bool:
        seconds = [each.fits[-1].seconds for each in self.alive]
        cost = max(*seconds, sum(seconds) / self._workers())
        return time.time() + cost + RESERVE * (self.plan.time_limit or 0) < self.deadline
