"""Recording the values of the solution's steps, and its side of each picture.

"steps" holds, for each check or example, a list for each right version of the solution. That has a
list for each run, of each value's step, shape and numbers. "pictures" holds the drawings.
"""

import json
from collections import Counter
from dataclasses import asdict

from classbook.course.assignment.edits import Edit
from classbook.course.assignment.source import Source
from classbook.course.assignment.steps import power_edits
from classbook.course.checking.declaring import Check
from classbook.course.checking.examining import recorded_runs, steps_key
from classbook.course.checking.results import judged
from classbook.course.checking.running import Order
from classbook.course.checking.verdicts import Verdict
from classbook.course.recording.trials import Verdicts, require_right, run_trials, trial

# Of a step in a long loop, the values are kept only until they hold this many numbers.
ENOUGH_NUMBERS = 200


def record_steps_and_pictures(source: Source, seed: int, recordings: dict) -> dict:
    """Return the solution's values at each step, and its pictures."""
    assignment = source.assignment
    inside = recordings["inside"]
    # Checks that have the same examples share one recording, so only one of them is run.
    distinct = {steps_key(check): check for check in assignment.checks if recorded_runs(check)}
    checks = list(distinct.values()) if assignment.steps else []
    versions = [([], checks), *_other_right_versions(source, checks, seed, recordings)]
    runs = {check.name: recorded_runs(check) for check in checks}
    order = Order(seed, runs, [asdict(step) for step in assignment.steps])
    jobs = [trial(source, edits, own, order, inside) for edits, own in versions]
    drawn, *traced = run_trials([trial(source, (), assignment.pictures, Order(seed)), *jobs])
    require_right(source, drawn, "cannot be drawn for the solution.")
    pictures = {picture.name: verdict.results[0] for picture, verdict in drawn.items()}
    return {"steps": _steps(source, traced), "pictures": pictures}


def _other_right_versions(
    source: Source, checks: list[Check], seed: int, recordings: dict
) -> list[tuple[list[Edit], list[Check]]]:
    """Return each edit that leaves the solution right, with the checks in which it does.

    The edits tried are the instructor's variants, and the square and the root of each step: code
    that ranks by squared distances is right too. An edit is tested on the checks that have no
    `examples`, as those have recorded results. In the others, only a variant is taken on trust.
    """
    testable = [check for check in checks if not check.examples]
    proposals = [(edit, checks) for edit in source.variants]
    proposals += [(edit, testable) for edit in power_edits(source.modules, source.assignment.steps)]
    order = Order(seed)
    jobs = [trial(source, [edit], testable, order, recordings["inside"]) for edit, _ in proposals]
    versions = []
    for (edit, proposed_for), verdicts in zip(proposals, run_trials(jobs), strict=True):
        wrong = [c for c, verdict in judged(verdicts, recordings).items() if not verdict.passed]
        versions.append(([edit], [check for check in proposed_for if check not in wrong]))
    return versions


def _steps(source: Source, traced: list[Verdicts]) -> dict[str, list]:
    steps: dict[str, list] = {}
    for verdicts in traced:
        require_right(source, verdicts, "cannot be followed on the solution.")
        for check, verdict in verdicts.items():
            if crashes := [each["crash"] for each in verdict.results if each["crash"]]:
                if check.examples:
                    raise source.fault(f"{check.where}: its example fails: {crashes[0]['summary']}")
                continue
            versions = steps.setdefault(steps_key(check), [])
            runs = _events(verdict)
            if any(runs) and runs not in versions:
                versions.append(runs)
    return {key: versions for key, versions in steps.items() if versions}


def _events(verdict: Verdict) -> list[list]:
    runs = []
    for result in verdict.results:
        n_numbers = Counter[int]()
        events = []
        for step, shape, numbers in json.loads(result["trace"])["values"]:
            if n_numbers[step] < ENOUGH_NUMBERS:
                n_numbers[step] += len(numbers)
                events.append([step, shape, numbers])
        runs.append(events)
    return runs
