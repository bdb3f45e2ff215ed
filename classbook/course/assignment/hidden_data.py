"""Which data files only the hidden checks read, as far as the code's strings show."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from classbook.course.assignment.cutting import checks_code, without_checks
from classbook.course.assignment.key import packed
from classbook.course.assignment.publishing import PRIVATE_NAME
from classbook.course.checking.declaring import Check, InsideFunction
from classbook.course.checking.naming import path_pieces, spelt_length, strings_in
from classbook.course.checking.published import Assignment


def withheld_files(
    assignment: Assignment, hidden: Sequence[Check], spared: Sequence[InsideFunction] = ()
) -> list[str]:
    """Return the data files that hidden checks may read, and that nothing in the kit names."""
    if not hidden:
        return []
    held = packed(assignment)
    shown_code = list(without_checks(assignment, held, hidden, spared).code.values())
    students_code = [held[name] for name in assignment.given if name.endswith(".py")]
    students_code += [text.encode() for text in assignment.settings["skeletons"].values()]
    in_all_checks = strings_in(checks_code(held).values())
    in_shown_checks = strings_in(shown_code)
    in_students_code = strings_in(students_code)
    notebooks = map(str.encode, assignment.notebooks.values())
    kit_code = _as_text([*shown_code, *students_code, *notebooks])
    readme = _as_text([assignment.read("README.md")])
    data = [name for name in assignment.given if not name.endswith(".py")]

    def is_public(path: str) -> bool:
        # A README may well name the secret labels, to say that students do not get them.
        is_in_readme = _is_named_in(readme, path, data) and not PRIVATE_NAME.search(path)
        return is_in_readme or _is_named_in(kit_code, path, data)

    return [
        path
        for path in data
        if _is_spelt_by_hidden(path, in_all_checks, in_shown_checks, in_students_code)
        and not is_public(path)
    ]


def _is_spelt_by_hidden(path: str, every: set[str], shown: set[str], students: set[str]) -> bool:
    """Say whether it takes the hidden checks' strings to spell as much of a path as any code does.

    Code may build a path from pieces. With a loader that reads f"data/{split}.csv", a hidden
    `load("test")` spells more of data/test.csv than the shown checks do. The three sets hold the
    strings of all the checks, of the shown ones, and of the code that students are given.
    """
    if path in every - shown - students:
        return True
    # An ending such as ".csv" tells no file from another.
    further = {piece for piece in path_pieces(every) if not piece.startswith(".")}
    shown_pieces = path_pieces(shown)
    students_pieces = path_pieces(students)
    all_pieces = shown_pieces | further
    checks_spell_more = spelt_length(all_pieces, path) > spelt_length(shown_pieces, path)
    most = spelt_length(all_pieces | students_pieces, path)
    return checks_spell_more and most > spelt_length(students_pieces, path)


def _as_text(files: Sequence[bytes]) -> str:
    return unquote(b" ".join(files).decode(errors="replace"))


def _is_named_in(text: str, path: str, every_path: Sequence[str]) -> bool:
    """Say whether a text has a file's whole path, or its bare name if no other file has that."""
    name = Path(path).name
    has_namesake = any(Path(other).name == name for other in every_path if other != path)
    if has_namesake:  # The path must not be the end of a longer one.
        return bool(re.search(rf"(?<![\w-])(?<![\w-]/){re.escape(path)}(?![\w-])", text))
    return bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text))
