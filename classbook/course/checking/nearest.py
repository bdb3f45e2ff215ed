"""Choosing the student's value that was meant as a step, where none is right."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from .rewriting import Place
from .traces import FORMS, IN_PROPORTION, ROUNDING, TOLERANCE, Trace, as_bag, is_whole
from .tracing import Step
from .worked import Found

# Two numbers are |a - b| / (|a| + |b|) apart. That is 1 if one is 0 or their signs differ.
DISTANCE_OF_NAN = 0.25  # A value that has become NaN or infinite is likely the one at fault.
# Code holds many numbers by the way, so these lead to the variable that a reader would pick.
COST_OF_A_FORM = 0.06
COST_OF_AN_EXPRESSION = 0.12
COST_OF_ANOTHER_NAME = 0.12
MAX_COST = 1.05  # of the distance and those together
MAX_COST_IN_A_CRASH = 0.4
MAX_CANDIDATES = 6  # of one place's values
SIGNIFICANT_LETTERS = 4  # "prob" in a name is as good as "probabilities".
COMMON_WORDS = {"the", "of", "to", "a", "s", "each", "log"}  # These tell no step from another.

Sample = tuple[Trace, list[np.ndarray]]  # a run, and the step's values up to the one that it missed


def nearest(
    step: Step,
    samples: Sequence[Sample],
    taken: Collection[int],
    known: tuple[int, str] | None,
    max_cost: float,
) -> Found | None:
    """Return the place that is nearest over all the runs, with its value in the first of them.

    A place that is `known` to have held the step's last turn is the step, however far off it is.
    """
    trace, values = samples[0]
    forms = [""] if is_whole(values[-1]).all() else list(FORMS)
    if step.proportional:
        forms.append(IN_PROPORTION)
    costs = {}
    for place in trace.by_place.keys() - set(taken):
        if _candidates(trace, place, values).size:
            distances = np.mean(
                [_distances(*each, place, forms).min(1) for each in samples], axis=0
            )
            for form, distance in zip(forms, distances, strict=True):
                costs[place, form] = distance + _cost(step, trace.places[place], form)
    best = known if known in costs else min(costs, key=lambda key: (costs[key], key), default=None)
    if best is None or (best != known and costs[best] > max_cost):
        return None
    place, form = best
    own = _candidates(trace, place, values)[_distances(trace, values, place, [form]).argmin()]
    where = trace.places[place]
    return _compared(Found(where.file, where.line, where.text, form), own, values[-1])


def is_named_as(step: Step, variable: Place) -> bool:
    def stems(text: str) -> set[str]:
        words = re.findall(r"[a-z]+", text.lower().replace("self.", ""))
        return {word[:SIGNIFICANT_LETTERS] for word in words} - COMMON_WORDS

    name = variable.text.partition("[")[0]
    return not stems(name).isdisjoint(stems(f"{step.variable} {step.title}"))


def _cost(step: Step, place: Place, form: str) -> float:
    cost = COST_OF_A_FORM if form else 0.0
    if not place.is_variable:
        return cost + COST_OF_AN_EXPRESSION + COST_OF_ANOTHER_NAME
    return cost if is_named_as(step, place) else cost + COST_OF_ANOTHER_NAME


def _candidates(trace: Trace, place: int, values: list[np.ndarray]) -> np.ndarray:
    """Return, a row for each, what a place may hold in the stead of the last of these values.

    That is its numbers at the same point of its sequence, or its last few values. A value may have
    more zeros than the right one, as gains do for words that divide nothing.
    """
    size = values[-1].size
    start = sum(value.size for value in values[:-1])
    rows = [trace.sequences.get(place, np.empty(0))[start : start + size]]
    for value in trace.by_place.get(place, [])[-MAX_CANDIDATES:] if start else ():
        rows.append(value.ravel() if value.size == size else value[np.abs(value) > ROUNDING])
    rows += [value.ravel() for value in trace.by_place.get(place, [])[-1:] if not start]
    earlier = {as_bag(value) for value in values[:-1]}  # Those turns were right.
    fitting = [row for row in rows if len(row) == size]
    fresh = [row for row in fitting if as_bag(row) not in earlier]
    return np.array(fresh or fitting[:1]).reshape(-1, size)


def _formed(value: np.ndarray, form: str) -> np.ndarray:
    return value / value.sum() if form == IN_PROPORTION else FORMS[form](value)


def _distances(trace: Trace, values: list[np.ndarray], place: int, forms: list[str]) -> np.ndarray:
    """Return forms x candidates. The numbers are sorted, as they may come in any order."""
    own = _candidates(trace, place, values)
    if not own.size:
        return np.ones((len(forms), 1))
    right = np.sort([_formed(values[-1], form).ravel() for form in forms])[:, None]
    own = np.sort([own / own.sum(1)[:, None] if form == IN_PROPORTION else own for form in forms])
    gaps = np.where(own == right, 0, np.abs(own - right) / (np.abs(own) + np.abs(right)))
    gaps = np.where(np.isfinite(own), gaps, DISTANCE_OF_NAN)
    return np.where(np.isfinite(right), gaps, 1).mean(axis=2)


def _compared(found: Found, own: np.ndarray, value: np.ndarray) -> Found:
    """Arrange the student's numbers as the right ones are, and mark those that differ."""
    right = _formed(value, found.form)
    scale = own.sum() if found.form == IN_PROPORTION else 1
    in_order = np.empty(own.size)
    in_order[right.argsort(axis=None)] = np.sort(own)
    arrangements = {
        "": own.reshape(right.shape),
        "transposed": own.reshape(right.shape[::-1]).T,
        "in another order": in_order.reshape(right.shape),
    }

    def differing(order: str) -> list[int]:
        is_same = np.isclose(arrangements[order] / scale, right, TOLERANCE, 0)
        return np.flatnonzero(~is_same).tolist()

    def gap(order: str) -> tuple[int, bool, float]:
        distance = np.nan_to_num(np.abs(arrangements[order] / scale - right)).sum()
        return len(differing(order)), order == "in another order", distance

    found.order = min(arrangements, key=gap)
    found.values = arrangements[found.order].tolist()
    found.differing = differing(found.order)
    return found
