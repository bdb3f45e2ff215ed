"""Comparing what checks return with what was recorded of the solution and of each known mistake.

A module's recordings are a list of `[causes, {check: place in "results"}]`, the solution's first.
"""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import isclose, isfinite
from numbers import Real
from typing import Any

import numpy as np

from .declaring import Check
from .failures import NO_RETURN, causes_in, feedback, naming

MOST_VALUES = 10_000  # in the result of one run
ROUNDING = 1e-12  # numbers this close are equal, however small they are


@dataclass
class Verdict:
    passed: bool
    output: str = ""
    graded: bool = True
    results: list = field(default_factory=list)  # of each run, until `judged` has compared them
    inputs: list[str] = field(default_factory=list)


def plain(result: Any) -> Any:
    """Return a result as JSON holds it. An array, a list and a tuple of the same are the same."""
    values = iter(range(MOST_VALUES, -1, -1))

    def part(value: Any) -> Any:
        value = value.toarray() if hasattr(value, "toarray") else value
        value = np.asarray(value).tolist() if hasattr(value, "__array__") else value
        if isinstance(value, list | tuple | range):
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
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_words(k)}: {_words(v)}' for k, v in value['items'])}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_words, value))}]"
    return f"{value:.6g}" if isinstance(value, float) else repr(value)


def judged(verdicts: dict[Check, Verdict], recordings: dict) -> dict[Check, Verdict]:
    """Return the final verdicts, given those that say only whether a check ran to its end."""
    final = {check: replace(each, results=[], inputs=[]) for check, each in verdicts.items()}
    for module, variants in recordings.get("modules", {}).items():
        ran = {c: v for c, v in verdicts.items() if c.module == module and v.results and not c.once}
        known = [
            (causes, {check: recordings["results"][places[check.name]] for check in ran})
            for causes, places in variants
        ]
        right = known[0][1]
        wrong = {c: v for c, v in ran.items() if any(_misses(c, v.results, right[c]))}
        fitting = [
            (causes, {c for c in ran if not any(_misses(c, ran[c].results, results[c]))})
            for causes, results in known[1:] * bool(wrong)
        ]
        fitting = [(causes, fits) for causes, fits in fitting if ran.keys() - wrong <= fits]
        for check, verdict in wrong.items():
            # A property returns nothing, so every fault looks the same to it. A result that is
            # the same in every run says little, and counts only if all the other checks agree.
            varies = any(result != verdict.results[0] for result in verdict.results)
            telling = [each for each in fitting if varies or len(each[1]) == len(ran)]
            causes = _causes(check, telling) if right[check][0] is not None else []
            final[check] = Verdict(False, _explained(check, verdict, right[check], causes))
    return final


def _causes(check: Check, fitting: list[tuple[list[str], set[Check]]]) -> list[str]:
    """Take the variants that fit the most checks with the fewest mistakes. Return what all of
    those share, less a mistake that plays no part in this check."""
    ranked = [((-len(fits), len(causes)), causes) for causes, fits in fitting if check in fits]
    best = [causes for rank, causes in ranked if rank == min(ranked)[0]]
    shared = [cause for cause in (best or [[]])[0] if all(cause in causes for causes in best)]
    enough = [cause for cause in shared if any(causes == [cause] for _, causes in ranked)]
    return enough or shared


def _explained(check: Check, verdict: Verdict, expected: list, causes: list[str]) -> str:
    if not verdict.passed:  # it raised, and has its own words
        return naming("\n".join(causes)) * (not causes_in(verdict.output)) + verdict.output
    misses = np.flatnonzero(_misses(check, verdict.results, expected))
    run = min(misses, key=lambda run: len(verdict.inputs[run]))
    actual = verdict.results[run]
    likely = NO_RETURN if actual is None and not causes else "\n".join(causes)
    return feedback(likely, verdict.inputs[run], _words(expected[run]), _words(actual))
