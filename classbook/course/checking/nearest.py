"""Choosing the student's value that was meant as a step, where none is right.

A *place* is a variable or an expression of the student's. A *form* is a way to hold a value, such
as its logarithm. A *bag* is a value's numbers, whatever their order.

Each place gets a cost in each form. That is its distance from the right value, averaged over the
runs, plus the `COST_OF_` penalties below. The cheapest wins, unless it costs too much to have been
meant as the step.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .rewriting import Place
from .traced_runs import Holder
from .traces import FORMS, IN_PROPORTION, ROUNDING, TOLERANCE, Trace, as_bag, is_whole
from .tracing import SolutionStep
from .worked import StudentValue

# Two numbers are |a - b| / (|a| + |b|) apart. That is 1 if one is 0 or their signs differ.
DISTANCE_OF_NAN = 0.25  # A value that has become NaN or infinite is likely the one at fault.
# Code holds many incidental numbers, so these lead to the variable that a reader would pick.
COST_OF_A_FORM = 0.06
COST_OF_AN_EXPRESSION = 0.12
COST_OF_ANOTHER_NAME = 0.12
COST_OF_THE_OTHER_SIGN = 0.1
# A place pays this if it never varies, though the step differs from run to run.
COST_OF_A_CONSTANT = 0.5
COST_OF_LATENESS = 0.05  # A wrong value is copied on, and its first place is the one to mend.
MAX_COST = 1.05  # A place whose distance and costs add up to more was not meant as the step.
# A run that crashes, or that goes another way, may hold nothing that was meant as the step.
MAX_COST_IF_OPTIONAL = 0.4
MAX_CANDIDATES = 6  # This many of one place's values are tried.
SIGNIFICANT_LETTERS = 4  # "prob" in a name is as good as "probabilities".
COMMON_WORDS = {"the", "of", "to", "a", "s", "each", "log"}  # These tell no step from another.
TRANSPOSED = "transposed"
SORTED = "in another order"


@dataclass
class Miss:
    """A student's run, and the solution's values of one step. The last is the one that it lacks."""

    trace: Trace
    values: list[np.ndarray]

    @cached_property
    def bags(self) -> list[bytes]:
        return list(map(as_bag, self.values))

    def candidates(self, place: int) -> np.ndarray:
        """Return, a row for each, what a place may hold in the stead of the missed value.

        A value of another size is tried without its zeros: a student may, for example, list a gain
        of 0 for a word that the solution skips.
        """
        size = self.values[-1].size
        start = sum(value.size for value in self.values[:-1])
        own = self.trace.by_place.get(place, [])
        rows = [self._slice_of_sequence(place, start, size)]
        # If the step's first value is missed, it is likely a result, which a place holds last.
        is_first_value = start == 0
        singles = own[-1:] if is_first_value else own[:MAX_CANDIDATES]
        for value in singles:
            rows.append(value.ravel() if value.size == size else value[np.abs(value) > ROUNDING])
        others = [row for row in rows if len(row) == size and as_bag(row) != self.bags[-1]]
        new = [row for row in others if as_bag(row) not in self.bags]
        # A place with only the step's earlier values may have failed to update, so one is kept.
        return np.array(new or others[:1]).reshape(-1, size)

    def _slice_of_sequence(self, place: int, start: int, size: int) -> np.ndarray:
        """Return some of a place's numbers, laid end to end: a loop may give a step piece by piece.

        Pieces must be whole. Joining one value to a part of the next gives what was never held.
        """
        ends = np.cumsum([value.size for value in self.trace.by_place.get(place, [])])
        stop = start + size
        joins_values = np.any((start < ends) & (ends < stop))
        if joins_values and stop not in ends:
            return np.empty(0)
        return self.trace.sequences.get(place, np.empty(0))[start:stop]

    def is_stale(self, place: int) -> bool:
        """Say whether a place holds only the step's earlier values, which were right."""
        return all(as_bag(row) in self.bags for row in self.candidates(place))

    def distances(self, own: np.ndarray, forms: list[str]) -> np.ndarray:
        """Return how far each row of `own` is from the missed value, with a row for each form.

        The numbers are sorted, as they may come in any order. The opposite sign is tried too.
        """
        if not own.size:
            return np.ones((len(forms), 1))
        value = self.values[-1].ravel()
        right = np.array([_formed(value, form) for form in forms])
        # A number that a form rounds to 0, as exp does a low score, is near nothing.
        right[(right == 0) & (np.abs(value) > 1)] = np.nan
        right = np.sort(right)[:, None]
        shares = own / own.sum(axis=1, keepdims=True)
        # This is forms x rows x numbers.
        by_form = np.array([shares if form == IN_PROPORTION else own for form in forms])
        negated = _distance(np.sort(-by_form), right) + COST_OF_THE_OTHER_SIGN
        return np.minimum(_distance(np.sort(by_form), right), negated)

    def nearest_row(self, holder: Holder) -> np.ndarray:
        """Return the one of a place's candidates that is most like the missed value."""
        rows = self.candidates(holder.place)
        return rows[self.distances(rows, [holder.form]).argmin()]

    def lateness(self, holder: Holder) -> float:
        """Return when a place first holds that row's last number, as a share of the whole run."""
        last = self.nearest_row(holder)[-1]
        for time, (place, value) in enumerate(self.trace.values):
            if place == holder.place and np.any(value == last):
                return time / len(self.trace.values)
        return 0


def nearest(
    step: SolutionStep,
    forms: list[str],
    misses: Sequence[Miss],
    places_of_earlier_steps: Collection[int],
    last_holder: Holder | None,
    max_cost: float,
) -> StudentValue | None:
    """Return the place that is nearest over all the runs, with its value in the first of them.

    The `last_holder` is the place and form that held the step's previous value. It is the step,
    however far off it is now. Return None if there is none, and every place that does not hold an
    earlier step costs more than `max_cost`.
    """
    shown = misses[0]
    if "" in forms and is_whole(shown.values[-1]).all():
        forms = [""]  # Whole numbers, such as labels, are held only as they are.
    costs = _costs(step, forms, misses, shown.trace.by_place.keys() - set(places_of_earlier_steps))
    least = min(costs.values(), default=np.inf)
    if last_holder and last_holder in costs:
        choices = _updates_of(last_holder, costs, shown) or [last_holder]
    elif least <= max_cost:
        choices = [each for each in costs if costs[each] <= least + COST_OF_LATENESS]
    else:
        return None
    best = min(sorted(choices), key=lambda h: costs[h] + COST_OF_LATENESS * shown.lateness(h))
    where = shown.trace.places[best.place]
    found = StudentValue(where.file, where.line, where.text, best.form, line_name=where.line_name)
    shape = shown.trace.by_place[best.place][-1].shape
    return _compared(found, shown.nearest_row(best), shape, shown.values[-1])


def _updates_of(holder: Holder, others: Collection[Holder], miss: Miss) -> list[Holder]:
    """If a place only starts a variable, return the other lines that give that new values."""
    if not miss.is_stale(holder.place):
        return []
    places = miss.trace.places
    namesakes = [each for each in others if places[each.place].text == places[holder.place].text]
    return [each for each in namesakes if not miss.is_stale(each.place)]


def _costs(
    step: SolutionStep, forms: list[str], misses: Sequence[Miss], places: Collection[int]
) -> dict[Holder, float]:
    """Return how unlikely each place is to have been meant as the step, in each form."""
    shown = misses[0]
    is_varied = len({miss.bags[-1] for miss in misses}) > 1
    costs = {}
    for place in places:
        if not shown.candidates(place).size:
            continue
        rows = [miss.candidates(place) for miss in misses]
        pairs = zip(misses, rows, strict=True)
        distances = np.mean([miss.distances(own, forms).min(axis=1) for miss, own in pairs], axis=0)
        if is_varied and len(set(map(as_bag, rows))) == 1:
            distances += COST_OF_A_CONSTANT
        for form, distance in zip(forms, distances, strict=True):
            costs[Holder(place, form)] = distance + _penalty(step, shown.trace.places[place], form)
    return costs


def _distance(own: np.ndarray, right: np.ndarray) -> np.ndarray:
    gaps = np.where(own == right, 0, np.abs(own - right) / (np.abs(own) + np.abs(right)))
    gaps = np.where(np.isfinite(own), gaps, DISTANCE_OF_NAN)
    return np.where(np.isfinite(right), np.nan_to_num(gaps, nan=1), 1).mean(axis=-1)


def is_named_as(step: SolutionStep, variable: Place) -> bool:
    """Say whether a word of a variable's name starts one of the step's, as `eps` does epsilon."""

    def stems(text: str) -> set[str]:
        words = re.findall(r"[a-z]+", text.lower().replace("self.", ""))
        return {word[:SIGNIFICANT_LETTERS] for word in words} - COMMON_WORDS

    own = stems(variable.text.partition("[")[0])
    return any(stem.startswith(tuple(own)) for stem in stems(f"{step.variable} {step.title}"))


def _penalty(step: SolutionStep, place: Place, form: str) -> float:
    cost = COST_OF_A_FORM if form else 0.0
    if not place.is_variable:
        return cost + COST_OF_AN_EXPRESSION + COST_OF_ANOTHER_NAME
    return cost if is_named_as(step, place) else cost + COST_OF_ANOTHER_NAME


def _formed(value: np.ndarray, form: str) -> np.ndarray:
    return value / value.sum() if form == IN_PROPORTION else FORMS[form](value)


def _compared(
    found: StudentValue, own: np.ndarray, shape: tuple, value: np.ndarray
) -> StudentValue:
    """Arrange the student's numbers as the right ones are, and mark those that differ."""
    right = _formed(value, found.form)
    scale = own.sum() if found.form == IN_PROPORTION else 1
    in_order = np.empty(own.size)
    # The student's smallest number goes where the smallest right one is, and so on upwards.
    in_order[right.argsort(axis=None)] = np.sort(own)
    arrangements = {
        "": own.reshape(right.shape),
        TRANSPOSED: own.reshape(right.shape[::-1]).T,
        SORTED: in_order.reshape(right.shape),
    }

    def differing(order: str) -> list[int]:
        is_same = np.isclose(arrangements[order] / scale, right, TOLERANCE, 0)
        return np.flatnonzero(~is_same).tolist()

    def misfit(order: str) -> tuple:
        """Where no arrangement has more right numbers, the shape decides, and then the distance."""
        is_forced = order == SORTED or (order == TRANSPOSED and shape == right.shape)
        distance = np.nan_to_num(np.abs(arrangements[order] / scale - right)).sum()
        return len(differing(order)), is_forced, distance

    found.order = min(arrangements, key=misfit)
    found.values = arrangements[found.order].tolist()
    found.differing = differing(found.order)
    if found.form.startswith("in base") and len(found.differing) == own.size:
        found.form = ""  # Nothing shows that another base was meant.
        return _compared(found, own, shape, value)
    return found
