"""The proof that an assignment's marks are fair, and the search for holes in its checks."""

from difflib import unified_diff

from classbook.course.assignment.course import KEYLESS_SEED
from classbook.course.assignment.mutants import mutants
from classbook.course.assignment.problems import draw_sheets
from classbook.course.assignment.source import Edit, Source
from classbook.course.checking.declaring import Check
from classbook.course.checking.results import judged
from classbook.course.checking.verdicts import Verdict
from classbook.course.recording import record, require_right, tried
from classbook.progress import say

SAMPLE_IDS = [str(number) for number in range(200)]


def verify(source: Source, with_mutants: bool) -> bool:
    """Print what the solution, the skeleton and each mistake earn. Return whether all is well."""
    checks, recordings = source.assignment.checks, record(source, KEYLESS_SEED)
    total = sum(check.points for check in checks)

    def graded(trials: list, hasty: bool = False) -> list[dict[Check, Verdict]]:
        outcomes = tried(source, trials, KEYLESS_SEED, hasty=hasty)
        return [judged(verdicts, recordings) for verdicts in outcomes]

    def trial(edit: Edit) -> tuple:
        return source.edited(edit), [c for c in checks if source.runs(c.module, edit)]

    skeletons = {file: text.encode() for file, text in source.skeletons.items()}
    trials = [(source.solution, checks), (skeletons, checks), *map(trial, source.mistakes)]
    solution, skeleton, *mistaken = graded(trials)
    require_right(source, solution, "fails on the solution.")
    free = [check for check in checks if skeleton[check].passed and check.points]
    faults = [f'{check.where}: the skeleton passes "{check.title}".' for check in free]
    say(f"{source.name}: the solution earns {total:g}/{total:g}.")
    say(f"{source.name}: the skeleton earns {sum(check.points for check in free):g}/{total:g}.")
    for edit, verdicts in zip(source.mistakes, mistaken, strict=True):
        fault = _fault(edit, verdicts)
        say(f"  loses {_lost(verdicts):<4g} {'FAULT' if fault else 'named'}  {edit.advice}")
        if fault:
            faults.append(f"{edit.where}: {fault}")
    with source.faults_named():
        if draw_sheets(source.assignment, KEYLESS_SEED, SAMPLE_IDS)["0"]:
            say(f"{source.name}: the written problems can be drawn for {len(SAMPLE_IDS)} students.")
    if with_mutants:
        edits = list(mutants(source))
        outcomes = graded(list(map(trial, edits)), hasty=True)
        holes = [edit for edit, own in zip(edits, outcomes, strict=True) if not _lost(own)]
        say(f"{source.name}: {len(holes)} of {len(edits)} mutants still earn full marks.")
        for edit in holes:
            before, after = source.modules[edit.file], source.edited(edit)[edit.file].decode()
            lines = before.splitlines(), after.splitlines()
            say("\n".join(unified_diff(*lines, edit.file, edit.file, n=1, lineterm="")))
    for fault in faults:
        say(str(source.fault(fault)))
    return not faults


def _lost(verdicts: dict[Check, Verdict]) -> float:
    return sum(check.points for check, verdict in verdicts.items() if not verdict.passed)


def _fault(edit: Edit, verdicts: dict[Check, Verdict]) -> str:
    told = "\n".join(verdict.output for verdict in verdicts.values() if not verdict.passed)
    if not _lost(verdicts):
        return "this mistake earns full marks. Add a check that shows it, or a `return` to one."
    causes = [cause for verdict in verdicts.values() for cause in verdict.causes]
    if others := [cause for cause in causes if edit.advice not in cause]:
        return f"this mistake is taken for another: {others[0]}"
    if edit.advice in told:
        return ""
    return (
        "this mistake loses points, but is not named. Another mistake has the same results, or "
        "only a property catches it: then give the property's `assert` the advice as its message."
    )
