"""Finding the first of the solution's steps that a student's run does not pass through.

Each step is looked for among the student's values, in every run (`holders.py`, which explains
events, places and forms). A value that is not found is *excused* if a later step is held, as the
code may have reached that another way. A run's first value that is neither held nor excused is its
*gap*. The run with the earliest gap is shown, with the student's nearest value (`nearest.py`).

If the code has nothing like the gap's step, it may work without that step and slip in the next, so
both are named. If it also has the next step partly right, the first is *unseen*, and is no gap.

A step is known by its `number`, which is its index in `steps`, and a run by its index in `runs`.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from .holders import (
    Events,
    Holder,
    TracedRun,
    holds_a_part,
    holds_in_order,
    holds_nothing_else,
    match,
    surplus_by_place,
    whole_steps,
)
from .nearest import MAX_COST, MAX_COST_IF_OPTIONAL, Miss, nearest
from .traces import FORMS, IN_PROPORTION, LOGARITHMS, NEGATED, SCALED_FORMS, Trace, telling
from .tracing import SolutionStep
from .worked import REORDERED, RESCALED, State, StepRow, StudentValue


class Gap(NamedTuple):
    """A value of the solution's that the student's code lacks."""

    time: int  # This is its place among the run's events.
    step: int
    is_first_turn: bool = False


NO_GAP = Gap(10**9, 10**9)
MIN_RUNS_HELD = 2  # Code that holds a step in this many runs works with it, and not by chance.
MIN_OVERRUN_STEPS = 2  # Right code may well work out one step again, for some other purpose.


def _earliest(gaps: Sequence[Gap]) -> Gap:
    """Return the gap that comes first in time, or NO_GAP if there is none.

    If that is a step's first turn, return the lowest-numbered step that misses its first turn. The
    steps begin in the order that is stated, even if the solution fills a later one first.
    """
    first = min(gaps, default=NO_GAP)
    if first.is_first_turn:
        return min((gap for gap in gaps if gap.is_first_turn), key=lambda gap: (gap.step, gap.time))
    return first


class Comparison:
    """A student's runs beside those of one right solution. The `whole` steps hold no fractions."""

    def __init__(
        self, steps: Sequence[SolutionStep], runs: list[TracedRun], whole: Collection[int]
    ) -> None:
        self.steps = steps
        self.runs = runs
        # Parallel steps share a level. A step is worked out from those of the level before.
        self.levels = list(accumulate(not step.parallel for step in steps))
        numbers = sorted({number for run in runs for number, _ in run.events})
        # Only the steps that have fractions are in `forms`.
        self.forms = {number: self._forms(number) for number in numbers if number not in whole}
        self.matches = {n: match(steps[n], n, runs, self.forms.get(n)) for n in numbers}
        self.unseen: int | None = None
        self._find_gaps()
        # A step that is blamed for its scale is matched again without the scaled forms, so that it
        # becomes the gap.
        self.rescaled = set()  # The code holds these steps, but for a factor that it never undid.
        for number in filter(self._lacks_scaling, self.forms):
            self.rescaled.add(number)
            self.forms[number] = [form for form in self.forms[number] if form not in SCALED_FORMS]
            self.matches[number] = match(steps[number], number, runs, self.forms[number])
            self._find_gaps()

    def _find_gaps(self) -> None:
        self.gaps = list(map(self._first_gap, range(len(self.runs))))

    def allow_for_an_unseen_step(self) -> None:
        """Move the gap on to a later step, if that shows that the code works without the gap's."""
        step = self.gaps[self.shown_run].step
        if step not in self.matches or not self._may_be_skipped(step):
            return
        self.unseen = step
        self._find_gaps()
        later = self.gaps[self.shown_run].step
        if not (step < later < len(self.steps) and self._is_partly_right(later)):
            self.unseen = None
            self._find_gaps()

    def _may_be_skipped(self, step: int) -> bool:
        """Say whether the code has nothing like the gap's step, in any run."""
        if self.runs[self.shown_run].has_crashed or step in self.rescaled:
            return False
        return not self._n_runs_held(step) and not self._nearest(step, MAX_COST_IF_OPTIONAL)

    def _is_partly_right(self, step: int) -> bool:
        """Say whether the code holds the gap's step in most runs, or has it partly right."""
        if self.matches[step].is_evidence and 2 * self._n_runs_held(step) > len(self.runs):
            return True
        # Log scores are near the right ones even after a slip, so only equal numbers are evidence.
        forms = self.forms.get(step, [])
        return any(holds_a_part(run, step, forms) for run in self.runs)

    def _n_runs_held(self, step: int) -> int:
        return sum(bool(self.matches[step].last_holder(run)) for run in range(len(self.runs)))

    def _turn_at_gap(self, step: int) -> int:
        """Return how many values of a step come before the shown run's gap."""
        shown = self.shown_run
        earlier = self.runs[shown].events[: self.gaps[shown].time]
        return sum(number == step for number, _ in earlier)

    def _forms(self, number: int) -> list[str]:
        """Return the forms in which the code may hold a step that has fractions."""
        if number in whole_steps([run.events for run in self.runs]):
            # This variant has counts in place of shares. Any code holds those counts, and only
            # their logarithms show that it uses them so.
            return list(LOGARITHMS)
        forms = [*FORMS, IN_PROPORTION] if self.steps[number].proportional else list(FORMS)
        # Log probabilities may be negated, as costs. In any other step, that is a wrong sign.
        if any((value > 0).any() for run in self.runs for value in run.values(number)):
            forms.remove(NEGATED)
        return forms

    def _lacks_scaling(self, number: int) -> bool:
        """Say whether a step is to blame, though the code holds it in a scaled form.

        That is so if the very next value is missed, as the code then never undid the factor. For a
        logarithm in another base, the code must also have taken exp of it, as if it were natural.
        """
        run = self.runs[self.shown_run]
        turns = [(time, value) for time, (step, value) in enumerate(run.events) if step == number]
        holders = self.matches[number].holders[self.shown_run]
        for (time, value), holder in zip(turns, holders, strict=False):
            if holder and holder[1] in SCALED_FORMS:
                if run.has_crashed or self.gaps[self.shown_run].time != time + 1:
                    return False
                if holder[1] == IN_PROPORTION:
                    return True
                return bool(run.trace.holders(np.exp(telling(value, holder[1]))))
        return False

    def _first_gap(self, run: int) -> Gap:
        """Return the run's first value that is neither held, nor excused by a later step."""
        times = defaultdict(list)
        for time, (number, _) in enumerate(self.runs[run].events):
            times[number].append(time)
        gaps = []
        for number, own in self.matches.items():
            if number == self.unseen:
                continue
            excuses = [
                time
                for other, later in self.matches.items()
                if self.levels[other] > self.levels[number] and later.is_evidence
                if self._can_excuse(other, number, run)
                for time, holder in zip(times[other], later.holders[run], strict=False)
                if holder
            ]
            missed = times[number][len(own.holders[run]) :]
            unexcused = [time for time in missed if time > max(excuses, default=-1)]
            gaps += [Gap(time, number, time == times[number][0]) for time in unexcused]
        return _earliest(gaps)

    def _can_excuse(self, later: int, step: int, run: int) -> bool:
        """Say whether holding the `later` step can excuse the missing values of `step` in a run.

        An excuse is for code that works without a step, and not for code that has it wrong.
        """
        own = self.matches[step]
        if not self._has_fractions(step):
            return True
        if own.holders[run]:
            # The code has the step's first turns. If those were only 0s and 1s, that shows nothing.
            # Otherwise its later turns are wrong. A later step of whole numbers, such as predicted
            # labels, often comes out right all the same, so only one with fractions excuses them.
            return self._has_fractions(later) or not own.last_holder(run)
        # The code does without the step, unless it holds it in several of the other runs.
        return self._n_runs_held(step) < MIN_RUNS_HELD

    def _has_fractions(self, step: int) -> bool:
        return step in self.forms

    def _stops_early(self, run: int) -> bool:
        """Say whether the code has no wrong value at the gap, but only too few turns of a loop."""
        traced = self.runs[run]
        step = self.gaps[run].step
        is_in_a_loop = any(len(each.values(step)) > 1 for each in self.runs)
        holders = {n: each for n in self.forms if (each := self.matches[n].any_holder(run))}
        if traced.has_crashed or not is_in_a_loop or step not in holders:
            return False
        return all(holds_nothing_else(traced, *each) for each in holders.items())

    def _overrun_step(self) -> int | None:
        """Return the first step of a loop before the gap, if the code gives that too many turns.

        Every place that holds the loop's steps must then go on to values that the solution lacks.
        """
        shown = self.shown_run
        run = self.runs[shown]
        gap = self.gaps[shown]
        if gap == NO_GAP or run.has_crashed:
            return None
        overrun = []
        for number in (n for n in self.forms if len(run.values(n)) > 1):
            if number >= gap.step:  # The gap lies in the loop, and not after it.
                return None
            holder = self.matches[number].last_holder(shown)
            has_surplus = surplus_by_place(run, number, holder[1]) if holder else []
            if not all(has_surplus):
                return None
            if has_surplus:
                overrun.append(number)
        return overrun[0] if len(overrun) >= MIN_OVERRUN_STEPS else None

    @property
    def shown_run(self) -> int:
        """The run that goes wrong soonest, and of those one that crashes."""
        first = _earliest(self.gaps)
        runs = [run for run, gap in enumerate(self.gaps) if gap == first]
        return min(runs, key=lambda run: not self.runs[run].has_crashed)

    @property
    def progress(self) -> int:
        """How many of this solution's values the student's runs hold, beyond chance."""
        evidence = [each for each in self.matches.values() if each.is_evidence]
        return sum(len(holders) for each in evidence for holders in each.holders)

    def rows(self) -> list[StepRow]:
        """Return a row of the worked example for each step of the shown run.

        Steps before the gap are right or excused. The gap's own step is wrong, and later ones are
        not judged. But a loop with too few or too many turns takes the blame in place of the gap's
        step, and so does an earlier step whose numbers are in another order.
        """
        shown = self.shown_run
        run = self.runs[shown]
        gap = self.gaps[shown]
        stops_early = self._stops_early(shown)
        overrun = self._overrun_step()
        misordered = None if stops_early or overrun is not None else self._misordered_step()
        rows = []
        for number in filter(run.values, self.matches):
            step = self.steps[number]
            values = [value.tolist() for value in run.values(number)]
            turn = self._turn_at_gap(number)
            held = self._value_at(self.matches[number].last_holder(shown), shown)
            if number == self.unseen:
                rows.append(StepRow(step.title, State.UNSEEN, values[:1], hint=step.hint))
            elif stops_early and number == gap.step:
                found = self._value_at(self.matches[number].any_holder(shown), shown)
                rows.append(StepRow(step.title, State.TOO_FEW, values, found))
            elif number == overrun:
                rows.append(StepRow(step.title, State.TOO_MANY, values, held))
            elif number == misordered:
                found = self._in_its_own_order(number)
                rows.append(StepRow(step.title, State.WRONG, values, found, doubt=REORDERED))
            elif number < gap.step or (stops_early and turn and held):
                # Its later turns rest on the wrong step, so they are left out.
                state = State.RIGHT if held else State.EXCUSED
                rows.append(StepRow(step.title, state, values[: max(turn, 1)], held))
            elif number == gap.step and misordered is None and overrun is None:
                rows.append(self._missed_row(number, values[: turn + 1]))
            else:
                state = State.STOPPED if run.has_crashed else State.LATER
                rows.append(StepRow(step.title, state, values))
        return rows

    def _missed_row(self, number: int, values: list) -> StepRow:
        """Return the row of the gap's step, with the student's nearest value."""
        step = self.steps[number]
        run = self.runs[self.shown_run]
        state = State.STOPPED if run.has_crashed else State.WRONG
        found = self._nearest(number, MAX_COST_IF_OPTIONAL if run.has_crashed else MAX_COST)
        doubt = RESCALED if number in self.rescaled else ""
        row = StepRow(step.title, state, values, found, step.hint, doubt)
        later = [n for n in filter(run.values, self.matches) if n > number]
        if later and self.unseen is None and self._may_be_skipped(number):
            row.alternative = self.steps[later[0]].title
        return row

    def _misordered_step(self) -> int | None:
        """Of the parallel steps that the gap's step combines, return the only one out of order.

        Code may list the classes in any order, but it must keep to one.
        """
        shown = self.shown_run
        run = self.runs[shown]
        gap = self.gaps[shown]
        if gap == NO_GAP or run.has_crashed:
            return None
        combined = [n for n in self.forms if self.levels[n] == self.levels[gap.step] - 1]
        single = [n for n in combined if len(run.values(n)) == 1]
        comparable = [n for n in single if not self.steps[n].proportional]
        held = [n for n in comparable if self.matches[n].last_holder(shown)]
        unordered = [n for n in held if not holds_in_order(run.trace, run.values(n)[0])]
        if len(unordered) != 1 or len(held) == 1:
            return None
        return unordered[0] if self._in_its_own_order(unordered[0]) else None

    def _in_its_own_order(self, number: int) -> StudentValue | None:
        """Return the code's array for a step, if it has the solution's shape."""
        shown = self.shown_run
        holder = self.matches[number].last_holder(shown)
        found = self._value_at(holder, shown)
        assert holder and found
        own = self.runs[shown].trace.by_place[holder[0]][0]
        [right] = self.runs[shown].values(number)
        return replace(found, values=own.tolist()) if own.shape == right.shape else None

    def _value_at(self, holder: Holder | None, run: int) -> StudentValue | None:
        if holder is None:
            return None
        place = self.runs[run].trace.places[holder[0]]
        return StudentValue(
            place.file, place.line, place.text, holder[1], line_name=place.line_name
        )

    def _nearest(self, number: int, max_cost: float) -> StudentValue | None:
        """Return the value that is most like the gap's step. Every run that misses it has a say."""
        shown = self.shown_run
        turn = self._turn_at_gap(number)
        alike = [run for run, gap in enumerate(self.gaps) if gap.step == number and run != shown]
        runs = [self.runs[run] for run in (shown, *alike)]
        misses = [Miss(run.trace, run.values(number)[: turn + 1]) for run in runs]
        misses = [miss for miss in misses if len(miss.values) > turn]
        earlier = [own.last_holder(shown) for step, own in self.matches.items() if step < number]
        taken = {holder[0] for holder in earlier if holder}
        known = self.matches[number].last_holder(shown)
        forms = self.forms.get(number, [""])
        return nearest(self.steps[number], forms, misses, taken, known, max_cost)


def best_comparison(
    steps: Sequence[SolutionStep],
    solutions: list[list[Events]],
    traces: list[Trace],
    crashed: list[bool],
) -> Comparison:
    """Where the task leaves a step free there are several solutions, and the closest counts."""
    whole = whole_steps(solutions[0])
    runs = [list(map(TracedRun, solution, traces, crashed)) for solution in solutions]
    comparisons = [Comparison(steps, own, whole) for own in runs]
    best = max(comparisons, key=lambda comparison: comparison.progress)
    best.allow_for_an_unseen_step()
    return best
