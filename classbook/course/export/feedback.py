"""One result as text, for the instructor or for the student."""

import re
from collections import Counter
from collections.abc import Sequence
from textwrap import indent

from classbook.course.marking.result import Mark, Result
from classbook.course.submissions.submission import Submission
from classbook.files import printable

MARGIN = " " * 15
MAX_NAME_LENGTH = 60


def report(result: Result, for_student: bool = False) -> str:
    """A student's copy leaves out the private notes, and the checks that the rubric hides."""
    notes = [note.text for note in result.notes if not (for_student and note.private)]
    hidden = [mark for mark in result.marks if for_student and mark.visibility == "hidden"]
    lines = [f"Note: {note}" for note in notes]
    lines += _checks([mark for mark in result.marks if mark not in hidden], notes)
    if hidden:
        lines.append(_subtotal(hidden, "checks that are not shown"))
    if result.extras:
        lines += ["", _subtotal(result.marks, "automatic points, as above")]
    for extra in result.extras:
        lines.append(_line("", extra.score, extra.points or None, extra.name))
        if extra.output:
            lines.append(indent(extra.output, MARGIN))
    if result.entries and result.entries.comment:
        lines.append(f"Comment: {result.entries.comment}")
    return printable("\n".join([*lines, f"Total: {result.score:g}/{result.max_score:g}\n"]))


def _checks(marks: list[Mark], notes: list[str]) -> list[str]:
    lines = []
    previous = ""
    for mark in marks:
        status = "passed" if mark.share >= 1 else "failed"
        lines.append(
            _line(status if mark.verdict.graded else "-", mark.score, mark.points, mark.name)
        )
        output = mark.verdict.output
        if output and output not in notes:
            repeats = mark.share < 1 and output == previous
            lines.append(indent("The same cause." if repeats else output, MARGIN))
        previous = output
    return lines


def _subtotal(marks: list[Mark], name: str) -> str:
    return _line("", sum(mark.score for mark in marks), sum(mark.points for mark in marks), name)


def _line(status: str, score: float, points: float | None, name: str) -> str:
    amount = f"{score:+g}" if points is None else f"{score:g}/{points:g}"
    return f"{status:6} {amount:>6}  {name}"


def feedback_names(submissions: Sequence[Submission]) -> list[str]:
    """Return a file name for each student, distinct even where capitals do not count."""
    names = []
    taken = Counter[str]()
    for each in submissions:
        whole = each.name if each.student_id in each.name else f"{each.name}_{each.student_id}"
        name = re.sub(r"[^\w.-]+", "_", whole).strip("._-")[-MAX_NAME_LENGTH:] or "student"
        taken[name.casefold()] += 1
        count = taken[name.casefold()]
        names.append(f"{name}.txt" if count == 1 else f"{name} ({count}).txt")
    return names
