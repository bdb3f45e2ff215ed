"""Finding what only hidden checks use, in a file that students are given and that is never cut.

Code does not show whether that is a secret or a tool, so the instructor is asked about all of it.
"""

import ast
import re
from collections.abc import Iterable

from classbook.course.assignment.program import Program
from classbook.course.checking.published import Assignment
from classbook.course.checking.statements import Statement, statements_of
from classbook.text import decode

# Under this name, a key's settings list the names that the solution may take from the given code.
SOLUTIONS_NAMES = "solutions_names"


def given_away(
    assignment: Assignment, program: Program, for_hidden: set[Statement]
) -> list[Statement]:
    """Return those of these statements that are in a given file, but of no known use to students.

    They may use whatever their own code or the solution takes from that file, whatever the
    assignment's text names as code, and any other given function.
    """
    given = [each for each, file in program.file_of.items() if file in assignment.given]
    if for_hidden.isdisjoint(given):
        return []
    skeletons = assignment.settings["skeletons"].values()
    texts = [decode(assignment.read("README.md")), *assignment.notebooks.values(), *skeletons]
    quoted = [code for text in texts for code in re.findall(r"`[^`]+`", text)]
    names = set(re.findall(r"\w+", " ".join(quoted)))
    names |= names_taken(skeletons)
    names.update(assignment.settings.get(SOLUTIONS_NAMES, ()))
    named = {each for each in given if each.binds & names}
    other_functions = {each for each in given if each.is_definition} - for_hidden
    unused = for_hidden.intersection(given) - program.with_what_they_use(named | other_functions)
    return [each for each in unused if not each.is_import]


def names_taken(modules: Iterable[str]) -> set[str]:
    """Return the names that some modules may take from others, as attributes or as globals."""
    names = set()
    for statement in (each for text in modules for each in statements_of(text)):
        nodes = list(ast.walk(statement.node))
        names |= statement.reads
        names |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        names |= {node.name for node in nodes if isinstance(node, ast.alias)}
    return names
