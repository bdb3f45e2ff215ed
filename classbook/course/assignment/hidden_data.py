"""Which data files only the hidden checks read, as far as the code's strings show."""

import ast
import re
from collections.abc import Sequence
from pathlib import Path

from classbook.course.assignment.cutting import checks_code, without_checks
from classbook.course.assignment.key import packed
from classbook.course.checking.declaring import Check, InsideFunction
from classbook.course.checking.naming import PATH_GAP, path_pieces, spelt_length, strings_in
from classbook.course.checking.notebooks import parse
from classbook.course.checking.published import Assignment
from classbook.course.checking.statements import arguments_of

# These keep test.csv from matching in my-test.csv, sample.test.csv or test.csv.gz.
NAME_START = r"(?<![\w-])(?<!\w\.)"
NAME_END = r"(?![\w-]|\.\w)"


def withheld_files(
    assignment: Assignment, hidden: Sequence[Check], spared: Sequence[InsideFunction] = ()
) -> list[str]:
    """Return the data files that hidden checks may read, and that no code in the kit names.

    The `spared` functions stay in the students' copy, though only hidden checks use them.
    """
    if not hidden:
        return []
    files = packed(assignment)
    shown_code = list(without_checks(assignment, files, hidden, spared).code.values())
    students_code = [files[name] for name in assignment.given if name.endswith(".py")]
    students_code += [text.encode() for text in assignment.settings["skeletons"].values()]
    in_all_checks = strings_in(checks_code(files).values())
    in_shown_checks = strings_in(shown_code)
    in_students_code = _possible_paths(students_code)
    # Prose does not count, as it may well name a file to say that students do not get it.
    kit_strings = " ".join(in_shown_checks | strings_in(students_code))
    data = [name for name in assignment.given if not name.endswith(".py")]
    return [
        path
        for path in data
        if _needs_hidden_strings(path, in_all_checks, in_shown_checks, in_students_code)
        and not _is_named_in(kit_strings, path, data)
    ]


def _possible_paths(sources: Sequence[bytes]) -> set[str]:
    """Return the strings that look like paths, and those that the code's own functions are given.

    So `load("test")` may lead to data/test.csv, but a plot's `label="test"` does not.
    """
    nodes = [node for source in sources for node in ast.walk(parse(source))]
    functions = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    found = {text for text in strings_in(sources) if PATH_GAP.search(text) or "." in text}
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        if ast.unparse(call.func).rpartition(".")[2] in functions:
            found |= {str(e.value) for e in arguments_of(call) if isinstance(e, ast.Constant)}
    return found


def _needs_hidden_strings(path: str, every: set[str], shown: set[str], students: set[str]) -> bool:
    """Say whether the hidden checks' strings match more of a path than the public ones do.

    The three sets hold the strings of all the checks, of the shown ones, and of the students' code.
    A path may be built from pieces. If a loader reads f"data/{split}.csv", the shown checks match
    "data/" and ".csv" of data/test.csv, and a hidden `load("test")` matches the rest.
    """
    if path in every - shown - students:
        return True
    shown_pieces = path_pieces(shown)
    students_pieces = path_pieces(students)
    # An ending such as ".csv" tells no file from another.
    without_endings = {piece for piece in path_pieces(every) if not piece.startswith(".")}
    checks_pieces = shown_pieces | without_endings

    def matches_more(pieces: set[str], than: set[str]) -> bool:
        return spelt_length(pieces, path) > spelt_length(than, path)

    hidden_add_to_shown = matches_more(checks_pieces, than=shown_pieces)
    # If the students' code builds the whole path itself, it needs the file.
    checks_add_to_students = matches_more(checks_pieces | students_pieces, than=students_pieces)
    return hidden_add_to_shown and checks_add_to_students


def _is_named_in(text: str, path: str, every_path: Sequence[str]) -> bool:
    """Say whether a text has a file's whole path, or its bare name if no other file has that."""
    name = Path(path).name
    has_namesake = any(Path(other).name == name for other in every_path if other != path)
    if has_namesake:  # The path must not be the end of a longer one.
        return bool(re.search(rf"{NAME_START}(?<![\w-]/){re.escape(path)}{NAME_END}", text))
    return bool(re.search(f"{NAME_START}{re.escape(name)}{NAME_END}", text))
