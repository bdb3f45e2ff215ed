"""answers.toml, in which a student answers the written problems: writing it, and marking it."""

import json
import re
from collections.abc import Sequence

from classbook.course.checking.answers import as_choice, as_number, bare, entries
from classbook.course.checking.published import ANSWERS
from classbook.text import decode

TOLERANCE = 0.01
BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
YES_OR_NO = {True: ("true", "yes"), False: ("false", "no")}


def blank_answers(student_id: str, sheet: dict[str, dict]) -> str:
    """Return the answers.toml that a student fills in."""

    def quoted(name: str) -> str:
        return name if BARE_KEY.fullmatch(name) else json.dumps(name, ensure_ascii=False)

    lines = [
        '# Put each answer between its quotation marks, as in "0.25", "1/4" or "25%".',
        f"# A number must be within {TOLERANCE:.0%} of the right one, and a count must be exact.",
        "# Hand this file in.",
        f"student_id = {json.dumps(student_id, ensure_ascii=False)}",
    ]
    for problem in sheet.values():
        lines += ["", f"[{quoted(problem['title'])}]"]
        for name in problem["answers"]:
            choices = problem.get("choices", {}).get(name)
            offer = f"  # one of: {', '.join(choices)}" if choices else ""
            lines.append(f'{quoted(name)} = ""{offer}')
    return "\n".join([*lines, ""])


def read_answers(content: bytes) -> dict[tuple[str, str], str]:
    """Return each answer by its problem's title and its name. The ID has no title."""
    found = entries(decode(content, errors="replace"))
    return {(title, name): given for title, name, given in found if given}


def is_blank(content: bytes) -> bool:
    """Say whether an answers.toml holds no answer."""
    return read_answers(content).keys() <= {("", "student_id")}


def whose_sheet(answers: dict, known_as: Sequence[str], sheets: dict) -> tuple[str | None, str]:
    """Return the ID to mark by, and any note.

    `known_as` holds the student's IDs from the download. They beat the ID that the file claims.
    """
    typed = answers.get(("", "student_id"))
    # What was typed has been made `bare`, which drops the apostrophe of o'brien.
    ids_by_bare_form = {bare(id): id for id in sheets}
    claimed = typed if typed in sheets else ids_by_bare_form.get(typed or "", typed)
    own = [name for name in known_as if name in sheets]
    if own and claimed not in own:
        note = f"{ANSWERS} is that of {claimed}, and was marked against the problems of {own[0]}."
        return own[0], note if claimed else ""
    if claimed in sheets:
        return claimed, "" if own else f"Only {ANSWERS} says that this is the work of {claimed}."
    return None, f"{ANSWERS} has no student_id that is on the roster."


def mark_problem(problem: dict, answers: dict) -> tuple[float, str]:
    """Return the share of a problem's answers that are right, and the feedback."""
    loosely = {(title.casefold(), name.casefold()): text for (title, name), text in answers.items()}
    lines = []
    right = 0
    for name, expected in problem["answers"].items():
        key = bare(problem["title"]), bare(name)
        given = answers.get(key) or loosely.get((key[0].casefold(), key[1].casefold()), "")
        given = given or answers.get(("", name), "")
        good = _is_right(given, expected)
        found = {True: "is right", False: "is wrong", None: "cannot be read as one number"}[good]
        shown = f"{expected:.4g}" if isinstance(expected, float) else expected
        found = f"{given[:60]} {found}" if given else "no answer"
        lines.append(f"{name}: {found}." if good else f"{name}: {found}. The answer is {shown}.")
        right += bool(good)
    return right / len(lines), "\n".join([*lines, f"Solution: {problem['solution']}"])


def _is_right(given: str, expected: str | float) -> bool | None:
    """None says that a number is asked for, and none is given."""
    if isinstance(expected, bool):
        return as_choice(given) in YES_OR_NO[expected]
    if isinstance(expected, str):
        return as_choice(given) == as_choice(expected)
    value = as_number(given)
    if value is None:
        return None
    if isinstance(expected, int):
        return value == expected
    return abs(float(value) - expected) <= TOLERANCE * abs(expected) + 1e-12
