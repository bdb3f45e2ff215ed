"""Finding the places in a student's code that hold a step with fractions, such as the priors.

A place *holds* a value if it had all of its *telling* numbers at some time, in any order. Those are
the numbers other than 0, 1, -1 and infinity, which any code has. `traced_runs.py` explains places
and forms, and `match` is the way in.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from .nearest import is_named_as
from .traced_runs import Holder, StepMatch, TracedRun, differ, rank, together
from .traces import FORMS, IN_PROPORTION, ROUNDING, TOLERANCE, Trace, as_bag, is_whole, telling
from .tracing import SolutionStep

# A far larger array may hold fewer numbers by coincidence, as the weights may hold the error.
MIN_TELLING_NUMBERS = 2
COMPLEMENT = re.compile(r"^(1(\.0*)? - |-)")  # This starts an expression such as `1 - epsilon`.


def match(
    step: SolutionStep, number: int, runs: Sequence[TracedRun], forms: Sequence[str]
) -> StepMatch:
    """Return the best holder of each turn of a step, in each run, up to its first missed turn.

    The step may be held in any of `forms`. Of a turn's several holders, the best is the one that
    holds the most turns over all the runs.
    """
    found = []
    for run in runs:
        each_turn = (_holders_of(step, number, v, run, forms) for v in run.values(number))
        # The first turn with no holders ends the search. A turn that gives None does not end it.
        held = list(takewhile(lambda holders: holders != set(), each_turn))
        found.append([] if held and _holds_anything(number, run, runs) else held)
    votes = Counter(holder for own in found for holders in own for holder in holders or ())

    def best(holders: set[Holder] | None) -> Holder | None:
        trace = runs[0].trace
        return min(holders or (), key=lambda h: (-votes[h], rank(step, trace, h)), default=None)

    return StepMatch([list(map(best, own)) for own in found], is_evidence=True)


def holds_a_part(run: TracedRun, number: int, forms: Sequence[str]) -> bool:
    """Say whether some place holds several of the numbers of a step that has fractions."""
    values = together(run.values(number))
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
    holders = {Holder(place, form) for form in forms for place in _holders_in(form, value, trace)}
    if n_telling < MIN_TELLING_NUMBERS:
        # One number is weak evidence, so the place's arrays may be at most twice the step's size.
        size = len(together(run.values(number)))
        holders = {each for each in holders if trace.largest_size(each.place) <= 2 * size}
    if _is_spoilt(step, trace, holders):
        return set()
    if holders or not run.has_crashed:
        return holders
    # A loop may have been cut short. A part that is another step's too shows nothing of this one.
    others = together([each for other, each in run.events if other != number])
    for form in (form for form in forms if form != IN_PROPORTION):
        places = trace.part_holders(telling(value, form))
        if places:
            places -= trace.part_holders(telling(others, form))
        holders |= {Holder(place, form) for place in places}
    return holders


def _holds_anything(number: int, run: TracedRun, runs: Sequence[TracedRun]) -> bool:
    """Say whether a run holds the other runs' values too, as code would that lists all numbers."""
    own = run.values(number)
    lasts = [values[-1] for each in runs if (values := each.values(number))]
    others = [value for value in lasts if all(differ([value], [each]) for each in own)]
    wanted = [value for value in others if len(telling(value, ""))]
    # Small examples often give equal values, and one of those may be held by chance.
    if len(wanted) <= 2 or len(set(map(as_bag, wanted))) == 1:
        return False
    return any(all(run.trace.holders(telling(each, form)) for each in wanted) for form in FORMS)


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
