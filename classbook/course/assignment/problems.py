"""Drawing each student's own version of the written problems."""

from collections.abc import Sequence
from hashlib import sha256
from math import isfinite
from numbers import Real

import numpy as np

from classbook.course.checking.answers import Form
from classbook.course.checking.declaring import Check
from classbook.course.checking.published import Assignment
from classbook.errors import InputError


def draw_sheets(assignment: Assignment, seed: int, ids: Sequence[str]) -> dict[str, dict]:
    """Return, for each ID and each problem's column, its question, answers and solution."""
    sheets = {id: {each.name: _draw(each, seed, id) for each in assignment.problems} for id in ids}
    for problem in assignment.problems:
        if any(_draw(problem, seed, id) != sheets[id][problem.name] for id in ids):
            fault = "is not repeatable. Take all that is random from `rng`."
            raise InputError(f'{problem.where}: "{problem.title}" {fault}')
    return sheets


def answer_forms(assignment: Assignment) -> dict[str, dict[str, Form]]:
    """Return what kind of answer each problem asks for, which students may know."""
    forms = {}
    for problem in assignment.problems:
        answers = _draw(problem, 0, "")["answers"]
        kinds = {n: "text" if isinstance(a, str | bool) else "number" for n, a in answers.items()}
        forms[problem.title] = kinds | problem.choices
    return forms


def _draw(problem: Check, seed: int, student_id: str) -> dict:
    own = int.from_bytes(sha256(f"{student_id}\n{problem.title}".encode()).digest())
    match problem.test(np.random.default_rng([seed, own])):
        case (str(question), dict(answers), str(solution)) if answers:
            answers = {str(name): _answer(value, problem) for name, value in answers.items()}
            texts = {"title": problem.title, "question": question, "solution": solution}
            for name, offered in problem.choices.items():
                if str(answers.get(name)) not in offered:
                    raise InputError(f"{problem.where}: {name}'s answer is none of its choices.")
            return texts | {"answers": answers, "choices": problem.choices}
    raise InputError(f"{problem.where}: return a question, a dict of answers, and a solution.")


def _answer(value: object, problem: Check) -> object:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, str | int):
        return value
    if isinstance(value, Real) and isfinite(value):
        return float(value)
    raise InputError(f"{problem.where}: an answer is a finite number or a text, not {value!r}.")
