"""A student's run beside the solution's, and where the first holds the second's steps.

The solution's run is a list of events, each a step's number with one of its values. A step in a
loop has a value for each turn. Several runs are compared, which tells a match from a coincidence.

A *place* is a variable or an expression of the student's, by its index in `Trace.places`. A *form*
is a key of `FORMS`, such as "as logarithms", and "" stands for the numbers as they are.
"""

from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import numpy as np

from .declaring import module_file
from .traces import Trace, as_bag, is_whole
from .tracing import SolutionStep

Events = list[tuple[int, np.ndarray]]


class Holder(NamedTuple):
    """A place, and the form in which that holds a step."""

    place: int
    form: str = ""


@dataclass
class TracedRun:
    """One input, as the solution and the student's code went through it."""

    events: Events
    trace: Trace
    has_crashed: bool

    def values(self, number: int) -> list[np.ndarray]:
        """Return a step's value in each turn."""
        return [value for step, value in self.events if step == number]

    def times(self, number: int) -> list[int]:
        """Return where a step's turns stand among the events."""
        return [time for time, (step, _) in enumerate(self.events) if step == number]


@dataclass
class StepMatch:
    """Where the student's code holds one step.

    For each run, `holders` has an entry for each turn before the first miss. None stands for a
    value of only 0s and 1s, which is there but could be anything.
    """

    holders: list[list[Holder | None]]
    is_evidence: bool  # Chance would not have matched these values, so they can excuse others.

    def last_holder(self, run: int) -> Holder | None:
        return next(filter(None, reversed(self.holders[run])), None)

    def any_holder(self, run: int) -> Holder | None:
        """Return this run's last holder, or else another's."""
        return next(filter(None, map(self.last_holder, [run, *range(len(self.holders))])), None)


def whole_steps(solution: list[Events]) -> set[int]:
    """Return the steps that have only whole numbers, in all of a solution's runs."""
    events = [event for run in solution for event in run]
    return {step for step, _ in events} - {s for s, value in events if not is_whole(value).all()}


def rank(step: SolutionStep, trace: Trace, holder: Holder) -> tuple:
    """Of places that match alike, a student knows best a plain variable that holds little else."""
    place = trace.places[holder.place]
    is_elsewhere = place.file != module_file(step.module)
    size = trace.largest_size(holder.place) if holder.place in trace.by_place else inf
    return not place.is_variable, bool(holder.form), is_elsewhere, size, place.line, holder


def together(values: list[np.ndarray]) -> np.ndarray:
    """Return the values' numbers, laid end to end."""
    return np.concatenate([[], *values], axis=None)


def differ(first: list[np.ndarray], second: list[np.ndarray]) -> bool:
    """Say whether two lists of values hold other numbers, whatever their order."""
    return as_bag(together(first)) != as_bag(together(second))
