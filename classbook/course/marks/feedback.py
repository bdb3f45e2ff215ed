"""One result as text, for the instructor or for the student."""

import re
from collections import Counter
from collections.abc import Sequence
from textwrap import indent

from classbook.course.grading.grader import Result
from classbook.course.grading.submission import Submission
from classbook.files import printable

MARGIN = " " * 15


def report(result: Result, for_student: bool = False) -> str:
    """A student's copy leaves out the evidence, and the checks that the rubric keeps hidden."""
    notes = result.notes + result.evidence * (not for_student)
    lines, previous = [f"Note: {note}" for note in notes], ""
    hidden = [mark for mark in result.marks if for_student and mark.visibility == "hidden"]
    for mark in (mark for mark in result.marks if mark not in hidden):
        status = mark.as_test()["status"] if mark.graded else "-"
        lines.append(_line(status, mark.score, mark.points, mark.name))
        if mark.output and mark.output not in result.notes:
            repeats = mark.share < 1 and mark.output == previous
            lines.append(indent("The same cause." if repeats else mark.output, MARGIN))
        previous = mark.output
    if hidden:
        sums = sum(mark.score for mark in hidden), sum(mark.points for mark in hidden)
        lines.append(_line("", *sums, "checks that are not shown"))
    if result.extras:
        automatic = Result(result.submission, result.marks, [])
        lines += ["", _line("", automatic.score, automatic.max_score, "automatic points, as above")]
    for extra in result.extras:
        lines += [_line("", extra.score, extra.points or None, extra.name)]
        lines += [indent(extra.output, MARGIN)] * bool(extra.output)
    if comment := result.cells.get("comment"):
        lines.append(f"Comment: {comment}")
    return printable("\n".join([*lines, f"Total: {result.score:g}/{result.max_score:g}\n"]))


def _line(status: str, score: float, points: float | None, name: str) -> str:
    amount = f"{score:+g}" if points is None else f"{score:g}/{points:g}"
    return f"{status:6} {amount:>6}  {name}"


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
