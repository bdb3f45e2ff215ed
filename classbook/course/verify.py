"""The proof that an assignment's marks are fair, and the search for holes in its checks.

The checks are run on edits of the solution. A variant is right, and must lose nothing. A mistake
must lose points, and be named in the feedback. A mutant is a small automatic change: if it loses
nothing, the checks may have a hole.
"""

import ast
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from difflib import unified_diff

from classbook.course.assignment.course import KEYLESS_SEED
from classbook.course.assignment.edits import Edit
from classbook.course.assignment.hiding import (
    public_assignment,
    require_hideable,
    with_inside_functions,
)
from classbook.course.assignment.mutants import mutants
from classbook.course.assignment.problems import draw_sheets
from classbook.course.assignment.source import Source
from classbook.course.checking.declaring import Check
from classbook.course.checking.findings import STEP_PERCENT, Mark, findings, share_earned
from classbook.course.checking.notebooks import cell_at, file_name, line_name
from classbook.course.checking.running import Order
from classbook.course.checking.tracing import MAX_NUMBERS_IN_A_VALUE
from classbook.course.examining import examine
from classbook.course.recording.results import record
from classbook.course.recording.trials import Verdicts, require_right, run_trials, trial
from classbook.course.sandbox.jobs import Job
from classbook.course.sandbox.pool import keeping_workers
from classbook.progress import say

SAMPLE_IDS = [str(number) for number in range(200)]
AT_THE_CHANGE = "points at the changed line"
ELSEWHERE = "points at another line"
NOWHERE = "points at no line"


@keeping_workers()
def verify(source: Source, with_mutants: bool) -> bool:
    """Print what the solution, the skeleton and each mistake earn. Return whether all is well."""
    source.assignment.recordings = record(source, KEYLESS_SEED)
    total = sum(check.points for check in source.assignment.checks)
    skeletons = {file: text.encode() for file, text in source.skeletons.items()}
    jobs = [_as_in_grading(_job(source, ())), replace(_job(source, ()), files=skeletons)]
    jobs += [_job(source, [edit]) for edit in (*source.variants, *source.mistakes)]
    solution, skeleton, *edited = run_trials(jobs, procedure=examine)
    require_right(source, solution, "fails on the solution.")
    free = {check: points for check, points in _earned(skeleton).items() if points}
    faults = [_free_points(check, skeleton[check].passed) for check in free]
    faults += _idle_steps(source)
    say(f"{source.name}: the solution earns {total:g}/{total:g}.")
    say(f"{source.name}: the skeleton earns {sum(free.values()):g}/{total:g}.")
    # These checks cannot work through a stand-in for the module, and so run inside its process.
    for name in source.assignment.recordings["inside"]:
        say(
            f'{source.name}: "{name}" runs in the student\'s process, so their code can read it. '
            "Its results are still judged outside."
        )
    faults += _judge_edits(source, edited)
    with source.faults_named():  # Drawing the sheets raises if any problem is faulty.
        sheets = draw_sheets(source.assignment, KEYLESS_SEED, SAMPLE_IDS)
    if any(sheets.values()):
        say(f"{source.name}: the written problems can be drawn for {len(SAMPLE_IDS)} students.")
    if with_mutants:
        _try_mutants(source)
    for fault in faults:
        say(str(source.fault(fault)))
    return not faults


def _job(source: Source, edits: Sequence[Edit]) -> Job:
    assignment = source.assignment
    inside = assignment.recordings["inside"]
    return trial(source, edits, assignment.checks, Order(KEYLESS_SEED), inside)


def _as_in_grading(job: Job) -> Job:
    """Have the hidden checks run as they will on a student's code, which cannot read them."""
    [assignment] = job.assignments
    hidden = [each for each in (*assignment.checks, *assignment.pictures) if each.hidden]
    require_hideable(assignment, hidden)
    return replace(
        job,
        hidden=hidden,
        public=[public_assignment(assignment, hidden)],
        with_inside=[with_inside_functions(assignment, hidden)],
    )


def _try_mutants(source: Source) -> None:
    edits = list(mutants(source))
    outcomes = run_trials(
        [replace(_job(source, [e]), stops_at_failure=True) for e in edits], procedure=examine
    )
    caught = [(edit, own) for edit, own in zip(edits, outcomes, strict=True) if _lost(own)]
    if source.assignment.steps:
        tally = Counter[str]()
        for edit, verdicts in caught:
            kind, words = _pointing(source, edit, verdicts)
            tally[kind] += 1
            first = edit.lines(source.modules[edit.file])[0]
            lines = source.edited(edit)[edit.file].decode().split("\n")
            where = f"{file_name(lines, edit.file)}, {line_name(lines, first)}"
            say(f"  {where}: {lines[first - 1].strip()}\n{'':20}{words}")
        counts = [f"{kind} for {tally[kind]}" for kind in (AT_THE_CHANGE, ELSEWHERE, NOWHERE)]
        say(f"{source.name}: of {len(caught)} caught mutants, the feedback {', '.join(counts)}.")
    holes = [edit for edit, own in zip(edits, outcomes, strict=True) if not _lost(own)]
    say(f"{source.name}: {len(holes)} of {len(edits)} mutants still earn full marks.")
    for edit in holes:
        before = source.modules[edit.file].splitlines()
        after = source.edited(edit)[edit.file].decode().splitlines()
        name = file_name(before, edit.file)
        if cell := cell_at(before, edit.lines(source.modules[edit.file])[0])[0]:
            name += f", {cell}"
        say("\n".join(unified_diff(before, after, name, name, n=1, lineterm="")))


def _earned(verdicts: Verdicts) -> dict[Check, float]:
    return {c: round(c.points * share_earned(v, STEP_PERCENT), 2) for c, v in verdicts.items()}


def _lost(verdicts: Verdicts) -> float:
    return round(sum(check.points - points for check, points in _earned(verdicts).items()), 2)


def _free_points(check: Check, is_passed: bool) -> str:
    does = "passes" if is_passed else "reaches a step of"
    return f'{check.where}: the skeleton {does} "{check.title}".'


def _idle_steps(source: Source) -> list[str]:
    recorded = source.assignment.recordings["steps"].values()
    # A check has runs of each right version, of which the first is the solution itself. A run is a
    # list of events, and each event starts with its step's number.
    runs = [run for versions in recorded for run in versions[0]]
    used = {step for run in runs for step, *_ in run}
    fault = f"no check puts numbers in this variable, or it holds over {MAX_NUMBERS_IN_A_VALUE:,}."
    idle = sorted(set(range(len(source.assignment.steps))) - used)
    return [f"{source.where_is('step', number, 'variable')}: {fault}" for number in idle]


def _pointing(source: Source, edit: Edit, verdicts: Verdicts) -> tuple[str, str]:
    """Return whether the feedback points AT_THE_CHANGE, ELSEWHERE or NOWHERE, and text to print."""
    marks = [Mark(c.name, c.file, c.points, 0, v) for c, v in verdicts.items()]
    places = (each.pointed_at for of_file in findings(marks) for each in of_file)
    place = next(filter(None, places), None)
    if place is None:
        return NOWHERE, NOWHERE
    changed = _changed_lines(source, edit)
    files = {name: text.decode().split("\n") for name, text in source.edited(edit).items()}
    lines = files.get(place.file, [])
    line = line_name(lines, place.line)
    if place.file == edit.file and place.line in changed:
        return AT_THE_CHANGE, f"{AT_THE_CHANGE}, {line.removeprefix('line ')}"
    first = line_name(files[edit.file], min(changed))
    return ELSEWHERE, f"points at {line} of {file_name(lines, place.file)}, but {first} was changed"


def _changed_lines(source: Source, edit: Edit) -> set[int]:
    """A statement that runs over several lines counts as one."""
    lines = set(edit.lines(source.modules[edit.file]))
    for node in ast.walk(ast.parse(source.edited(edit)[edit.file])):
        if isinstance(node, ast.stmt) and not hasattr(node, "body"):
            own = range(node.lineno, (node.end_lineno or node.lineno) + 1)
            if lines.intersection(own):
                lines.update(own)
    return lines


def _fault(edit: Edit, verdicts: Verdicts) -> str:
    told = "\n".join(verdict.output for verdict in verdicts.values() if not verdict.passed)
    if not _lost(verdicts):
        return "this mistake earns full marks. Add a check that shows it, or have one return more."
    causes = [cause for verdict in verdicts.values() for cause in verdict.causes]
    if others := [cause for cause in causes if edit.advice not in cause]:
        return f"this mistake is taken for another: {others[0]}"
    if edit.advice in told:
        return ""
    return (
        "this mistake loses points, but is not named. Another mistake has the same results, or "
        "only a property catches it: then give the property's `assert` the advice as its message."
    )


def _judge_edits(source: Source, edited: list[Verdicts]) -> list[str]:
    """Print what each mistake loses, and return the faults. The variants' verdicts come first."""
    faults = []
    for edit, verdicts in zip(source.variants, edited, strict=False):
        if _lost(verdicts):
            faults.append(f"{edit.where}: this variant loses points, so it is a mistake.")
    for edit, verdicts in zip(source.mistakes, edited[len(source.variants) :], strict=True):
        fault = _fault(edit, verdicts)
        say(f"  loses {_lost(verdicts):<4g} {'FAULT' if fault else 'named'}  {edit.advice}")
        if source.assignment.steps and _lost(verdicts):
            say(f"{'':20}{_pointing(source, edit, verdicts)[1]}")
        if fault:
            faults.append(f"{edit.where}: {fault}")
    return faults
