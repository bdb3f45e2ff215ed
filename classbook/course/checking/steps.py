"""Finding the first of the solution's steps that a student's run does not pass through.

Each step is looked for among the student's values, in every run (`traced_runs.py` explains events,
places and forms). A value that is not found is *excused* if a later step is held, as the code may
have reached that another way. A run's first value that is neither held nor excused is its *gap*.
The run with the earliest gap is shown, and `step_rows.py` lays it out as a worked example.

If the code has nothing like the gap's step, it may work without that step and go wrong in the next.
So both are named. If it also has the next step partly right, the first is *unseen*, and is no gap.

A step is known by its `number`, which is its index in `steps`, and a run by its index in `runs`.
"""

from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from .holders import holds_a_part, match
from .nearest import MAX_COST_IF_OPTIONAL, Miss, nearest
from .traced_runs import Events, StepMatch, TracedRun, whole_steps
from .traces import FORMS, IN_PROPORTION, LOGARITHMS, NEGATED, SCALED_FORMS, Trace, telling
from .tracing import SolutionStep
from .whole_holders import match_whole
from .worked import StudentValue


class Gap(NamedTuple):
    """A value of the solution's that the student's code lacks."""

    time: int  # This is its place among the run's events.
    step: int
    is_first_turn: bool = False  # It is the first of the values that its step takes in the run.


NO_GAP = Gap(10**9, 10**9)
MIN_RUNS_HELD = 2  # Code that holds a step in this many runs works with it, and not by chance.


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
        self.matches = {number: self._match(number) for number in numbers}
        self.unseen: int | None = None
        # The code holds these steps, but for a factor that it never undid.
        self.rescaled: set[int] = set()
        self._find_gaps()
        for number in filter(self._lacks_scaling, self.forms):
            self._blame_scale(number)

    def _match(self, number: int) -> StepMatch:
        if self._has_fractions(number):
            return match(self.steps[number], number, self.runs, self.forms[number])
        return match_whole(self.steps[number], number, self.runs)

    def _blame_scale(self, number: int) -> None:
        """Match a step again without the scaled forms, so that it becomes the gap."""
        self.rescaled.add(number)
        self.forms[number] = [form for form in self.forms[number] if form not in SCALED_FORMS]
        self.matches[number] = self._match(number)
        self._find_gaps()

    def _find_gaps(self) -> None:
        self.gaps = list(map(self._first_gap, range(len(self.runs))))

    def allow_for_an_unseen_step(self) -> None:
        """Move the gap on to a later step, if that shows that the code works without the gap's."""
        step = self.gaps[self.shown_run].step
        if step not in self.matches or not self.may_be_skipped(step):
            return
        self.unseen = step
        self._find_gaps()
        later = self.gaps[self.shown_run].step
        if not (step < later < len(self.steps) and self._is_partly_right(later)):
            self.unseen = None
            self._find_gaps()

    def may_be_skipped(self, step: int) -> bool:
        """Say whether the code has nothing like the gap's step, in any run."""
        if self.runs[self.shown_run].has_crashed or step in self.rescaled:
            return False
        return not self._n_runs_held(step) and not self.nearest_value(step, MAX_COST_IF_OPTIONAL)

    def _is_partly_right(self, step: int) -> bool:
        """Say whether the code holds the gap's step in most runs, or has it partly right."""
        # Whole numbers can match by chance, and then are no evidence. Fractions always are.
        if self.matches[step].is_evidence and 2 * self._n_runs_held(step) > len(self.runs):
            return True
        # Log scores are near the right ones even after a slip, so only equal numbers are evidence.
        forms = self.forms.get(step, [])
        return any(holds_a_part(run, step, forms) for run in self.runs)

    def _n_runs_held(self, step: int) -> int:
        return sum(bool(self.matches[step].last_holder(run)) for run in range(len(self.runs)))

    def turn_at_gap(self, step: int) -> int:
        """Return how many values of a step come before the shown run's gap."""
        shown = self.shown_run
        earlier = self.runs[shown].events[: self.gaps[shown].time]
        return sum(number == step for number, _ in earlier)

    def _forms(self, number: int) -> list[str]:
        """Return the forms in which the code may hold a step that has fractions."""
        if number in whole_steps([run.events for run in self.runs]):
            # The solution has shares here, but this variant has counts. Any code holds those
            # counts, and only their logarithms show that it uses them so.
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
            if holder and holder.form in SCALED_FORMS:
                if run.has_crashed or self.gaps[self.shown_run].time != time + 1:
                    return False
                if holder.form == IN_PROPORTION:
                    return True
                return bool(run.trace.holders(np.exp(telling(value, holder.form))))
        return False

    def _first_gap(self, run: int) -> Gap:
        """Return the run's first value that is neither held, nor excused by a later step."""
        gaps = []
        for number in (number for number in self.matches if number != self.unseen):
            times = self.runs[run].times(number)
            # `holders` has an entry for each of the step's values before the first that is missing.
            missed = times[len(self.matches[number].holders[run]) :]
            excused_until = self._last_excuse(number, run)
            gaps += [Gap(time, number, time == times[0]) for time in missed if time > excused_until]
        return _earliest(gaps)

    def _last_excuse(self, number: int, run: int) -> int:
        """Return the time of the last held value that rests on a step, or -1 if there is none."""
        last = -1
        for later, own in self.matches.items():
            rests_on_it = self.levels[later] > self.levels[number]
            if rests_on_it and own.is_evidence and self._can_excuse(later, number, run):
                turns = zip(self.runs[run].times(later), own.holders[run], strict=False)
                last = max([last, *(time for time, holder in turns if holder)])
        return last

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

    def nearest_value(self, number: int, max_cost: float) -> StudentValue | None:
        """Return the value that is most like the gap's step. Every run that misses it has a say."""
        shown = self.shown_run
        turn = self.turn_at_gap(number)
        alike = [run for run, gap in enumerate(self.gaps) if gap.step == number and run != shown]
        runs = [self.runs[run] for run in (shown, *alike)]
        misses = [Miss(run.trace, run.values(number)[: turn + 1]) for run in runs]
        misses = [miss for miss in misses if len(miss.values) > turn]
        earlier = [own.last_holder(shown) for step, own in self.matches.items() if step < number]
        taken = {holder.place for holder in earlier if holder}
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
