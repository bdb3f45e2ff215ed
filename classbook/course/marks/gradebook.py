"""The gradebook of a class."""

import re
from collections.abc import Sequence

from classbook.course.checking.failures import CAUSE
from classbook.course.checking.published import ANSWERS
from classbook.course.grading.grader import Mark, Result
from classbook.course.marks.final import PENALTY
from classbook.course.students.sheets import as_csv


def gradebook(results: Sequence[Result]) -> str:
    rows = list(map(as_row, results))
    return as_csv(list(rows[0]), rows)


def as_row(result: Result) -> dict[str, str]:
    who, notes = result.submission, result.notes + _blanket_failures(result.marks)
    notes += [extra.output for extra in result.extras if extra.name == PENALTY] + result.evidence
    row = {"submission": who.name}
    row |= {"score": f"{result.score:g}", "max_score": f"{result.max_score:g}"}
    row |= {mark.name: f"{mark.score:g}" if mark.graded else "" for mark in result.marks}
    row |= {"student_id": who.student_id, "late": "yes" * who.late, "notes": " ".join(notes)}
    return row | result.cells


def _blanket_failures(marks: list[Mark]) -> list[str]:
    """Give the reason wherever code ran out of time, or a file earned nothing at all."""
    notes = [f"{mark.name}: timed out." for mark in marks if mark.output.startswith("Timed out")]
    for file in dict.fromkeys(mark.file for mark in marks if mark.file != ANSWERS):
        own = [mark for mark in marks if mark.file == file]
        if own[0].output and not any(m.share or " is missing." in m.output for m in own):
            notes.append(f"{file.removesuffix('.py')} earns nothing: {_gist(own[0].output)}")
    return notes


def _gist(output: str) -> str:
    if not output.startswith("Input:"):
        return output.partition("\n")[0].removeprefix(CAUSE)
    exception = re.search(r"(?m)^Actual: +(\w+(Error|Exception): .*)", output)
    return exception[1] if exception else "its results are wrong."
