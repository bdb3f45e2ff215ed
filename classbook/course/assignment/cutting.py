"""Cutting hidden checks out of an assignment's code, with whatever only they use.

The code is taken as top-level statements (`program.py`). A statement goes if a hidden check uses
it, directly or not, and nothing else that stays does.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from classbook.course.assignment.given_away import given_away
from classbook.course.assignment.program import Program
from classbook.course.checking.declaring import Check, InsideFunction, module_name
from classbook.course.checking.modules import helpers
from classbook.course.checking.published import Assignment
from classbook.course.checking.statements import Statement

ROOTS = ("checks.py", "marking.py")  # These import the rest of the checks' code.


class Cut(NamedTuple):
    """The code that is left, and the hidden checks that the rest of it cannot do without."""

    code: dict[str, bytes]
    shared: list[Check]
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
    staying = program.declaring(shown).union(*(program.at(each.file, each.line) for each in spared))
    cut_from = program.declaring(hidden) - staying
    for_hidden = program.with_what_they_use(cut_from) - staying
    # A file that students are given goes whole, and so does a package.
    whole = [name for name in program.statements if name in assignment.given or "/" in name]
    fixed = {each for name in whole for each in program.statements[name]} - cut_from
    removable = for_hidden - fixed
    gone = removable - program.with_what_they_use(program.file_of.keys() - removable, tied=True)

    code = _code_without(program, gone, staying)
    shared = [check for check in hidden if program.holding(check) - gone]
    needed = program.with_what_they_use(staying | program.hooks())
    left_over = for_hidden - gone - needed
    own_files = code.keys() - set(assignment.given)
    exposed = [each for each in left_over if program.file_of[each] in own_files]
    exposed = [each for each in exposed if not (each.is_definition or each.is_import)]
    own = {each for each, file in program.file_of.items() if file not in assignment.given}
    secrets = given_away(assignment, own & (for_hidden - needed), own & needed)
    return Cut(code, shared, program.lines_of(exposed), secrets)


def _code_without(
    program: Program, gone: set[Statement], staying: set[Statement]
) -> dict[str, bytes]:
    code = {name: program.text_without(name, gone).encode() for name in program.statements}
    # A file that only a hidden check imported must still be loaded, for what it declares.
    for name in sorted({program.file_of[each] for each in staying} - checks_code(code).keys()):
        code[ROOTS[0]] += f"import {module_name(name)}\n".encode()
    return checks_code(code)
