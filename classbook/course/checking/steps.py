"""Finding the first of the solution's steps that a student's run does not pass through.

The solution's run is a list of events, each a step's number with one of its values. A step in a
loop has a value for each turn. Several runs are compared, so a match by chance in one does no harm.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, permutations, takewhile

import numpy as np

from .nearest import Miss, is_named_as, nearest
from .traces import FORMS, IN_PROPORTION, Trace, as_bag, is_whole, telling
from .tracing import Step
from .worked import Found, State, StepRow

Events = list[tuple[int, np.ndarray]]
Holder = tuple[int, str]  # a place, and the form in which it holds a step
NEVER = 10**9  # the time of the first miss, where there is none
# Fewer numbers than this may be in a far larger array by the way, as an error is among the weights.
MIN_TELLING_NUMBERS = 2
MAX_SHARE_BY_CHANCE = 1 / 3  # of the other runs, whose whole numbers a place may hold too


@dataclass
class Match:
    """Where the student's code holds one step."""

    holders: list[list[Holder | None]]  # For each run, this has one for each turn before a miss.
    is_evidence: bool  # Chance would not have matched these values, so they can excuse others.

    def n_held(self, run: int) -> int:
        return len(self.holders[run])

    def last_holder(self, run: int) -> Holder | None:
        return next(filter(None, reversed(self.holders[run])), None)


@dataclass
class Comparison:
    """A student's runs beside those of one right solution."""

    steps: Sequence[Step]
    solution: list[Events]
    traces: list[Trace]
    has_crashed: list[bool]
    matches: dict[int, Match] = field(init=False)

    def __post_init__(self) -> None:
        numbers = sorted({number for events in self.solution for number, _ in events})
        self.matches = {number: self._match(number) for number in numbers}

    def values(self, number: int, run: int) -> list[np.ndarray]:
        return [value for step, value in self.solution[run] if step == number]

    def _match(self, number: int) -> Match:
        values = [self.values(number, run) for run in range(len(self.traces))]
        if all(is_whole(value).all() for own in values for value in own):
            found, is_evidence = self._whole_holders(values)
        else:
            is_evidence = True
            found = [
                [self._real_holders(number, value, run) for value in own]
                for run, own in enumerate(values)
            ]
        votes = Counter(holder for own in found for holders in own for holder in holders or ())

        def best(holders: set[Holder] | None) -> Holder | None:
            return min(holders or (), key=lambda h: (-votes[h], self._rank(h)), default=None)

        held = [list(map(best, takewhile(lambda each: each != set(), own))) for own in found]
        return Match(held, is_evidence)

    def _rank(self, holder: Holder) -> tuple:
        """Of places that match alike, a student knows a plain variable best."""
        place = self.traces[0].places[holder[0]]
        return not place.is_variable, bool(holder[1]), place.line, holder

    def _real_holders(self, number: int, value: np.ndarray, run: int) -> set[Holder] | None:
        """Return the places that hold a value. None says that it is held, but is only 0s and 1s."""
        step = self.steps[number]
        trace = self.traces[run]
        wanted = {form: telling(value, form) for form in FORMS}
        if not len(wanted[""]):
            return None if trace.exact_holders(value) else set()
        holders = {(place, form) for form in FORMS for place in trace.holders(wanted[form])}
        if step.proportional:
            shares = telling(value / value.sum(), "")
            holders |= {(place, IN_PROPORTION) for place in trace.in_proportion.holders(shares)}
        if len(np.unique(wanted[""])) < MIN_TELLING_NUMBERS:
            size = len(_together(self.values(number, run)))
            holders = {each for each in holders if trace.largest_size(each[0]) <= 2 * size}
        if _is_spoilt(step, trace, holders):
            return set()
        if holders or not self.has_crashed[run]:
            return holders
        # A loop may have been cut short. A part that is another step's too shows nothing of this.
        others = _together([each for other, each in self.solution[run] if other != number])
        for form in FORMS:
            places = trace.part_holders(wanted[form]) - trace.part_holders(telling(others, form))
            holders |= {(place, form) for place in places}
        return holders

    def _whole_holders(self, values: list[list[np.ndarray]]) -> tuple[list[list], bool]:
        """Return what holds each run's values, turn by turn, and whether that is evidence.

        Whole numbers lie all over any code, as a loop's index holds every word's number. So one
        place must hold them in every run, and must not also hold the values of the other runs.
        """
        runs = range(len(values))
        pairs = [(a, b) for a, b in permutations(runs, 2) if _differ(values[a], values[b])]
        options = []
        for count_held in (_held_together, _held_from_the_start, _held_among_others):
            by_chance = Counter[int]()
            for run, other in pairs:
                by_chance.update(_holding_all(count_held, self.traces[run], values[other]))
            held = list(map(count_held, self.traces, values))
            for place in set().union(*held):
                is_anchored = count_held is _held_from_the_start
                if is_anchored or by_chance[place] <= MAX_SHARE_BY_CHANCE * len(pairs):
                    counts = [own.get(place, 0) for own in held]
                    rank = counts.count(0), -sum(counts), by_chance[place], self._rank((place, ""))
                    options.append((rank, place, counts, by_chance[place]))
        _, place, counts, n_by_chance = min(options, default=((), 0, [0] * len(runs), 0))
        is_complete = counts == list(map(len, values))
        found = [[{(place, "")}] * count for count in counts]
        return found, is_complete and len(pairs) >= len(runs) and not n_by_chance

    def first_miss(self, run: int) -> tuple[int, int]:
        """Return the time and the step of the run's first value that is not held or excused."""
        times = defaultdict(list)
        for time, (number, _) in enumerate(self.solution[run]):
            times[number].append(time)
        levels = list(accumulate(not step.parallel for step in self.steps))
        misses = [(NEVER, NEVER)]
        for number, match in self.matches.items():
            excuses = [
                time
                for other, later in self.matches.items()
                if levels[other] > levels[number] and later.is_evidence
                for time, holder in zip(times[other], later.holders[run], strict=False)
                if holder
            ]
            missed = times[number][match.n_held(run) :]
            misses += [(time, number) for time in missed if time > max(excuses, default=-1)]
        # The steps begin in the order that is stated, even if the solution fills a later one first.
        firsts = [(time, step) for time, step in misses[1:] if time == times[step][0]]
        if min(misses) in firsts:
            return min(firsts, key=lambda miss: miss[1])
        return min(misses)

    @property
    def shown_run(self) -> int:
        """The run that goes wrong soonest."""
        return min(
            range(len(self.traces)), key=lambda r: (self.first_miss(r), not self.has_crashed[r])
        )

    @property
    def progress(self) -> int:
        """How far the student's runs follow this solution, to choose among several."""
        telling_matches = [match for match in self.matches.values() if match.is_evidence]
        return sum(len(own) for match in telling_matches for own in match.holders)

    def rows(self) -> list[StepRow]:
        run = self.shown_run
        time, wrong = self.first_miss(run)
        rows = []
        for number, match in self.matches.items():
            step = self.steps[number]
            values = [value.tolist() for value in self.values(number, run)]
            turn = [each for each, _ in self.solution[run][:time]].count(number)
            if number < wrong:  # Its later turns rest on the wrong step.
                values = values[: max(turn, 1)]
                state = State.RIGHT if match.last_holder(run) else State.EXCUSED
                rows.append(StepRow(step.title, state, values, self._found(match, run)))
            elif number > wrong:
                state = State.STOPPED if self.has_crashed[run] else State.LATER
                rows.append(StepRow(step.title, state, values))
            else:
                found = self._nearest(number, turn, run)
                state = State.STOPPED if self.has_crashed[run] else State.WRONG
                rows.append(StepRow(step.title, state, values[: turn + 1], found, step.hint))
        return rows

    def _found(self, match: Match, run: int) -> Found | None:
        holder = match.last_holder(run)
        if holder is None:
            return None
        place = self.traces[run].places[holder[0]]
        return Found(place.file, place.line, place.text, holder[1])

    def _nearest(self, number: int, turn: int, run: int) -> Found | None:
        """Every run that misses this step helps to choose the place."""
        alike = [r for r in range(len(self.traces)) if self.first_miss(r)[1] == number]
        alike = [r for r in alike if r != run and turn < len(self.values(number, r))]
        misses = [Miss(self.traces[r], self.values(number, r)[: turn + 1]) for r in (run, *alike)]
        earlier = [match.last_holder(run) for step, match in self.matches.items() if step < number]
        taken = {holder[0] for holder in earlier if holder}
        known = self.matches[number].last_holder(run)
        return nearest(self.steps[number], misses, taken, known, self.has_crashed[run])


def _is_spoilt(step: Step, trace: Trace, holders: set[Holder]) -> bool:
    """Say whether a value is only a part of what the code assigns under the step's own name."""
    held = [trace.places[place] for place, _ in holders]
    if not held or any(place.is_variable for place in held):
        return False
    places = [trace.places[place] for place in trace.by_place]
    named = [place for place in places if place.is_variable and is_named_as(step, place)]
    return {(p.file, p.line) for p in held} <= {(p.file, p.line) for p in named}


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
    held = set(trace.by_place).intersection(*map(trace.exact_holders, values))
    return dict.fromkeys(held, len(values))


def _held_together(trace: Trace, values: list[np.ndarray]) -> dict[int, int]:
    return dict.fromkeys(trace.exact_holders(_together(values)), len(values))


def best_comparison(
    steps: Sequence[Step], solutions: list[list[Events]], traces: list[Trace], crashed: list[bool]
) -> Comparison:
    """Where the task leaves a step free there are several solutions, and the closest counts."""
    comparisons = [Comparison(steps, solution, traces, crashed) for solution in solutions]
    return max(comparisons, key=lambda comparison: comparison.progress)
