"""Each student's own version of the written problems."""

import re
from collections.abc import Sequence
from hashlib import sha256
from math import isfinite
from numbers import Real
from pathlib import Path

import numpy as np

from classbook.course.checking.declaring import Check
from classbook.course.checking.published import ANSWERS, Assignment
from classbook.course.grading.answers import blank_answers
from classbook.course.students.roster import read_roster
from classbook.errors import InputError
from classbook.progress import progress
from classbook.reading.options import Reading
from classbook.report.pdf import compile_pdf

FOLDER_NAME = re.compile(r"\w[\w@.+ -]{0,99}")


def roster_ids(path: Path, options: Reading) -> list[str]:
    people = read_roster(path, options)[1]
    for each in people:
        if not FOLDER_NAME.fullmatch(each.id):
            raise InputError(f"{path}, row {each.row}: the ID {each.id!r} cannot name a folder.")
    return [each.id for each in people]


def draw_sheets(assignment: Assignment, seed: int, ids: Sequence[str]) -> dict[str, dict]:
    """Return, for each ID and each problem's column, its question, answers and solution."""
    sheets = {id: {each.name: _draw(each, seed, id) for each in assignment.problems} for id in ids}
    for problem in assignment.problems:
        if any(_draw(problem, seed, id) != sheets[id][problem.name] for id in ids):
            fault = "is not repeatable. Take all that is random from `rng`."
            raise InputError(f'{problem.where}: "{problem.title}" {fault}')
    return sheets


def _draw(problem: Check, seed: int, student_id: str) -> dict:
    own = int.from_bytes(sha256(f"{student_id}\n{problem.title}".encode()).digest())
    match problem.test(np.random.default_rng([seed, own])):
        case (str(question), dict(answers), str(solution)) if answers:
            answers = {str(name): _answer(value, problem) for name, value in answers.items()}
            texts = {"title": problem.title, "question": question, "solution": solution}
            return texts | {"answers": answers}
    raise InputError(f"{problem.where}: return a question, a dict of answers, and a solution.")


def _answer(value: object, problem: Check) -> object:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, str | int):
        return value
    if isinstance(value, Real) and isfinite(value):
        return float(value)
    raise InputError(f"{problem.where}: an answer is a finite number or a text, not {value!r}.")


def sheet_files(sheets: dict[str, dict], title: str, points: dict[str, float]) -> dict:
    """Return each student's PDF and answers file. Neither is given an answer."""
    files: dict[str, str | bytes] = {}
    for student_id, sheet in progress(sheets.items(), "writing the problems"):
        problems = [
            {"title": each["title"], "points": f"{points[column]:g}", "names": [*each["answers"]]}
            | {"paragraphs": each["question"].strip("\n").split("\n\n")}
            for column, each in sheet.items()
        ]
        values = {"title": title, "student": student_id, "problems": problems}
        files[f"problems/{student_id}/problems.pdf"] = compile_pdf("sheet.typ", values, {})
        files[f"problems/{student_id}/{ANSWERS}"] = blank_answers(student_id, sheet)
    return files
