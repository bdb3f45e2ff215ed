"""Finding a hidden check's data in a file that students are given, and that is never cut."""

import ast
import re
from collections.abc import Iterable
from pathlib import Path

from classbook.course.assignment.program import (
    Program,
)
from classbook.course.checking.published import Assignment
from classbook.course.checking.statements import Statement, statements_of
from classbook.text import decode

# Under this name, a key's settings list the names that the solution may take from the given code.
SOLUTIONS_NAMES = "solutions_names"
MAX_SHAPE_LENGTH = 4
RANDOM_DRAW = re.compile(r"\b(default_rng|RandomState|random|random_state)\b")


def data_given_away(
    assignment: Assignment, program: Program, for_hidden: set[Statement]
) -> list[Statement]:
    """Return those of these statements that hold data in a given file, of no use to students.

    They may use whatever their own code or the solution takes from that file, whatever the prose
    names as code, and any other given function.
    """
    given = [each for each, file in program.file_of.items() if file in assignment.given]
    if for_hidden.isdisjoint(given):
        return []
    prose = " ".join([decode(assignment.read("README.md")), *assignment.notebooks.values()])
    names = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`]+`", prose))))
    names |= names_taken(assignment.settings["skeletons"].values())
    names.update(assignment.settings.get(SOLUTIONS_NAMES, ()))
    named = {each for each in given if each.binds & names}
    other_functions = {each for each in given if each.is_definition} - for_hidden
    unused = for_hidden.intersection(given) - program.with_what_they_use(named | other_functions)
    data_files = {Path(name).name for name in assignment.given if not name.endswith(".py")}
    unannounced = {name for name in data_files if name not in prose}
    return [each for each in unused if _holds_data(each, unannounced)]


def names_taken(modules: Iterable[str]) -> set[str]:
    """Return the names that some modules may take from others, as attributes or as globals."""
    names = set()
    for statement in (each for text in modules for each in statements_of(text)):
        nodes = list(ast.walk(statement.node))
        names |= statement.reads
        names |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        names |= {node.name for node in nodes if isinstance(node, ast.alias)}
    return names


def _holds_data(statement: Statement, data_files: set[str]) -> bool:
    """Say whether a statement could give a check's inputs or answers away.

    That is so if it names one of the `data_files`, or if it lists values or draws them at random.
    Other code that has parameters is taken for a tool.
    """
    nodes = list(ast.walk(statement.node))
    texts = [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    # The ending is left out, as the code may add it apart.
    if {Path(text).stem for text in texts} & {Path(name).stem for name in data_files}:
        return True
    if any(isinstance(n, ast.arg) and n.arg != "self" for n in nodes):
        return False
    is_drawn = bool(RANDOM_DRAW.search(statement.text)) and not statement.is_import
    # A short tuple is likelier a shape or a range.
    tuples = [n for n in nodes if isinstance(n, ast.Tuple) and len(n.elts) > MAX_SHAPE_LENGTH]
    displays = [n for n in nodes if isinstance(n, ast.List | ast.Set | ast.Dict)] + tuples
    values = [n for each in displays for n in ast.walk(each) if isinstance(n, ast.Constant)]
    return is_drawn or bool(values)
