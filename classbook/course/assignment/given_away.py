"""Finding the definitions that only hidden checks use, in files that students are given whole.

The code cannot show whether such a definition is a secret or an ordinary helper, so each one is
reported to the instructor. As in `mentions.py`, a method, an attribute or a key starts with ".".
"""

import ast
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from typing import NamedTuple

from classbook.course.assignment.mentions import (
    NameReader,
    members_of,
    names_in_backticks,
    names_in_modules,
)
from classbook.course.checking.notebooks import UNPARSABLE
from classbook.course.checking.published import Assignment
from classbook.course.checking.statements import Statement, statements_of
from classbook.text import decode

# Under this name, a key's settings list the names that the solution takes from the given code.
SOLUTIONS_NAMES = "solutions_names"


class Definition(NamedTuple):
    """Code that sets a name, with the names that it uses in turn."""

    name: str
    file: str
    line: int
    uses: set[str]


def given_away(
    assignment: Assignment, for_hidden: set[Statement], for_shown: set[Statement]
) -> list[str]:
    """Return, in words, each definition in a given file that has no known use but to hidden checks.

    Both sets hold statements of the checks' own files. Only hidden checks need those in
    `for_hidden`. The shown checks or the grader need those in `for_shown`.
    """
    definitions = list(_definitions(assignment))
    reader = NameReader(for_hidden | for_shown, assignment.given)
    # One import may serve both sorts of check, so it shows nothing of which sort uses a name.
    hidden = reader.used(each for each in for_hidden if not each.is_import)
    known = reader.mentioned([each for each in for_shown if not each.is_import])
    known |= _names_that_students_know(assignment)
    # What looks like a member may be a given function that the student's module has imported.
    hidden |= {name.removeprefix(".") for name in hidden}
    secret = _with_what_they_use(hidden, definitions) - _with_what_they_use(known, definitions)
    places: dict[str, str] = {}
    for name, file, line, _ in definitions:
        if name in secret:
            places.setdefault(name.removeprefix("."), f"{file}, line {line}")
    return [f"`{name}` ({place})" for name, place in places.items()]


def _names_that_students_know(assignment: Assignment) -> set[str]:
    """Return what their code or the solution uses, and what the assignment's text names as code."""
    skeletons = assignment.settings["skeletons"].values()
    names = names_in_modules(skeletons, assignment.given)
    names.update(assignment.settings.get(SOLUTIONS_NAMES, ()))
    readme = decode(assignment.read("README.md"), errors="replace")
    for text in (readme, *assignment.notebooks.values(), *skeletons):
        names |= names_in_backticks(text, assignment.given)
    return names


def _definitions(assignment: Assignment) -> Iterator[Definition]:
    """Yield the given files' functions, classes, variables and members."""
    for file in (name for name in assignment.given if name.endswith(".py")):
        statements = []
        with suppress(*UNPARSABLE):  # No check can use such a file.
            statements = statements_of(decode(assignment.read(file)))
        reader = NameReader(statements, assignment.given)
        for statement in (each for each in statements if not each.is_import):
            rest, methods = _without_methods(statement)
            for name in sorted(statement.binds):
                uses = reader.used([rest], assignment.given)
                yield Definition(name, file, statement.node.lineno, uses)
            for method in methods:
                uses = reader.used([Statement(method, "")], assignment.given)
                yield Definition(f".{method.name}", file, method.lineno, uses)
            for name, node in members_of(statement.node, assignment.given):
                yield Definition(name, file, node.lineno, set())


def _without_methods(statement: Statement) -> tuple[Statement, list[ast.FunctionDef]]:
    """Split off a class's methods. Python calls the special ones itself, so those stay with it."""
    if not isinstance(statement.node, ast.ClassDef):
        return statement, []
    functions = [each for each in statement.node.body if isinstance(each, ast.FunctionDef)]
    methods = [each for each in functions if not each.name.startswith("__")]
    rest = copy(statement.node)
    rest.body = [each for each in rest.body if each not in methods] or [ast.Pass()]
    return Statement(rest, ""), methods


def _with_what_they_use(names: set[str], definitions: list[Definition]) -> set[str]:
    found = set(names)
    while more := {n for each in definitions if each.name in found for n in each.uses} - found:
        found |= more
    return found
