"""One result as text, for the instructor or for the student, and as the student's page."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from textwrap import indent

from classbook.course.assignment.rubric import HIDDEN
from classbook.course.checking.drawing import Drawing
from classbook.course.checking.findings import Mark, report_lines
from classbook.course.checking.page import Page, PicturePair
from classbook.course.checking.published import Assignment
from classbook.course.checking.verdicts import Status
from classbook.course.marking.result import Result
from classbook.course.submissions.submission import Submission
from classbook.files import printable

MARGIN = " " * 15
MAX_NAME_LENGTH = 60
NOT_SHOWN = "checks that are not shown"


def _parts(result: Result, for_student: bool) -> tuple[list[str], list[Mark], list[Mark]]:
    """Return the notes, the marks to show, and those that the rubric hides from a student.

    What a note says is not said again beside a check.
    """
    hidden = [mark for mark in result.marks if for_student and mark.visibility == HIDDEN]
    shown = [mark for mark in result.marks if mark not in hidden]
    missing = {mark.verdict.output for mark in shown if mark.verdict.status is Status.MISSING}
    notes = [note.text for note in result.notes if not (for_student and note.private)]
    notes = [note for note in notes if note not in missing]
    for place, mark in enumerate(shown):
        if mark.verdict.output in notes:
            shown[place] = replace(mark, verdict=replace(mark.verdict, output=""))
    return notes, shown, hidden


def report(result: Result, for_student: bool = False) -> str:
    """A student's copy leaves out the private notes, and the checks that the rubric hides."""
    notes, shown, hidden = _parts(result, for_student)
    lines = [f"Note: {note}" for note in notes]
    lines += report_lines(shown, _line, MARGIN)
    if hidden:
        lines.append(_subtotal(hidden, NOT_SHOWN))
    if result.extras:
        lines += ["", _subtotal(result.marks, "automatic points, as above")]
    for extra in result.extras:
        lines.append(_line("", extra.score, extra.points or None, extra.name))
        if extra.output:
            lines.append(indent(extra.output, MARGIN))
    if result.entries and result.entries.comment:
        lines.append(f"Comment: {result.entries.comment}")
    return printable("\n".join([*lines, f"Total: {result.score:g}/{result.max_score:g}\n"]))


def page(result: Result, sources: Mapping[str, bytes], assignments: Sequence[Assignment]) -> str:
    """Return what `check.py --html` would, for the graded files and with the markers' points."""
    notes, shown, hidden = _parts(result, for_student=True)
    if result.entries and result.entries.comment:
        notes.append(f"Comment: {result.entries.comment}")
    further = []
    if hidden:
        further.append((_amount(*_sums(hidden)), NOT_SHOWN))
    for extra in result.extras:
        words = f"{extra.name}: {extra.output}" if extra.output else extra.name
        further.append((_amount(extra.score, extra.points or None), words))
    only = result.submission.only  # A regrade of some files draws no picture of the others.
    absent = Drawing(problem="Not handed in.")
    pictures = [
        PicturePair.of(assignment, picture, result.drawings.get(picture.name, absent))
        for assignment in assignments
        for picture in assignment.pictures
        if not picture.hidden and (not only or picture.file in only)
    ]
    title = ", and ".join(assignment.settings["title"] for assignment in assignments)
    headings = {file: name for each in assignments for file, name in each.file_names.items()}
    totals = result.score, result.max_score
    return Page(title, *totals, shown, sources, pictures, notes, further, headings).html()


def _sums(marks: list[Mark]) -> tuple[float, float]:
    return sum(mark.score for mark in marks), sum(mark.points for mark in marks)


def _subtotal(marks: list[Mark], name: str) -> str:
    return _line("", *_sums(marks), name)


def _amount(score: float, points: float | None) -> str:
    return f"{score:+g}" if points is None else f"{score:g}/{points:g}"


def _line(status: str, score: float, points: float | None, name: str) -> str:
    return f"{status:6} {_amount(score, points):>6}  {name}"


def feedback_names(submissions: Sequence[Submission]) -> list[str]:
    """Return the start of a file name for each student, distinct even if capitals do not count."""
    names = []
    taken = Counter[str]()
    for each in submissions:
        whole = each.name if each.student_id in each.name else f"{each.name}_{each.student_id}"
        name = re.sub(r"[^\w.-]+", "_", whole).strip("._-")[-MAX_NAME_LENGTH:] or "student"
        taken[name.casefold()] += 1
        count = taken[name.casefold()]
        names.append(name if count == 1 else f"{name} ({count})")
    return names
