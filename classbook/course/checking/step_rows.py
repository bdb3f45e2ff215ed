"""The rows of a worked example: each step of the shown run, and how the student's code fared.

Steps before the gap are right or excused. The gap's own step is wrong, and later ones are not
judged. But a loop with too few or too many turns takes the blame in place of the gap's step, and so
does an earlier step whose numbers are in another order. `steps.py` explains the gap.
"""

from dataclasses import replace

from .holders import holds_in_order, holds_nothing_else, surplus_by_place
from .nearest import MAX_COST, MAX_COST_IF_OPTIONAL
from .steps import NO_GAP, Comparison
from .traced_runs import Holder
from .worked import REORDERED, RESCALED, State, StepRow, StudentValue

MIN_OVERRUN_STEPS = 2  # Right code may well work out one step again, for some other purpose.


def step_rows(comparison: Comparison) -> list[StepRow]:
    """Return a row for each step that the shown run passes through."""
    shown = _ShownRun(comparison)
    return [shown.row(number) for number in shown.numbers]


class _ShownRun:
    """The run that a student is shown, and what is to blame in it."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.index = comparison.shown_run
        self.run = comparison.runs[self.index]
        self.gap = comparison.gaps[self.index]
        self.numbers = [number for number in comparison.matches if self.run.values(number)]
        # After a crash, whatever is missing is the crash's fault.
        is_wrong = self.gap != NO_GAP and not self.run.has_crashed
        self.stops_early = is_wrong and self._stops_early()
        self.overrun = self._overrun_step() if is_wrong else None
        loop_is_right = not self.stops_early and self.overrun is None
        self.misordered = self._misordered_step() if is_wrong and loop_is_right else None

    def row(self, number: int) -> StepRow:
        step = self.comparison.steps[number]
        values = [value.tolist() for value in self.run.values(number)]
        turn = self.comparison.turn_at_gap(number)
        held = self._value_at(self._last_holder(number))
        if number == self.comparison.unseen:
            return StepRow(step.title, State.UNSEEN, values[:1], hint=step.hint)
        if self.stops_early and number == self.gap.step:
            found = self._value_at(self.comparison.matches[number].any_holder(self.index))
            return StepRow(step.title, State.TOO_FEW, values, found)
        if number == self.overrun:
            return StepRow(step.title, State.TOO_MANY, values, held)
        if number == self.misordered:
            found = self._in_its_own_order(number)
            return StepRow(step.title, State.WRONG, values, found, doubt=REORDERED)
        if number < self.gap.step or (self.stops_early and turn and held):
            # Its later turns rest on the wrong step, so they are left out.
            state = State.RIGHT if held else State.EXCUSED
            return StepRow(step.title, state, values[: max(turn, 1)], held)
        if number == self.gap.step and self.misordered is None and self.overrun is None:
            return self._missed_row(number, values[: turn + 1])
        return StepRow(step.title, State.STOPPED if self.run.has_crashed else State.LATER, values)

    def _missed_row(self, number: int, values: list) -> StepRow:
        """Return the row of the gap's step, with the student's nearest value."""
        comparison = self.comparison
        step = comparison.steps[number]
        state = State.STOPPED if self.run.has_crashed else State.WRONG
        max_cost = MAX_COST_IF_OPTIONAL if self.run.has_crashed else MAX_COST
        found = comparison.nearest_value(number, max_cost)
        doubt = RESCALED if number in comparison.rescaled else ""
        row = StepRow(step.title, state, values, found, step.hint, doubt)
        later = [each for each in self.numbers if each > number]
        if later and comparison.unseen is None and comparison.may_be_skipped(number):
            row.alternative = comparison.steps[later[0]].title
        return row

    def _stops_early(self) -> bool:
        """Say whether the code has no wrong value at the gap, but only too few turns of a loop."""
        comparison = self.comparison
        if all(len(run.values(self.gap.step)) <= 1 for run in comparison.runs):
            return False  # The step is in no loop.
        holders = {n: comparison.matches[n].any_holder(self.index) for n in comparison.forms}
        if not holders.get(self.gap.step):
            return False
        return all(holds_nothing_else(self.run, n, each) for n, each in holders.items() if each)

    def _overrun_step(self) -> int | None:
        """Return the first step of a loop before the gap, if the code gives that too many turns.

        Every place that holds the loop's steps must then go on to values that the solution lacks.
        """
        overrun = []
        for number in (n for n in self.comparison.forms if len(self.run.values(n)) > 1):
            if number >= self.gap.step:  # The gap lies in the loop, and not after it.
                return None
            holder = self._last_holder(number)
            has_surplus = surplus_by_place(self.run, number, holder.form) if holder else []
            if not all(has_surplus):
                return None
            if has_surplus:
                overrun.append(number)
        return overrun[0] if len(overrun) >= MIN_OVERRUN_STEPS else None

    def _misordered_step(self) -> int | None:
        """Of the parallel steps that the gap's step combines, return the only one out of order.

        Code may list the classes in any order, but it must keep to one.
        """
        levels = self.comparison.levels
        combined = [n for n in self.comparison.forms if levels[n] == levels[self.gap.step] - 1]
        single = [n for n in combined if len(self.run.values(n)) == 1]
        comparable = [n for n in single if not self.comparison.steps[n].proportional]
        held = [n for n in comparable if self._last_holder(n)]
        unordered = [n for n in held if not holds_in_order(self.run.trace, self.run.values(n)[0])]
        if len(unordered) != 1 or len(held) == 1:
            return None
        return unordered[0] if self._in_its_own_order(unordered[0]) else None

    def _in_its_own_order(self, number: int) -> StudentValue | None:
        """Return the code's array for a step, if it has the solution's shape."""
        holder = self._last_holder(number)
        found = self._value_at(holder)
        assert holder and found
        own = self.run.trace.by_place[holder.place][0]
        [right] = self.run.values(number)
        return replace(found, values=own.tolist()) if own.shape == right.shape else None

    def _last_holder(self, number: int) -> Holder | None:
        return self.comparison.matches[number].last_holder(self.index)

    def _value_at(self, holder: Holder | None) -> StudentValue | None:
        if holder is None:
            return None
        index, form = holder
        place = self.run.trace.places[index]
        return StudentValue(place.file, place.line, place.text, form, line_name=place.line_name)
