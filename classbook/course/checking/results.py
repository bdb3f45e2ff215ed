"""Comparing what checks return with what was recorded of the solution and of each known mistake."""

from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from .declaring import Check
from .failures import FORBIDDEN, NO_RETURN, feedback, format_causes, show
from .recorded import RecordedResults
from .values import MALFORMED, Comparer, by_key, is_dict, words
from .verdicts import Status, Verdict


def _misses(check: Check, results: list, expected: list) -> list[bool]:
    """Mark the wrong runs."""
    if len(results) != len(expected):  # A mistake that ran out of time has no results.
        return [True] * len(results)
    comparer = Comparer(check.tolerance, expected)
    return [not comparer.are_same(*pair) for pair in zip(results, expected, strict=True)]


def _right_keys(check: Check, verdict: Verdict, expected: list) -> dict[str, bool]:
    """Say, for each key of a check that returns a dict, whether it is right in every run."""
    if check.is_of_format_3:  # Such a key gave no part marks, and must keep its marks.
        return {}
    if FORBIDDEN in verdict.causes or not all(map(is_dict, expected)):
        return {}
    if not all(map(is_dict, verdict.results)):  # A run that raised has no key right.
        return {}
    comparer = Comparer(check.tolerance, expected)
    are_right: dict[str, bool] = {}
    with suppress(*MALFORMED):
        for result, wanted in zip(verdict.results, map(by_key, expected), strict=True):
            own = by_key(result)
            for key in (*wanted, *own):
                is_shared = key in own and key in wanted
                is_right = is_shared and comparer.are_same(own[key].value, wanted[key].value)
                label, _occurrence = key  # A Series may have a label twice.
                are_right[label] = are_right.get(label, True) and is_right
        return are_right
    return {}


def judged(verdicts: dict[Check, Verdict], recordings: dict) -> dict[Check, Verdict]:
    """Return the final verdicts, given those that say only whether a check ran to its end."""
    recorded = RecordedResults(recordings)
    judge = _Judge(verdicts, recorded)
    modules = dict.fromkeys(check.module for check in verdicts if not check.once)
    # A module has more imports than any that it imports, and so comes after those, whose faults
    # may be the cause of its own.
    for module in sorted(modules, key=lambda each: len(recorded.imports_of(each))):
        judge.judge_module(module)
    return judge.final


class _Judge:
    """Compares one submission's results with the solution's, and with those of known mistakes."""

    def __init__(self, verdicts: dict[Check, Verdict], recorded: RecordedResults) -> None:
        self.verdicts = verdicts
        self.recorded = recorded
        self.final = {check: _without_runs(each) for check, each in verdicts.items()}
        self.unexplained: set[Check] = set()  # These checks have failed for no known cause.
        self.fits = cache(self._fits)

    def judge_module(self, module: str) -> None:
        own = [check for check in self.verdicts if check.module == module and not check.once]
        for check in own:
            if not is_property(self.recorded.expected(check)):
                self._go_by_results_alone(check)
        ran = [check for check in own if self.verdicts[check].results]
        right = self.recorded.solution(module).places if ran else {}
        passed = {check for check in ran if self.fits(check, right[check.name])}
        for check in ran:
            if check not in passed:
                self._fail(check, ran, passed)

    def _fits(self, check: Check, place: int) -> bool:
        """Say whether the student's results equal those at this place in the recorded ones.

        The recordings list each distinct result once, and refer to it by its place in that list.
        """
        return not any(_misses(check, self.verdicts[check].results, self.recorded.at(place)))

    def _go_by_results_alone(self, check: Check) -> None:
        """Ignore the status that a run claims. With results it passes, until they are compared."""
        if self.final[check].status is Status.NOT_GRADED:
            self.final[check].status = Status.PASSED
        if self.final[check].passed and not self.verdicts[check].results:
            self.final[check] = Verdict(Status.FAILED, "The check gave no results.")

    def _fail(self, check: Check, ran: list[Check], passed: set[Check]) -> None:
        """Give a check its failed verdict, with likely causes, a wrong run and any part marks."""
        verdict = self.verdicts[check]
        expected = self.recorded.expected(check)
        is_blind = is_property(expected)  # To a property, every fault looks the same.
        causes = [] if is_blind else self._likely_causes(check, ran, passed)
        run = wrong_runs(check, verdict, expected)[0]
        output = _explained(check, verdict, run, expected, causes)
        keys = _right_keys(check, verdict, expected)
        if right_keys := [key for key, is_right in keys.items() if is_right]:
            self.final[check].share = len(right_keys) / len(keys)
            output += f"\nRight:    {show(', '.join(right_keys))}, of {len(keys)} keys"
        self.final[check] = replace(
            self.final[check], status=Status.FAILED, output=output, script=verdict.scripts[run]
        )
        if not is_blind and not self.final[check].causes:
            self.unexplained.add(check)

    def _likely_causes(self, check: Check, ran: list[Check], passed: set[Check]) -> list[str]:
        """Return the known mistakes that give this check's results.

        A mistake fits only if its recorded results equal the student's on this check, on every
        check that `passed`, and on each earlier failure of unknown cause in this module or in one
        that it uses. Such a failure may be the true cause of this one.
        """
        related = check.module, *self.recorded.imports_of(check.module)
        needed = {check, *passed, *(each for each in self.unexplained if each.module in related)}
        results = self.verdicts[check].results
        # A result that is the same in every run says so little that all the others must agree.
        if all(result == results[0] for result in results):
            needed.update(ran)
        fitting = []
        for causes, places in self.recorded.mistaken(check.module):
            explained = {each for each in ran if self.fits(each, places[each.name])}
            if needed <= explained:
                fitting.append((causes, explained))
        return _causes(fitting)


def _without_runs(verdict: Verdict) -> Verdict:
    script = "" if verdict.passed else "".join(verdict.scripts[:1])
    return replace(verdict, script=script, results=[], inputs=[], scripts=[])


def wrong_runs(check: Check, verdict: Verdict, expected: list) -> list[int]:
    """Return the runs whose results are not the solution's, starting with the one to show.

    That is the first that raised, or else the one with the shortest input.
    """
    runs = np.flatnonzero(_misses(check, verdict.results, expected)).tolist()
    first_raised = next((run for run in runs if _has_raised(verdict.results[run])), None)
    return sorted(runs, key=lambda run: (run != first_raised, len(verdict.inputs[run])))


def _has_raised(result: Any) -> bool:
    return isinstance(result, dict) and "raises" in result


def is_property(recorded: list) -> bool:
    """Say whether a check only asserts, and returns nothing to compare."""
    return all(result is None for result in recorded)


def _causes(fitting: list[tuple[list[str], set[Check]]]) -> list[str]:
    """Return the causes to name, given each fitting edit's causes and the checks that it explains.

    An edit is one known mistake or a pair. The best explain the most checks with the fewest
    mistakes, and only causes that all of those share are named. If some of these causes also fit
    alone, the rest play no part in this check, and are left out.
    """
    if not fitting:
        return []
    ranks = [(-len(checks), len(causes)) for causes, checks in fitting]
    top = min(ranks)
    candidates = [causes for causes, _ in fitting]
    best = [causes for causes, rank in zip(candidates, ranks, strict=True) if rank == top]
    shared = [cause for cause in best[0] if all(cause in causes for causes in best)]
    return [cause for cause in shared if [cause] in candidates] or shared


def _explained(check: Check, verdict: Verdict, run: int, expected: list, causes: list[str]) -> str:
    """Return the feedback on one wrong run: the causes, the input, and how the results differ."""
    if not verdict.passed:  # It raised, and has its own words.
        if verdict.causes:
            return verdict.output
        return format_causes("\n".join(causes)) + verdict.output
    actual = verdict.results[run]
    wanted = expected[min(run, len(expected) - 1)]
    likely = NO_RETURN if actual is None and not causes else "\n".join(causes)
    text = feedback(likely, verdict.inputs[run], words(wanted), words(actual))
    with suppress(*MALFORMED):
        found = list(Comparer(check.tolerance, expected).differences(actual, wanted))
        if found and found[0].place:
            more = f", and so on in {len(found) - 1} more" if found[1:] else ""
            text += f"\nDiffers:  {show(found[0])}{more}"
    return text
