"""answers.toml, in which a student answers the written problems: writing it, and marking it."""

import json
import re
import unicodedata
from collections.abc import Sequence

from classbook.course.checking.published import ANSWERS

TOLERANCE = 0.01
QUOTES = "\"'\\\u201c\u201d\u2018\u2019"
# Not TOML's own grammar, which has no place for a bare 1/4, 25% or word.
TITLE = re.compile(r"\s*\[(.+?)\]\s*(#.*)?")
ANSWER = re.compile(r'\s*("(?:[^"\\]|\\.)*"|[^=#]+?)\s*=([^#]*)(#.*)?')
NUMBER = re.compile(r"([-+]?[\d.]+(?:e[-+]?\d+)?)(?:/([\d.]+))?(%?)")
YES_OR_NO = {True: ("true", "yes"), False: ("false", "no")}


def blank_answers(student_id: str, sheet: dict[str, dict]) -> str:
    def quoted(name: str) -> str:
        return (
            name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name, ensure_ascii=False)
        )

    lines = [
        '# Put each answer between its quotation marks, as in "0.25", "1/4" or "25%".',
        f"# A number must be within {TOLERANCE:.0%} of the right one. Hand this file in.",
        f"student_id = {json.dumps(student_id, ensure_ascii=False)}",
    ]
    for problem in sheet.values():
        lines += ["", f"[{quoted(problem['title'])}]"]
        lines += [f'{quoted(name)} = ""' for name in problem["answers"]]
    return "\n".join([*lines, ""])


def _bare(text: str) -> str:
    return " ".join(
        unicodedata.normalize("NFKC", re.sub(f"[{re.escape(QUOTES)}]", "", text)).split()
    )


def read_answers(content: bytes) -> dict[tuple[str, str], str]:
    """Return each answer by its problem's title and its name. The ID has no title."""
    answers, title = {}, ""
    for line in content.decode("utf-8-sig", errors="replace").splitlines():
        if found := TITLE.fullmatch(line):
            title = _bare(found[1])
        elif (found := ANSWER.fullmatch(line)) and _bare(found[2]):
            answers[title, _bare(found[1])] = _bare(found[2])
    return answers


def whose_sheet(answers: dict, known_as: Sequence[str], sheets: dict) -> tuple[str | None, str]:
    """Return the ID to mark by, and any note. The download's word beats the file's."""
    claimed, own = answers.get(("", "student_id")), [name for name in known_as if name in sheets]
    if own and claimed not in own:
        note = f"{ANSWERS} is that of {claimed}, and was marked against the problems of {own[0]}."
        return own[0], note * bool(claimed)
    if claimed in sheets:
        return claimed, f"Only {ANSWERS} says that this is the work of {claimed}." * (not own)
    return None, f"{ANSWERS} has no student_id that is on the roster, or is not UTF-8 text."


def mark_problem(problem: dict, answers: dict) -> tuple[float, str]:
    """Return the share of a problem's answers that are right, and the feedback."""
    lines, right = [], 0
    for name, expected in problem["answers"].items():
        given = answers.get((_bare(problem["title"]), _bare(name)), answers.get(("", name), ""))
        is_number = not isinstance(expected, str | bool)
        if not is_number:
            choices = YES_OR_NO[expected] if isinstance(expected, bool) else [_bare(expected)]
            good = given.casefold().rstrip(".") in [each.casefold().rstrip(".") for each in choices]
        else:
            value = _number(given)
            good = value is not None and abs(value - expected) <= TOLERANCE * abs(expected) + 1e-12
        unread = "cannot be read as one number" if is_number and value is None else "is wrong"
        found = f"{given[:60]} {'is right' if good else unread}" if given else "no answer"
        lines.append(f"{name}: {found}." + f" The answer is {_shown(expected)}." * (not good))
        right += good
    return right / len(lines), "\n".join([*lines, f"Solution: {problem['solution']}"])


def _shown(answer: object) -> str:
    return f"{answer:.4g}" if isinstance(answer, float) else str(answer)


def _number(text: str) -> float | None:
    """Read 0.25, 0,25, 1/4, 25% or 2.5e-1. What 1,250 means is in doubt, so it is no number."""
    if re.search(r"(?<!\d)[1-9]\d{0,2},\d{3}(?!\d)|\d \d", text):
        return None
    signs = str.maketrans({"\u2212": "-", "\u2044": "/", ",": ".", " ": None, "_": None})
    found = NUMBER.fullmatch(text.lower().translate(signs))
    try:
        return float(found[1]) / float(found[2] or 1) / (100 if found[3] else 1) if found else None
    except (ValueError, ZeroDivisionError):
        return None
