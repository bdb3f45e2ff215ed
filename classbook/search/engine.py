"""The one search: make the folds, race the candidates, blend them, and estimate the accuracy.

Every kind of model is a list of candidates, for tables and text alike. See docs/search.md.
"""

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
from classbook.search.mixing import Mix
from classbook.search.plan import Plan
from classbook.search.race import Race

FEW_ROWS = 100  # are learned sooner than a worker starts
CELLS_PER_SECOND, FEWEST_TESTS = 1600, 200  # of a time limit: a fold's test rows x classes


@dataclass
class Found:
    """The members' scores, mixed, are the log probabilities."""

    members: list[Candidate]
    mix: Mix
    shares: list[float]  # of the say in that mix, which sum to 1
    held_out: HeldOut
    leaderboard: list[dict]
    alone: dict[str, HeldOut]  # each candidate's probabilities, if the metric needs them

    def models(self) -> list[BaseEstimator]:
        return [_final_model(member) for member in self.members]

    def steps(self, *inputs: Inputs | None) -> list[tuple[Step, float]]:
        """Return as arrays, with their weights, the members that read any of these inputs."""
        K, pairs = len(self.mix.bias), zip(self.members, self.mix.weights.tolist(), strict=True)
        return [(export(_final_model(m), K), w) for m, w in pairs if w and m.inputs in inputs]


def search(
    candidates: list[Candidate],
    y: np.ndarray,
    copies: np.ndarray,
    plan: Plan,
    seed: int = 0,
    n_jobs: int | None = -1,
    threads: bool = True,
) -> Found:
    """Return the best blend for the classes y, from 0. `copies` is as `group_copies` gives it."""
    with racing(candidates, y, copies, plan, seed, n_jobs, threads) as race:
        while True:  # a member whose final fit fails leaves the race, and the rest blend anew
            blender = race.blender()
            members, mix = blender.choose()
            race.finish(members, sample_order(y, seed))
            if not any(member.note for member in members):
                break
        held_out = race.held_out(blender.held_out(race.cases[race.rows()]), race.done)
    shares = blender.shares(members, mix).tolist() if mix.weights.any() else [1.0]
    board = [_row(race, each, dict(zip(members, shares, strict=True))) for each in candidates]
    board.sort(key=lambda row: (-row["folds"], -(row["accuracy"] or 0)))
    alone = {c.name: race.alone(c) for c in candidates if c.scores and plan.metric != "accuracy"}
    return Found(members, mix, shares, held_out, board, alone)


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
    workers = 1 if len(y) < FEW_ROWS and plan.time_limit is None else n_jobs
    prefer = "threads" if threads or plan.time_limit else "processes"  # those are slow to start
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
    tests = int(np.clip(affordable, FEWEST_TESTS, len(y) + FEWEST_TESTS))
    return [(rows[train], rows[_spaced(test, tests)]) for train, test in parts]


def _spaced(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[:: -(-len(rows) // most)]


def _final_model(member: Candidate) -> BaseEstimator:
    if len(member.fits) == 1:
        return member.fits[0].model
    mean = copy(member.fits[0].model)
    mean.step_ = weighted_sum([(fit.model.step_, 1 / len(member.fits)) for fit in member.fits])
    return mean


def _row(race: Race, candidate: Candidate, shares: dict[Candidate, float]) -> dict:
    folds, note, estimate = len(candidate.scores), candidate.note, (None, None)
    if folds:
        estimate = race.held_out(np.vstack(candidate.scores), folds).estimate()  # type: ignore[assignment]
    if candidate in shares:
        rows, n = candidate.fits[-1].rows, len(race.y)
        if rows < (min(race.trained_on) if candidate.averaged else n):
            note = f"trained on {rows:,} of {n:,} rows, for the time limit"
    facts = candidate.name, *estimate, shares.get(candidate, 0.0), folds, note
    return dict(
        zip(("name", "accuracy", "interval", "weight", "folds", "note"), facts, strict=True)
    )
