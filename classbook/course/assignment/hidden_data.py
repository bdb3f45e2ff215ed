"""Which data files only the hidden checks read, as far as the code's strings show."""

import ast
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatch
from pathlib import Path

from classbook.course.assignment.cutting import checks_code, without_checks
from classbook.course.assignment.data_files import Listing
from classbook.course.assignment.key import packed
from classbook.course.checking.declaring import Check, InsideFunction
from classbook.course.checking.naming import path_pieces, spelt_length
from classbook.course.checking.notebooks import parse
from classbook.course.checking.published import Assignment
from classbook.course.checking.statements import arguments_of

LIKE_A_PATH = re.compile(r"/|\.[a-z]")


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
    in_all_checks = _strings(_nodes(checks_code(files).values()))
    in_shown_checks = _strings(_nodes(shown_code))
    students_nodes = _nodes(students_code)
    in_students_code = _possible_paths(students_nodes)
    students_strings = _strings(students_nodes)
    public = in_shown_checks | students_strings
    data = [name for name in assignment.given if not name.endswith(".py")]
    hand_out = Listing(assignment.settings.get("hand_out", []))

    def is_withheld(path: str) -> bool:
        if hand_out.names(path) or any(_is_named_by(text, path, data) for text in public):
            return False
        # A folder in `hand_out` counts as a string of the students' code. So listing "data" does
        # not release data/test.csv if a hidden check names that file.
        students = in_students_code | hand_out.covering(path)
        # Their `load("train")` may find data/train by a default, as in `root="data"`.
        top, *inner = Path(path).with_suffix("").parts
        if top in students_strings and students.intersection(inner):
            students.add(top)
        return _needs_hidden_strings(path, in_all_checks, in_shown_checks, students)

    return list(filter(is_withheld, data))


def _nodes(sources: Iterable[bytes]) -> list[ast.AST]:
    return [node for source in sources for node in ast.walk(parse(source))]


def _strings(nodes: Sequence[ast.AST]) -> set[str]:
    """Leave out docstrings, as prose may well name a file to say that students do not get it."""
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = (n for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)
    return {node.value for node in constants if isinstance(node.value, str)}


def _possible_paths(nodes: Sequence[ast.AST]) -> set[str]:
    """Return the strings that look like paths, and those that may be built into one.

    Those reach an f-string that looks like a path, or one of the code's own functions, directly or
    as a loop's values. So `load("test")` may lead to data/test.csv, but `label="test"` does not.
    """
    functions = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    pieces: list[ast.AST] = []
    for node in nodes:
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in functions:
            pieces += arguments_of(node)
        elif isinstance(node, ast.JoinedStr) and LIKE_A_PATH.search(ast.unparse(node)):
            pieces += [each.value for each in node.values if isinstance(each, ast.FormattedValue)]
    variables = {piece.id for piece in pieces if isinstance(piece, ast.Name)}
    for loop in (node for node in nodes if isinstance(node, ast.For | ast.comprehension)):
        if ast.unparse(loop.target) in variables:
            pieces += getattr(loop.iter, "elts", ())
    return _strings(pieces) | set(filter(LIKE_A_PATH.search, _strings(nodes)))


def _needs_hidden_strings(path: str, every: set[str], shown: set[str], students: set[str]) -> bool:
    """Say whether the hidden checks' strings match more of a path than the public ones do.

    The three sets hold the strings of all the checks, of the shown ones, and of the students' code.
    A path may be built from pieces. If a loader reads f"data/{split}.csv", the shown checks match
    "data/" and ".csv" of data/test.csv, and a hidden `load("test")` matches the rest.
    """
    hidden_only = every - shown - students
    if path in hidden_only:
        return True
    shown_pieces = path_pieces(shown)
    students_pieces = path_pieces(students)
    # A hidden "data/*.npy" claims those files, unless public code has some part of their names.
    fits_a_wildcard = any(fnmatch(path, text) for text in filter(LIKE_A_PATH.search, hidden_only))
    if fits_a_wildcard and not spelt_length(shown_pieces | students_pieces, Path(path).name):
        return True
    # An ending such as ".csv" tells no file from another.
    without_endings = {piece for piece in path_pieces(every) if not piece.startswith(".")}
    checks_pieces = shown_pieces | without_endings

    def matches_more(pieces: set[str], than: set[str]) -> bool:
        return spelt_length(pieces, path) > spelt_length(than, path)

    hidden_add_to_shown = matches_more(checks_pieces, than=shown_pieces)
    # If the students' code builds the whole path itself, it needs the file.
    checks_add_to_students = matches_more(checks_pieces | students_pieces, than=students_pieces)
    return hidden_add_to_shown and checks_add_to_students


def _is_named_by(text: str, path: str, every_path: Sequence[str]) -> bool:
    """Say whether a string ends in a file's path, or in its name if no other file has that."""
    name = Path(path).name
    has_namesake = any(Path(other).name == name for other in every_path if other != path)
    return f"/{text}".replace("\\", "/").endswith(f"/{path if has_namesake else name}")
