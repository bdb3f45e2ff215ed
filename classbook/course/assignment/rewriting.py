"""Writing a file of the checks' code again, without some of its top-level statements."""

import ast
import re
from collections.abc import Collection, Sequence

from classbook.course.assignment.imports import Global
from classbook.course.assignment.program import Program, share_a_line
from classbook.course.checking.helper_modules import absolute_module
from classbook.course.checking.statements import Statement


def text_without(program: Program, file: str, gone: Collection[Statement]) -> str:
    """Return a file's text without these statements, and without any import of what they set.

    A statement takes with it the comments above it, and the indented ones that close it.
    """
    lines = program.texts[file].split("\n")
    kept: list[str] = []
    start = 0
    for group in _grouped_by_line(program.statements[file]):
        end = _end_with_comments(lines, group[-1].node.end_lineno or 0)
        staying = [each for each in group if each not in gone]
        rewritten = [_without_lost_names(program, each, gone) for each in staying]
        if rewritten == [each.text for each in group]:
            kept += lines[start:end]
        elif rewritten:
            comments_above = lines[start : group[0].node.lineno - 1]
            kept += comments_above + rewritten
        start = end
    return "\n".join(kept).lstrip("\n") + "\n"


def _grouped_by_line(statements: Sequence[Statement]) -> list[list[Statement]]:
    """Put statements that semicolons join into one group, and any other into a group of its own."""
    groups: list[list[Statement]] = []
    for statement in statements:
        if groups and share_a_line(groups[-1][-1], statement):
            groups[-1].append(statement)
        else:
            groups.append([statement])
    return groups


def _without_lost_names(program: Program, statement: Statement, gone: Collection[Statement]) -> str:
    """Return a statement's code. If it is an import, leave out the names that have been cut."""
    node = statement.node
    file = program.file_of[statement]
    if not isinstance(node, ast.ImportFrom):
        return statement.text
    source = program.imports.source_of(file, node)
    if not source:
        return statement.text
    left = [each for each in node.names if not _is_lost(program, Global(source, each.name), gone)]
    if not left:
        return f"import {absolute_module(file, node)}"  # The file may still declare checks.
    return ast.unparse(ast.ImportFrom(node.module, left, node.level))


def _is_lost(program: Program, imported: Global, gone: Collection[Statement]) -> bool:
    """Say whether some file on the way to a name's origin loses all that binds that name."""
    for file, name in program.imports.origins(imported):
        binders = [each for each in program.statements[file] if name in each.binds]
        if binders and all(each in gone for each in binders):
            return True
    return False


def _end_with_comments(lines: list[str], end: int) -> int:
    """Return where a block ends, if the indented comments after its last statement count too."""
    for number, line in enumerate(lines[end:], end + 1):
        if line.strip() and not re.match(r"\s+#", line):
            break
        if line.strip():
            end = number
    return end
