"""Finding what only hidden checks use, in a file that students are given and that is never cut.

Code does not show whether that is a secret or a tool, so the instructor is asked about all of it.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import copy
from typing import NamedTuple

from classbook.course.checking.notebooks import UNPARSABLE
from classbook.course.checking.published import Assignment
from classbook.course.checking.statements import Statement, statements_of
from classbook.text import decode

# Under this name, a key's settings list the names that the solution may take from the given code.
SOLUTIONS_NAMES = "solutions_names"


class Definition(NamedTuple):
    """A statement that sets a name, with the names that it uses in turn."""

    name: str
    file: str
    line: int
    mentions: set[str]
    is_callable: bool


def given_away(
    assignment: Assignment, for_hidden: set[Statement], for_shown: set[Statement]
) -> list[str]:
    """Return, in words, each definition in a given file that has no known use but to hidden checks.

    `for_hidden` and `for_shown` are the statements of the checks' own files. A check may reach a
    definition through the student's module or an object, so they are matched by name alone.
    """
    definitions = list(_definitions(assignment))
    links = [*definitions, *_aliases(for_hidden | for_shown)]
    # One import may serve both sorts of check, so it shows nothing of which sort uses a name.
    hidden_names = _mentions(each for each in for_hidden if not each.is_import)
    hidden_names = _with_what_they_mention(hidden_names, links)
    known = _mentions(each for each in for_shown if not each.is_import)
    known |= _names_that_students_know(assignment)
    # Any other given function is there for the students, and so is all that it uses.
    known |= {each.name for each in definitions if each.is_callable} - hidden_names
    secret = hidden_names - _with_what_they_mention(known, links)
    return [f"`{d.name}` ({d.file}, line {d.line})" for d in definitions if d.name in secret]


def _names_that_students_know(assignment: Assignment) -> set[str]:
    """Return what their code or the solution uses, and what the assignment's text names as code."""
    skeletons = assignment.settings["skeletons"].values()
    texts = [decode(assignment.read("README.md")), *assignment.notebooks.values(), *skeletons]
    quoted = [code for text in texts for code in re.findall(r"`[^`]+`", text)]
    without_comments = [re.sub(r"#.*", "", code) for code in quoted]
    names = set(re.findall(r"\w+", " ".join(without_comments)))
    return names.union(names_taken(skeletons), assignment.settings.get(SOLUTIONS_NAMES, ()))


def _definitions(assignment: Assignment) -> Iterator[Definition]:
    """Yield the given files' functions, classes, methods and variables."""
    for file in (name for name in assignment.given if name.endswith(".py")):
        statements = []
        with suppress(*UNPARSABLE):  # No check can use such a file.
            statements = statements_of(decode(assignment.read(file)))
        for statement in (each for each in statements if not each.is_import):
            node = statement.node
            mentions = _mentions([statement])
            if isinstance(node, ast.ClassDef):
                # Python calls the special methods itself, so they count as part of the class.
                methods = [each for each in node.body if _is_ordinary_method(each)]
                rest = copy(node)
                rest.body = [each for each in node.body if each not in methods] or [ast.Pass()]
                mentions = _mentions([Statement(rest, "")])
                for method in methods:
                    [own] = statements_of(ast.unparse(method))
                    yield Definition(min(own.binds), file, method.lineno, _mentions([own]), True)
            for name in sorted(statement.binds):
                yield Definition(name, file, node.lineno, mentions, statement.is_definition)


def _aliases(statements: Iterable[Statement]) -> Iterator[Definition]:
    """Yield each name that an `import ... as` gives, which mentions the original."""
    for node in (node for each in statements for node in ast.walk(each.node)):
        if isinstance(node, ast.alias) and node.asname:
            yield Definition(node.asname, "", node.lineno, {node.name}, False)


def _is_ordinary_method(node: ast.stmt) -> bool:
    return isinstance(node, ast.FunctionDef) and not node.name.startswith("__")


def _with_what_they_mention(names: set[str], definitions: list[Definition]) -> set[str]:
    found = set(names)
    while more := {n for each in definitions if each.name in found for n in each.mentions} - found:
        found |= more
    return found


def _mentions(statements: Iterable[Statement]) -> set[str]:
    """Return the names that statements may take from other modules, as attributes or as globals."""
    names = set()
    for statement in statements:
        nodes = list(ast.walk(statement.node))
        names |= statement.reads
        names |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        names |= {node.name for node in nodes if isinstance(node, ast.alias)}
    return names


def names_taken(modules: Iterable[str]) -> set[str]:
    """Return the names that some modules may take from others."""
    return _mentions(each for text in modules for each in statements_of(text))
