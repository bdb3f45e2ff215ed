"""Comparing what checks return with what was recorded of the solution and of each known mistake.

A module's recordings are a list of `[causes, {check: place in "results"}]`, the solution's first.
"uses" lists the modules that it imports. `recording/results.py` says what else the recordings hold.
"""

from collections.abc import KeysView, ValuesView
from contextlib import suppress
from dataclasses import replace
from functools import cache
from math import isclose, isfinite
from numbers import Real
from typing import Any

import numpy as np

from .declaring import Check
from .failures import NO_RETURN, feedback, naming
from .verdicts import Status, Verdict

MOST_VALUES = 10_000  # in the result of one run
ROUNDING = 1e-12  # numbers this close are equal, however small they are


def plain(result: Any) -> Any:
    """Return a result as JSON holds it. An array, a list and a tuple of the same are the same."""
    values = iter(range(MOST_VALUES, -1, -1))

    def part(value: Any) -> Any:
        value = value.toarray() if hasattr(value, "toarray") else value
        value = np.asarray(value).tolist() if hasattr(value, "__array__") else value
        if isinstance(value, list | tuple | range | KeysView | ValuesView):
            return list(map(part, value))
        if isinstance(value, dict):  # {1: x} and {1.0: x} are equal, so they must sort alike
            pairs = [[part(key), part(item)] for key, item in value.items()]
            return {"items": sorted(pairs, key=lambda pair: repr(pair[0]).replace(".0", ""))}
        if not next(values):
            raise ValueError(f"a result of over {MOST_VALUES:,} values cannot be recorded")
        if value is None or isinstance(value, str | int | Real):
            return float(value) if isinstance(value, Real) and not isinstance(value, int) else value
        raise TypeError(
            f"a {type(value).__name__} cannot be recorded: a result holds numbers, arrays, "
            "strings, and lists, tuples or dicts of them"
        )

    return part(result)


def _misses(check: Check, results: list, expected: list) -> list[bool]:
    """Mark the wrong runs. A number near 0 gets the tolerance of the largest, or of 1 if less."""
    slack = max(ROUNDING, check.tolerance * min(1, _largest(expected)))

    def same(a: Any, b: Any) -> bool:
        if isinstance(a, dict) and isinstance(b, dict):
            return same([*a, *a.values()], [*b, *b.values()])
        if isinstance(a, list) and isinstance(b, list):
            return len(a) == len(b) and all(map(same, a, b))
        if {type(a), type(b)} in ({float}, {float, int}, {float, bool}):
            with suppress(OverflowError):
                return isclose(a, b, rel_tol=check.tolerance, abs_tol=slack) or (a != a and b != b)
        return a == b

    complete = len(results) == len(expected)  # not so if a mistake ran out of time
    return [not (complete and same(result, expected[run])) for run, result in enumerate(results)]


def _largest(value: Any) -> float:
    if isinstance(value, list | dict):
        return max(map(_largest, value.values() if isinstance(value, dict) else value), default=0)
    finite = isinstance(value, int) or (isinstance(value, float) and isfinite(value))
    return abs(value) if finite else 0


def _words(value: Any) -> str:
    with suppress(KeyError, TypeError, ValueError, RecursionError):  # a student may send anything
        if isinstance(value, dict):
            return f"{{{', '.join(f'{_words(k)}: {_words(v)}' for k, v in value['items'])}}}"
        if isinstance(value, list):
            return f"[{', '.join(map(_words, value))}]"
        return f"{value:.6g}" if isinstance(value, float) else repr(value)
    return "..."


def judged(verdicts: dict[Check, Verdict], recordings: dict) -> dict[Check, Verdict]:
    """Return the final verdicts, given those that say only whether a check ran to its end."""

    @cache
    def fits(check: Check, place: int) -> bool:
        return not any(_misses(check, verdicts[check].results, recordings["results"][place]))

    final = {check: _without_runs(each) for check, each in verdicts.items()}
    unexplained = set[Check]()
    modules = {c.module: recordings["uses"][c.module] for c in verdicts if not c.once}
    for module, uses in sorted(modules.items(), key=lambda each: len(each[1])):
        (_, right), *variants = recordings["modules"][module]
        own = [check for check in verdicts if check.module == module and not check.once]
        for check in own:  # only the results count: the student's process could claim anything
            if not is_property(recordings["results"][right[check.name]]):
                if final[check].status is Status.NOT_GRADED:
                    final[check].status = Status.PASSED
                if final[check].passed and not verdicts[check].results:
                    final[check] = Verdict(Status.FAILED, "The check gave no results.")
        ran = [check for check in own if verdicts[check].results]
        passed = {check for check in ran if fits(check, right[check.name])}
        for check in (check for check in ran if check not in passed):
            results, expected = verdicts[check].results, recordings["results"][right[check.name]]
            # A cause must not break what the code gets right. Nor is it named past an earlier
            # failure of unknown cause, which may be the true one. And a result that is the same
            # in every run says so little that all the other checks must agree.
            needed = {check, *passed, *(c for c in unexplained if c.module in (module, *uses))}
            needed |= set(ran) if results == results[:1] * len(results) else set()
            fitting = [(cs, {c for c in ran if fits(c, places[c.name])}) for cs, places in variants]
            is_blind = is_property(expected)  # To a property, every fault looks the same.
            causes = [] if is_blind else _causes([f for f in fitting if needed <= f[1]])
            run = wrong_runs(check, verdicts[check], recordings)[0]
            output = _explained(verdicts[check], run, expected, causes)
            script = verdicts[check].scripts[run]
            final[check] = replace(final[check], status=Status.FAILED, output=output, script=script)
            if not is_blind and not final[check].causes:
                unexplained.add(check)
    return final


def _without_runs(verdict: Verdict) -> Verdict:
    script = "" if verdict.passed else "".join(verdict.scripts[:1])
    return replace(verdict, script=script, results=[], inputs=[], scripts=[])


def wrong_runs(check: Check, verdict: Verdict, recordings: dict) -> list[int]:
    """Return the runs whose results are not the solution's, starting with the one to show.

    That is the first that raised, or else the one with the shortest input.
    """
    _, places = recordings["modules"][check.module][0]
    expected = recordings["results"][places[check.name]]
    runs = np.flatnonzero(_misses(check, verdict.results, expected)).tolist()
    raised = [run for run in runs if _has_raised(verdict.results[run])]
    return sorted(runs, key=lambda run: (run not in raised[:1], len(verdict.inputs[run])))


def _has_raised(result: Any) -> bool:
    return isinstance(result, dict) and "raises" in result


def is_property(recorded: list) -> bool:
    return all(result is None for result in recorded)


def _causes(fitting: list[tuple[list[str], set[Check]]]) -> list[str]:
    """Take the variants that fit the most checks with the fewest mistakes. Return what all of
    those share, less a mistake that plays no part in this check."""
    ranks = [(-len(checks), len(causes)) for causes, checks in fitting]
    top, candidates = min(ranks, default=None), [causes for causes, _ in fitting]
    best = [causes for causes, rank in zip(candidates, ranks, strict=True) if rank == top] or [[]]
    shared = [cause for cause in best[0] if all(cause in causes for causes in best)]
    return [cause for cause in shared if [cause] in candidates] or shared


def _explained(verdict: Verdict, run: int, expected: list, causes: list[str]) -> str:
    if not verdict.passed:  # it raised, and has its own words
        if verdict.causes:
            return verdict.output
        return naming("\n".join(causes)) + verdict.output
    actual = verdict.results[run]
    likely = NO_RETURN if actual is None and not causes else "\n".join(causes)
    return feedback(
        likely, verdict.inputs[run], _words(expected[min(run, len(expected) - 1)]), _words(actual)
    )
