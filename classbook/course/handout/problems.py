"""The folder of written problems that each student gets."""

import re
from pathlib import Path

from classbook.course.assignment.answers import blank_answers
from classbook.course.checking.published import ANSWERS
from classbook.course.submissions.roster import read_roster
from classbook.errors import InputError
from classbook.progress import progress
from classbook.reading.options import Reading
from classbook.report.pdf import compile_pdf

FOLDER_NAME = re.compile(r"\w[\w@.+ -]{0,99}")


def roster_ids(path: Path, options: Reading) -> list[str]:
    """Return a roster's IDs, each of which must be able to name a folder."""
    people = read_roster(path, options).people
    for each in people:
        if not FOLDER_NAME.fullmatch(each.id):
            raise InputError(
                f"{path}, row {each.rows[0]}: the ID {each.id!r} cannot name a folder."
            )
    return [each.id for each in people]


def sheet_files(sheets: dict[str, dict], title: str, points: dict[str, float]) -> dict:
    """Return each student's PDF and answers file. Neither file holds the right answers."""
    files: dict[str, str | bytes] = {}
    for student_id, sheet in progress(sheets.items(), "writing the problems"):
        problems = [
            {"title": each["title"], "points": f"{points[name]:g}", "names": [*each["answers"]]}
            | {"paragraphs": each["question"].strip("\n").split("\n\n")}
            for name, each in sheet.items()
        ]
        values = {"title": title, "student": student_id, "problems": problems}
        files[f"problems/{student_id}/problems.pdf"] = compile_pdf("sheet.typ", values, {})
        files[f"problems/{student_id}/{ANSWERS}"] = blank_answers(student_id, sheet)
    return files
