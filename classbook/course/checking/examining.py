"""From what the checks returned to the final verdicts, each failure with its worked example.

A *run* is one call of a check, and its number seeds its random input. To *trace* a run is to repeat
it while the code's values are noted. Those are then compared with the solution's recorded steps.
"""

from collections.abc import Callable, Iterable

import numpy as np

from .declaring import RUNS, Check
from .drawing import Drawing
from .failures import FORBIDDEN, NOT_WRITTEN
from .published import Assignment
from .recorded import RecordedResults
from .results import judged, wrong_runs
from .step_rows import step_rows
from .steps import best_comparison
from .traced_runs import Events
from .traces import Trace
from .verdicts import Status, Verdict
from .worked import FOLLOWS, StudentValue, WorkedExample

TRACED_RUNS = 4  # A student's variable seldom matches a step by chance in this many runs.

Tracer = Callable[[dict[Check, list[int]]], dict[Check, Verdict]]  # It traces each check's runs.


def steps_key(check: Check) -> str:
    """Return what the solution's steps are recorded under. Checks may share examples."""
    names = [f"{example.__name__}()" for example in check.examples]
    return f"{check.module}: {', '.join(names)}" if names else check.name


def recorded_runs(check: Check) -> list[int]:
    """Return the runs in which the solution's steps are recorded."""
    if check.examples:  # They take turns, so each further example adds two runs.
        return list(range(TRACED_RUNS + 2 * (len(check.examples) - 1)))
    return [] if check.once else list(range(RUNS))


def _has_run_wrong(verdict: Verdict) -> bool:
    return verdict.status is Status.FAILED and {NOT_WRITTEN, FORBIDDEN}.isdisjoint(verdict.causes)


def evident_traces(verdicts: Iterable[tuple[Check, Verdict]]) -> dict[Check, list[int]]:
    """Return the runs to trace for each check that has `examples` and has raised.

    Such a failure is plain without the recordings, so the sandbox can trace it in the same job.
    """
    failed = [check for check, verdict in verdicts if check.examples and _has_run_wrong(verdict)]
    return {check: recorded_runs(check) for check in {steps_key(c): c for c in failed}.values()}


def examined(
    assignment: Assignment, verdicts: dict[Check, Verdict], trace: Tracer
) -> dict[Check, Verdict]:
    """Judge the results by the recordings, and give each failure its worked example."""
    recordings = assignment.recordings
    final = judged(verdicts, recordings)
    solutions = recordings.get("steps", {})
    failed = [c for c, each in final.items() if _has_run_wrong(each) and steps_key(c) in solutions]
    distinct = {steps_key(check): check for check in failed}.values()
    wanted = {check: _runs_to_trace(check, verdicts[check], recordings) for check in distinct}
    examples = {}
    for check, traced in (trace(wanted) if wanted else {}).items():
        key = steps_key(check)
        events = [[_events(runs[run]) for run in wanted[check]] for runs in solutions[key]]
        examples[key] = _worked(assignment, events, traced, check.file)
    for check in failed:
        final[check].example = examples.get(steps_key(check))
        _doubt_passing_code(check, final, RecordedResults(recordings).imports_of(check.module))
    return final


def _doubt_passing_code(check: Check, final: dict[Check, Verdict], imported: list[str]) -> None:
    """If the wrong step is in an imported file that passes its checks, point to one that fails."""
    example = final[check].example
    step = example.wrong_step if example else None
    if not (step and step.found) or step.doubt:
        return
    tested = {each.file for each in final if each.module in imported}
    failing = [each.file for each in final if each.module in imported and not final[each].passed]
    if failing and step.found.file in tested.difference(failing):
        step.doubt = FOLLOWS.format(passing=step.found.file, failing=failing[0])


def _runs_to_trace(check: Check, verdict: Verdict, recordings: dict) -> list[int]:
    """Return the runs to trace: all of a check's examples, or else a few, the wrong ones first."""
    if check.examples:
        return recorded_runs(check)
    expected = RecordedResults(recordings).expected(check)
    wrong = [run for run in wrong_runs(check, verdict, expected) if run < RUNS]
    return list(dict.fromkeys([*wrong, *range(RUNS)]))[:TRACED_RUNS]


def _events(recorded: list) -> Events:
    return [(step, np.reshape(numbers, shape)) for step, shape, numbers in recorded]


def _crash(origin: dict | None) -> StudentValue | None:
    if origin is None:
        return None
    return StudentValue(str(origin["file"]), int(origin["line"]), str(origin["summary"]))


def _worked(
    assignment: Assignment, solutions: list[list[Events]], traced: Verdict, file: str
) -> WorkedExample | None:
    """Return a traced check's worked example, or None if its traces cannot be relied on.

    `solutions` has each right version of the solution, and for each the events of every traced run.
    """
    if len(traced.results) != len(solutions[0]) or not all(solutions[0]):
        return None
    try:
        traces = [Trace.from_json(result["trace"]) for result in traced.results]
        crashes = [_crash(result["crash"]) for result in traced.results]
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
        return None  # The student's code has written something else in place of its values.
    if any(trace.places != traces[0].places for trace in traces):
        return None
    with np.errstate(all="ignore"):
        comparison = best_comparison(assignment.steps, solutions, traces, list(map(bool, crashes)))
        rows = step_rows(comparison)
    for found in (row.found for row in rows if row.found and row.found.file != file):
        found.line_name += f" of {found.file}"
    run = comparison.shown_run
    example = WorkedExample(traced.inputs[run], rows, traced.scripts[run], crashes[run])
    if example.wrong_step and any(trace.is_cut for trace in traces):
        return None  # The step may lie in the part that was not followed.
    return example


def drawing_from(verdict: Verdict) -> Drawing:
    """Return what a picture's run has drawn, or why it could not."""
    if verdict.passed:
        return Drawing(**verdict.results[0])
    if verdict.status is Status.MISSING or NOT_WRITTEN in verdict.causes:
        return Drawing(problem="Not written yet.")
    return Drawing(problem=f"It cannot be drawn: {verdict.error or verdict.summary}")
