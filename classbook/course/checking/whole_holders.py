"""Finding the place in a student's code that holds a step of whole numbers, such as predictions.

Whole numbers lie all over any code, as a loop's index holds every word's number. So one place must
hold them in as many runs as possible, and should seldom hold the values of the other runs.
`traced_runs.py` explains places and turns. A step's `number` is its index in the solution's steps.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from .traced_runs import Holder, StepMatch, TracedRun, differ, rank, together
from .traces import Trace, as_bag
from .tracing import SolutionStep

MAX_SHARE_BY_CHANCE = 1 / 3  # A place may hold this share of the other runs' whole numbers too.


class _Option(NamedTuple):
    """A place that may hold the step. Options sort with the best first."""

    n_runs_missed: int
    n_turns_missed: int
    n_by_chance: int  # It also holds another run's values, in this many pairs of runs.
    rank: tuple
    place: int
    turns_held: list[int]  # Each run has its count.


def match_whole(step: SolutionStep, number: int, runs: Sequence[TracedRun]) -> StepMatch:
    """Return the one place that holds a step best, over all the runs."""
    # In each pair, the step's values differ, so a place that has b's in run a does so by chance.
    pairs = [(a, b) for a, b in permutations(runs, 2) if differ(a.values(number), b.values(number))]
    n_turns = sum(len(run.values(number)) for run in runs)
    options = []
    # A place may hold a loop's turns in three ways. Each function counts the turns that it holds.
    for count_held in (_held_together, _held_from_the_start, _held_among_others):
        by_chance = Counter[int]()
        for run, other in pairs:
            by_chance.update(_holding_all(count_held, run.trace, other.values(number)))
        held = [count_held(run.trace, run.values(number)) for run in runs]
        # A place that starts with the right first turn is spared the test against chance.
        is_anchored = count_held is _held_from_the_start
        for place in set().union(*held):
            if is_anchored or by_chance[place] <= MAX_SHARE_BY_CHANCE * len(pairs):
                counts = [own.get(place, 0) for own in held]
                fit = counts.count(0), n_turns - sum(counts), by_chance[place]
                options.append(
                    _Option(*fit, rank(step, runs[0].trace, Holder(place)), place, counts)
                )
    if not options:
        return StepMatch([[] for _ in runs], is_evidence=False)
    best = min(options)
    is_evidence = not best.n_turns_missed and not best.n_by_chance and len(pairs) >= len(runs)
    return StepMatch([[Holder(best.place)] * count for count in best.turns_held], is_evidence)


def _holding_all(count_held: Callable, trace: Trace, values: list[np.ndarray]) -> set[int]:
    return {place for place, count in count_held(trace, values).items() if count == len(values)}


def _held_from_the_start(trace: Trace, values: list[np.ndarray]) -> dict[int, int]:
    """Count the turns that each place holds before its first miss.

    Its first value must be the first turn's. It may hold the later turns in any order.
    """
    held = trace.exact_holders(values[0]) if values else set()
    held = {place for place in held if as_bag(trace.by_place[place][0]) == as_bag(values[0])}
    counts: dict[int, int] = {}
    for count, value in enumerate(values, 1):
        held &= trace.exact_holders(value)
        counts |= dict.fromkeys(held, count)
    return counts


def _held_among_others(trace: Trace, values: list[np.ndarray]) -> dict[int, int]:
    """Count the turns for each place that holds every one of them, among any other values."""
    held = set(trace.by_place).intersection(*map(trace.exact_holders, values))
    return dict.fromkeys(held, len(values))


def _held_together(trace: Trace, values: list[np.ndarray]) -> dict[int, int]:
    """Count the turns for each place that holds just their numbers, as a list of results does."""
    return dict.fromkeys(trace.exact_holders(together(values)), len(values))
