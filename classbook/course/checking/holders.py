"""Finding the places in a student's code that hold one of the solution's steps.

The solution's run is a list of events, each a step's number with one of its values. A step in a
loop has a value for each turn. Several runs are compared, which tells a match from a coincidence.

A *place* is a variable or an expression of the student's, by its index in `Trace.places`. A *form*
is a key of `FORMS`, such as "as logarithms", and "" stands for the numbers as they are.

A place *holds* a value if it had all of its *telling* numbers at some time, in any order. Those are
the numbers other than 0, 1, -1 and infinity, which any code has. `match` is the way in.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import permutations, takewhile
from math import inf

import numpy as np

from .declaring import module_file
from .nearest import is_named_as
from .traces import FORMS, IN_PROPORTION, ROUNDING, TOLERANCE, Trace, as_bag, is_whole, telling
from .tracing import SolutionStep

Events = list[tuple[int, np.ndarray]]
Holder = tuple[int, str]  # It is a place, and the form in which that holds a step.
# A far larger array may hold fewer numbers by coincidence, as the weights may hold the error.
MIN_TELLING_NUMBERS = 2
MAX_SHARE_BY_CHANCE = 1 / 3  # A place may hold this share of the other runs' whole numbers too.
COMPLEMENT = re.compile(r"^(1(\.0*)? - |-)")  # This starts an expression such as `1 - epsilon`.


@dataclass
class TracedRun:
    """One input, as the solution and the student's code went through it."""

    events: Events
    trace: Trace
    has_crashed: bool

    def values(self, number: int) -> list[np.ndarray]:
        return [value for step, value in self.events if step == number]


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


def match(
    step: SolutionStep, number: int, runs: Sequence[TracedRun], forms: Sequence[str] | None
) -> StepMatch:
    """Return the best holder of each turn of a step, in each run, up to its first missed turn.

    The step may be held in any of `forms`. If that is None, it is a step of whole numbers. Of a
    turn's several holders, the best is the one that holds the most turns over all the runs.
    """
    if forms is None:
        return _whole_match(step, number, runs)
    found = []
    for run in runs:
        each_turn = (_holders_of(step, number, v, run, forms) for v in run.values(number))
        # The first turn with no holders ends the search. A turn that gives None does not end it.
        held = list(takewhile(lambda holders: holders != set(), each_turn))
        found.append([] if held and _holds_anything(number, run, runs) else held)
    votes = Counter(holder for own in found for holders in own for holder in holders or ())

    def best(holders: set[Holder] | None) -> Holder | None:
        trace = runs[0].trace
        return min(holders or (), key=lambda h: (-votes[h], _rank(step, trace, h)), default=None)

    return StepMatch([list(map(best, own)) for own in found], is_evidence=True)


def holds_a_part(run: TracedRun, number: int, forms: Sequence[str]) -> bool:
    """Say whether some place holds several of the numbers of a step that has fractions."""
    values = _together(run.values(number))
    for form in (form for form in forms if form != IN_PROPORTION):
        wanted = np.unique(telling(values, form))
        counts = Counter(place for each in wanted[:, None] for place in run.trace.holders(each))
        if max(counts.values(), default=0) >= MIN_TELLING_NUMBERS:
            return True
    return False


def holds_nothing_else(run: TracedRun, number: int, holder: Holder) -> bool:
    """Say whether a place has no more fractions than there are in the step's turns that it holds.

    The code then worked out no wrong turn there, but only too few. The place may be the `holder`'s,
    or any other that holds the first turn.
    """
    best_place, form = holder
    values = run.values(number)
    places_by_turn = [_holders_in(form, value, run.trace) for value in values]
    for place in {best_place}.union(*places_by_turn[:1]):
        n_held = sum(v.size for v, own in zip(values, places_by_turn, strict=True) if place in own)
        if np.sum(~is_whole(run.trace.sequences.get(place, np.empty(0)))) <= n_held:
            return True
    return False


def surplus_by_place(run: TracedRun, number: int, form: str) -> list[bool]:
    """Say, for each place that holds all of a step's turns, whether it holds further fractions."""
    values = run.values(number)
    places = set.intersection(*(_holders_in(form, value, run.trace) for value in values))
    n_expected = sum(len(np.unique(value)) for value in values)
    sequences = (run.trace.sequences.get(place, np.empty(0)) for place in places)
    return [len(np.unique(each[~is_whole(each)])) > n_expected for each in sequences]


def holds_in_order(trace: Trace, value: np.ndarray) -> bool:
    """Say whether some place starts with a value's numbers, row by row or column by column."""
    for form, formed in FORMS.items():
        for place in _holders_in(form, value, trace):
            own = trace.sequences[place][: value.size]
            orders = [formed(value).ravel(), formed(value).T.ravel()]
            if own.size == value.size and _is_one_of(own, orders):
                return True
    return False


def _is_one_of(own: np.ndarray, orders: list[np.ndarray]) -> bool:
    return any(np.allclose(own, order, TOLERANCE, ROUNDING) for order in orders)


def _rank(step: SolutionStep, trace: Trace, holder: Holder) -> tuple:
    """Of places that match alike, a student knows best a plain variable that holds little else."""
    place = trace.places[holder[0]]
    is_elsewhere = place.file != module_file(step.module)
    size = trace.largest_size(holder[0]) if holder[0] in trace.by_place else inf
    return not place.is_variable, bool(holder[1]), is_elsewhere, size, place.line, holder


def _holders_in(form: str, value: np.ndarray, trace: Trace) -> set[int]:
    if form == IN_PROPORTION:
        return trace.in_proportion.holders(telling(value / value.sum(), ""))
    return trace.holders(telling(value, form))


def _holders_of(
    step: SolutionStep, number: int, value: np.ndarray, run: TracedRun, forms: Sequence[str]
) -> set[Holder] | None:
    """Return all that hold one value of a step that has fractions.

    If the value has only 0s and 1s, and the run has those too, return None: any place might do.
    """
    trace = run.trace
    n_telling = len(np.unique(telling(value, "")))
    if not n_telling:
        return None if trace.exact_holders(value) else set()
    holders = {(place, form) for form in forms for place in _holders_in(form, value, trace)}
    if n_telling < MIN_TELLING_NUMBERS:
        # One number is weak evidence, so the place's arrays may be at most twice the step's size.
        size = len(_together(run.values(number)))
        holders = {each for each in holders if trace.largest_size(each[0]) <= 2 * size}
    if _is_spoilt(step, trace, holders):
        return set()
    if holders or not run.has_crashed:
        return holders
    # A loop may have been cut short. A part that is another step's too shows nothing of this one.
    others = _together([each for other, each in run.events if other != number])
    for form in (form for form in forms if form != IN_PROPORTION):
        places = trace.part_holders(telling(value, form))
        if places:
            places -= trace.part_holders(telling(others, form))
        holders |= {(place, form) for place in places}
    return holders


def _holds_anything(number: int, run: TracedRun, runs: Sequence[TracedRun]) -> bool:
    """Say whether a run holds the other runs' values too, as code would that lists all numbers."""
    own = run.values(number)
    lasts = [values[-1] for each in runs if (values := each.values(number))]
    others = [value for value in lasts if all(_differ([value], [each]) for each in own)]
    wanted = [value for value in others if len(telling(value, ""))]
    return len(wanted) > 2 and any(
        all(run.trace.holders(telling(value, form)) for value in wanted) for form in FORMS
    )


def _is_spoilt(step: SolutionStep, trace: Trace, holders: set[Holder]) -> bool:
    """Say whether the right value shows only in passing, beside a variable named as the step.

    Such a match does not count. No variable holds the value, and each expression that does is on a
    line that sets that variable, as `a / b` is in `epsilon = a / b + 1`, or is the variable's
    complement or negation, as `1 - epsilon` is where `epsilon` is wrongly the accuracy.
    """
    held = [trace.places[place] for place, _ in holders]
    if not held or any(place.is_variable for place in held):
        return False
    places = [trace.places[place] for place in trace.by_place]
    named = [place for place in places if place.is_variable and is_named_as(step, place)]
    lines = {(place.file, place.line) for place in named}
    names = {place.text for place in named}
    return all(
        (place.file, place.line) in lines or COMPLEMENT.sub("", place.text) in names
        for place in held
    )


def _whole_match(step: SolutionStep, number: int, runs: Sequence[TracedRun]) -> StepMatch:
    """Whole numbers lie all over any code, as a loop's index holds every word's number.

    So one place must hold them in every run, and must not also hold the values of the other runs.
    """
    # In each pair, the step's values differ, so a place that has b's in run a does so by chance.
    pairs = [
        (a, b) for a, b in permutations(runs, 2) if _differ(a.values(number), b.values(number))
    ]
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
                # The best place misses the fewest runs, then holds the most turns, and then matches
                # the fewest of the other runs.
                fit = counts.count(0), -sum(counts), by_chance[place]
                options.append((fit, _rank(step, runs[0].trace, (place, "")), place, counts))
    if not options:
        return StepMatch([[] for _ in runs], is_evidence=False)
    (_, _, n_by_chance), _, place, counts = min(options)
    is_complete = counts == [len(run.values(number)) for run in runs]
    is_evidence = is_complete and len(pairs) >= len(runs) and not n_by_chance
    return StepMatch([[(place, "")] * count for count in counts], is_evidence)


def _together(values: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([[], *values], axis=None)


def _differ(first: list[np.ndarray], second: list[np.ndarray]) -> bool:
    return as_bag(_together(first)) != as_bag(_together(second))


def _holding_all(count_held: Callable, trace: Trace, values: list[np.ndarray]) -> set[int]:
    return {place for place, count in count_held(trace, values).items() if count == len(values)}


def _held_from_the_start(trace: Trace, values: list[np.ndarray]) -> dict[int, int]:
    """Count the turns that each place holds, if it starts with the first. The rest may be mixed."""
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
    return dict.fromkeys(trace.exact_holders(_together(values)), len(values))
