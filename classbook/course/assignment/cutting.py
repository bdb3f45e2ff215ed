"""Cutting hidden checks out of an assignment's code, with whatever only they use.

The code is taken as top-level statements (`program.py`). A statement goes if a hidden check uses
it, directly or not, and nothing else that stays does.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from classbook.course.assignment.given_away import given_away
from classbook.course.assignment.program import Program
from classbook.course.assignment.rewriting import text_without
from classbook.course.checking.declaring import Check, InsideFunction, module_name
from classbook.course.checking.helper_modules import helpers
from classbook.course.checking.published import Assignment
from classbook.course.checking.statements import Statement

ROOTS = ("checks.py", "marking.py")  # These import the rest of the checks' code.


class Cut(NamedTuple):
    """The code that is left, and what it still shows of the hidden checks."""

    code: dict[str, bytes]
    shared: list[Check]  # These hidden checks' functions are still in the code.
    # Each is a line that sets data for the hidden checks alone, but that other code keeps there.
    exposed: list[str]
    given_away: list[str]  # Each is a definition for them alone, in a file that students are given.


def checks_code(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the ROOTS and the Python files that they import, but never problems.py."""
    code = {name: text for name, text in files.items() if name.endswith(".py")}
    code.pop("problems.py", None)
    roots = [name for name in ROOTS if name in code]
    return {name: code[name] for name in (*roots, *helpers(roots, code))}


def without_checks(
    assignment: Assignment,
    files: Mapping[str, bytes],
    hidden: Sequence[Check],
    spared: Sequence[InsideFunction] = (),
) -> Cut:
    """Cut the `hidden` checks out of an assignment's files. The `spared` functions stay."""
    if not hidden:
        return Cut(checks_code(files), [], [], [])
    program = Program(assignment.folder, checks_code(files))
    shown = [each for each in (*assignment.checks, *assignment.pictures) if each not in hidden]
    staying = program.declarations_of(shown)
    for function in spared:
        staying |= program.statement_at(function.file, function.line)
    hidden_declarations = program.declarations_of(hidden) - staying
    for_hidden = program.with_what_they_use(hidden_declarations) - staying
    gone = _what_goes(assignment, program, for_hidden, hidden_declarations)
    code = _code_without(program, gone, staying)

    # What follows finds whatever the cut leaves for students to read.
    shared = [check for check in hidden if program.definition_of(check) - gone]
    needed = program.with_what_they_use(staying | program.graders_entry_points())
    not_given = {each for each, file in program.file_of.items() if file not in assignment.given}
    only_for_hidden = not_given & (for_hidden - needed)
    left_in_kit = [each for each in only_for_hidden - gone if program.file_of[each] in code]
    exposed = [each for each in left_in_kit if not (each.is_definition or each.is_import)]
    secrets = given_away(assignment, only_for_hidden, not_given & needed)
    return Cut(code, shared, program.places_of(exposed), secrets)


def _what_goes(
    assignment: Assignment,
    program: Program,
    for_hidden: set[Statement],
    hidden_declarations: set[Statement],
) -> set[Statement]:
    """Of the statements that hidden checks use, return those that the rest can do without."""
    # A file that students are given is handed out whole, and so is a package.
    whole_files = [name for name in program.statements if name in assignment.given or "/" in name]
    uncut = {each for name in whole_files for each in program.statements[name]}
    removable = for_hidden - (uncut - hidden_declarations)
    the_rest = program.file_of.keys() - removable
    return removable - program.with_what_they_use(the_rest, inseparable_too=True)


def _code_without(
    program: Program, gone: set[Statement], staying: set[Statement]
) -> dict[str, bytes]:
    code = {name: text_without(program, name, gone).encode() for name in program.statements}
    # A file that only a hidden check imported must still be loaded, for what it declares.
    for name in sorted({program.file_of[each] for each in staying} - checks_code(code).keys()):
        code[ROOTS[0]] += f"import {module_name(name)}\n".encode()
    return checks_code(code)
