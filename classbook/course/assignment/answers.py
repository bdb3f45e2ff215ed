"""answers.toml, in which a student answers the written problems: writing it, and marking it."""

import json
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from classbook.course.checking.published import ANSWERS
from classbook.text import decode

TOLERANCE = 0.01
QUOTES = re.compile(r"[\"'\\\u201c\u201d\u2018\u2019]")
BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
SIGNS = str.maketrans("\u2212\u2013\u2044,", "--/.", " _")
# Not TOML's own grammar, which has no place for a bare 1/4, 25% or word.
TITLE = re.compile(r"\s*\[(.+?)\]\s*(#.*)?")
ANSWER = re.compile(r'\s*("(?:[^"\\]|\\.)*"|[^=#]+?)\s*=([^#]*)(#.*)?')
NUMBER = re.compile(r"([-+]?[\d.]+(?:e[-+]?\d+)?)(?:/([\d.]+))?(%?)")
YES_OR_NO = {True: ("true", "yes"), False: ("false", "no")}


def blank_answers(student_id: str, sheet: dict[str, dict]) -> str:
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
        lines += [f'{quoted(name)} = ""' for name in problem["answers"]]
    return "\n".join([*lines, ""])


def _bare(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", QUOTES.sub("", text)).split())


def read_answers(content: bytes) -> dict[tuple[str, str], str]:
    """Return each answer by its problem's title and its name. The ID has no title."""
    answers, title = {}, ""
    for line in decode(content, errors="replace").splitlines():
        if found := TITLE.fullmatch(line):
            title = _bare(found[1])
        elif (found := ANSWER.fullmatch(line)) and _bare(found[2]):
            answers[title, _bare(found[1])] = _bare(found[2])
    return answers


def is_blank(content: bytes) -> bool:
    return read_answers(content).keys() <= {("", "student_id")}


def whose_sheet(answers: dict, known_as: Sequence[str], sheets: dict) -> tuple[str | None, str]:
    """Return the ID to mark by, and any note. The download's word beats the file's."""
    claimed, own = answers.get(("", "student_id")), [name for name in known_as if name in sheets]
    if own and claimed not in own:
        note = f"{ANSWERS} is that of {claimed}, and was marked against the problems of {own[0]}."
        return own[0], note if claimed else ""
    if claimed in sheets:
        return claimed, "" if own else f"Only {ANSWERS} says that this is the work of {claimed}."
    return None, f"{ANSWERS} has no student_id that is on the roster."


def mark_problem(problem: dict, answers: dict) -> tuple[float, str]:
    """Return the share of a problem's answers that are right, and the feedback."""
    loosely = {(title.casefold(), name.casefold()): text for (title, name), text in answers.items()}
    lines, right = [], 0
    for name, expected in problem["answers"].items():
        key = _bare(problem["title"]), _bare(name)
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
    """A number may be 0.25, 0,25, 1/4, 25% or 2.5e-1, and may follow its working and an "=".
    What 1,250 or 1 1/4 means is in doubt, so they are no numbers."""
    given = given.casefold().rstrip(".")
    if isinstance(expected, bool):
        return given in YES_OR_NO[expected]
    if isinstance(expected, str):
        return given == _bare(expected).casefold().rstrip(".")
    last = re.sub(r" ?[*x\xd7] ?10\^", "e", re.split(r"[=~\u2248]", given)[-1])
    found = NUMBER.fullmatch(last.translate(SIGNS))
    if not found or re.search(r"(?<!\d)[1-9]\d{0,2},\d{3}(?!\d)|\d \d", last):
        return None
    try:
        value = Decimal(found[1])  # A float would take 2**53 + 1 for 2**53.
        if found[2] or found[3]:
            value /= Decimal(found[2] or 1) * (100 if found[3] else 1)
    except ArithmeticError:
        return None
    if isinstance(expected, int):
        return value == expected
    return abs(float(value) - expected) <= TOLERANCE * abs(expected) + 1e-12
