"""Results as text: the gradebook of a class, and the feedback for one student."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from textwrap import indent

from classbook.course.checking.failures import CAUSE
from classbook.course.grading.grader import Mark, Result
from classbook.course.grading.submission import Submission
from classbook.files import as_cell, csv_text


def gradebook(results: Sequence[Result]) -> str:
    checks = [mark.name for mark in results[0].marks]
    rows = [["submission", "score", "max_score", *checks, "student_id", "late", "notes"]]
    for result in results:
        who, notes = result.submission, " ".join(result.notes + _blanket_failures(result.marks))
        scores = [f"{mark.score:g}" if mark.graded else "" for mark in result.marks]
        totals = f"{result.score:g}", f"{result.max_score:g}"
        about = as_cell(who.student_id), "yes" if who.late else "", as_cell(notes)
        rows.append([as_cell(who.name), *totals, *scores, *about])
    return csv_text(lambda file, **style: csv.writer(file, **style).writerows(rows))


def _blanket_failures(marks: list[Mark]) -> list[str]:
    """Give the reason wherever code ran out of time, or a file earned nothing at all."""
    files: dict[str, list[Mark]] = {}
    for mark in marks:
        files.setdefault(mark.name.partition(":")[0], []).append(mark)
    notes = [f"{mark.name}: timed out." for mark in marks if mark.output.startswith("Timed out")]
    files.pop("problem", None)  # which is no file
    for name, own in files.items():
        if not any(mark.share or " is missing." in mark.output for mark in own):
            notes.append(f"{name} earns nothing: {_gist(own[0].output)}")
    return notes


def _gist(output: str) -> str:
    if not output.startswith("Input:"):
        return output.partition("\n")[0].removeprefix(CAUSE)
    exception = re.search(r"(?m)^Actual: +(\w+(Error|Exception): .*)", output)
    return exception[1] if exception else "its results are wrong."


def report(result: Result, for_student: bool = False) -> str:
    """Lay out one result. A student's copy leaves out what the rubric keeps hidden."""
    lines, previous = [f"Note: {note}" for note in result.notes], ""
    for mark in result.marks:
        if for_student and mark.visibility == "hidden":
            continue
        status = mark.as_test()["status"] if mark.graded else "-"
        lines.append(f"{status:6} {f'{mark.score:g}/{mark.points:g}':>6}  {mark.name}")
        if mark.output and mark.output not in result.notes:
            repeats = mark.share < 1 and mark.output == previous
            lines.append(indent("The same cause." if repeats else mark.output, " " * 15))
        previous = mark.output
    return "\n".join([*lines, f"Total: {result.score:g}/{result.max_score:g}\n"])


def feedback_names(submissions: Sequence[Submission]) -> list[str]:
    """Return a file name for each student, distinct even where capitals do not count."""
    names, taken = [], Counter[str]()
    for each in submissions:
        whole = each.name if each.student_id in each.name else f"{each.name}_{each.student_id}"
        name = re.sub(r"[^\w.-]+", "_", whole).strip("._-")[-60:] or "student"
        taken[name.casefold()] += 1
        count = taken[name.casefold()]
        names.append(f"{name}.txt" if count == 1 else f"{name} ({count}).txt")
    return names
