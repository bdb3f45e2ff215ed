"""The one search: make the folds, race the candidates, blend them, and estimate the accuracy.

Every kind of model is a list of candidates, for tables and text alike. See docs/search.md.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass

import numpy as np
from joblib import Parallel
from sklearn.base import BaseEstimator

from classbook.fast.thread_pools import one_thread
from classbook.progress import progress
from classbook.search.arrays.export import export, weighted_sum
from classbook.search.arrays.steps import Step
from classbook.search.estimates import HeldOut
from classbook.search.fits import Candidate, Inputs
from classbook.search.folds import Folds, join_groups, plan_folds, sample_order
from classbook.search.leaderboard import LeaderboardRow
from classbook.search.mixing import Mix
from classbook.search.plan import Plan
from classbook.search.race import Race

MIN_PARALLEL_ROWS = 100  # Fewer rows are learned sooner than a worker starts.
# For each second of a time limit, a fold's test rows times its classes may grow by this much.
CELLS_PER_SECOND = 1600
MIN_TEST_ROWS = 200  # However short the time, a fold may test this many rows.


@dataclass
class SearchResult:
    """What a search has found. The members' scores, mixed, are the log probabilities."""

    members: list[Candidate]
    mix: Mix
    shares: list[float]  # These are the members' parts in that mix, and sum to 1.
    held_out: HeldOut
    leaderboard: list[LeaderboardRow]
    # Each candidate's own probabilities are kept if the metric needs them.
    alone: dict[str, HeldOut]

    def models(self) -> list[BaseEstimator]:
        """Return each member's final model."""
        return [_final_model(member) for member in self.members]

    def steps(self, *inputs: Inputs | None) -> list[tuple[Step, float]]:
        """Return as arrays, with their weights, the members that read any of these inputs."""
        K = len(self.mix.bias)
        pairs = zip(self.members, self.mix.weights.tolist(), strict=True)
        return [(export(_final_model(m), K), w) for m, w in pairs if w and m.inputs in inputs]


def search(
    candidates: list[Candidate],
    y: np.ndarray,
    copies: np.ndarray,
    plan: Plan,
    seed: int = 0,
    n_jobs: int | None = -1,
    threads: bool = True,
) -> SearchResult:
    """Return the best blend for the classes y, from 0. `copies` is as `group_copies` gives it."""
    with racing(candidates, y, copies, plan, seed, n_jobs, threads) as race:
        while True:  # A member whose final fit fails leaves the race, and the rest blend anew.
            blender = race.blender()
            members, mix = blender.choose()
            race.finish(members, sample_order(y, seed))
            if not any(member.note for member in members):
                break
        held_out = race.held_out(blender.held_out(race.cases[race.rows()]), race.done)
    shares = blender.shares(members, mix).tolist() if mix.weights.any() else [1.0]
    share_of = dict(zip(members, shares, strict=True))
    board = [_leaderboard_row(race, each, share_of) for each in candidates]
    board.sort(key=lambda row: (-row["folds"], -(row["accuracy"] or 0)))
    alone = {c.name: race.alone(c) for c in candidates if c.scores and plan.metric != "accuracy"}
    return SearchResult(members, mix, shares, held_out, board, alone)


@contextmanager
def racing(
    candidates: list[Candidate],
    y: np.ndarray,
    copies: np.ndarray,
    plan: Plan,
    seed: int = 0,
    n_jobs: int | None = -1,
    threads: bool = True,
) -> Iterator[Race]:
    """Yield the race once it is run. Its workers stay at hand until the block ends."""
    deadline = time.time() + (plan.time_limit or np.inf)
    folds = _affordable_folds(y, copies, plan, seed)
    workers = 1 if len(y) < MIN_PARALLEL_ROWS and plan.time_limit is None else n_jobs
    # Processes are slow to start.
    prefer = "threads" if threads or plan.time_limit else "processes"
    parallel = Parallel(workers, prefer=prefer, batch_size=1, return_as="generator")
    with one_thread(), progress(None, "Learning") as bar:
        cases = join_groups(copies, plan.groups)
        race = Race(candidates, y, copies, cases, folds, plan, deadline, parallel, bar)
        race.run()
        yield race


def _affordable_folds(y: np.ndarray, copies: np.ndarray, plan: Plan, seed: int) -> Folds:
    """Return the plan's folds, each with no more test rows than a time limit can score."""
    rng = np.random.default_rng(seed)
    rows = sample_order(y, rng)  # In this order, the head of any part is a fair sample of it.
    parts = plan_folds(y[rows], copies[rows], plan.of_rows(rows), rng)
    affordable = (plan.time_limit or np.inf) * CELLS_PER_SECOND / (y.max() + 1)
    tests = int(np.clip(affordable, MIN_TEST_ROWS, len(y) + MIN_TEST_ROWS))
    return [(rows[train], rows[_spaced(test, tests)]) for train, test in parts]


def _spaced(rows: np.ndarray, most: int) -> np.ndarray:
    """Return at most this many of the rows, evenly spaced."""
    return rows[:: math.ceil(len(rows) / most)]


def _final_model(member: Candidate) -> BaseEstimator:
    if len(member.fits) == 1:
        return member.fits[0].model
    mean = copy(member.fits[0].model)
    mean.step_ = weighted_sum([(fit.model.step_, 1 / len(member.fits)) for fit in member.fits])
    return mean


def _leaderboard_row(
    race: Race, candidate: Candidate, shares: dict[Candidate, float]
) -> LeaderboardRow:
    n_folds = len(candidate.scores)
    accuracy = None
    interval = None
    if n_folds:
        accuracy, interval = race.held_out(np.vstack(candidate.scores), n_folds).estimate()
    note = candidate.note
    if candidate in shares:
        n_trained = candidate.fits[-1].rows
        n_rows = len(race.y)
        if n_trained < (min(race.trained_on) if candidate.averaged else n_rows):
            note = f"trained on {n_trained:,} of {n_rows:,} rows, for the time limit"
    return LeaderboardRow(
        name=candidate.name,
        accuracy=accuracy,
        interval=interval,
        weight=shares.get(candidate, 0.0),
        folds=n_folds,
        note=note,
    )
