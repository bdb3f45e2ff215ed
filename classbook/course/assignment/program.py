"""The checks' code as a graph, which shows what must stay in the kit when a check is hidden.

The nodes are the files' top-level statements. One *uses* another if it reads a name that the other
sets, in its own file or through an import.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from inspect import unwrap
from pathlib import Path

from classbook.course.assignment.imports import Global, Imports, Lookup, dotted_names
from classbook.course.checking.declaring import Check
from classbook.course.checking.statements import DEFINITIONS, Statement, statements_of
from classbook.text import decode


class Program:
    """The top-level statements of some files that import each other."""

    def __init__(self, folder: Path, code: Mapping[str, bytes]) -> None:
        """`code` has each file's content, under its path within `folder`."""
        self.folder = folder
        self.texts = {file: re.sub(r"\r\n?", "\n", decode(text)) for file, text in code.items()}
        self.statements = {file: statements_of(text) for file, text in self.texts.items()}
        self.file_of = {each: file for file, own in self.statements.items() for each in own}
        self.imports = Imports(self.statements)
        self._setters: dict[Global, list[Statement]] = defaultdict(list)
        for statement in self.file_of:
            for name in self._globals_set_by(statement):
                self._setters[name].append(statement)
        self._used_by = cache(self._find_used_by)

    def statement_at(self, path: str, line: int) -> set[Statement]:
        """Return the statement that spans a line, as a set that is empty for any other file."""
        by_path = {self.folder / file: own for file, own in self.statements.items()}
        for statement in by_path.get(Path(path), []):
            if line <= (statement.node.end_lineno or 0):
                return {statement}
        return set()

    def definition_of(self, check: Check) -> set[Statement]:
        """Return the statement that contains a check's function."""
        code = unwrap(check.test).__code__
        return self.statement_at(code.co_filename, code.co_firstlineno)

    def declarations_of(self, checks: Sequence[Check]) -> set[Statement]:
        """Return the checks' functions, and any separate `check(title)(function)` for them."""
        titles = [repr(check.title) for check in checks]
        calls = [each for each in self.file_of if each.callees & {"check", "picture"}]
        calls = [each for each in calls if not each.is_definition]
        with_a_title = {each for each in calls if any(title in each.text for title in titles)}
        return with_a_title.union(*map(self.definition_of, checks))

    def graders_entry_points(self) -> set[Statement]:
        """Return the statements that the grader itself uses, besides the checks."""
        hooks = {each for each in self.file_of if "before_grading" in each.binds}
        return hooks.union(self.statements.get("marking.py", []))

    def places_of(self, statements: Iterable[Statement]) -> list[str]:
        """Return where the statements start, in words and in order."""
        places = sorted((self.file_of[each], each.node.lineno) for each in statements)
        return [f"{file}, line {line}" for file, line in places]

    def with_what_they_use(
        self, start: Iterable[Statement], inseparable_too: bool = False
    ) -> set[Statement]:
        """Return these statements, and all that they use, directly or not.

        With `inseparable_too`, add the statements that cannot be cut from around them.
        """
        found = set(start)
        pending = list(found)
        while pending:
            statement = pending.pop()
            reached = set(self._used_by(statement))
            if inseparable_too:
                reached.update(self._inseparable_from(statement))
            pending += reached - found
            found |= reached
        return found

    def _find_used_by(self, reader: Statement) -> set[Statement]:
        """Return the statements that set what this one reads."""
        file = self.file_of[reader]
        lookups = self._lookups(reader, reader.reads)
        used = set()
        for read in {name for each in lookups for name in (*each.modules, *each.values)}:
            setters = self._setters[read]
            # The order of the statements is known only within one file.
            if read.file == file and all(self.file_of[each] == file for each in setters):
                setters = _setters_that_reach(reader, read.name, setters)
            used.update(setters)
        return used

    def _globals_set_by(self, statement: Statement) -> set[Global]:
        """Return the names that a statement assigns, or whose values it changes in place."""
        assigned = {Global(self.file_of[statement], name) for name in statement.binds}
        lookups = self._lookups(statement, statement.changes)
        return assigned.union(*(each.values for each in lookups))

    def _lookups(self, statement: Statement, names: set[str]) -> list[Lookup]:
        """Follow each dotted name in a statement that starts with one of these `names`."""
        if not names:
            return []
        file = self.file_of[statement]
        every_dotted = set(dotted_names(statement.node))
        wanted = [dotted for dotted in every_dotted if dotted.partition(".")[0] in names]
        return [self.imports.look_up(file, dotted) for dotted in wanted]

    def _inseparable_from(self, statement: Statement) -> Iterator[Statement]:
        """Yield the statements that cannot be cut while this one stays, though it may not use them.

        They are on its line, or it imports their names from within a block such as `try`.
        """
        file = self.file_of[statement]
        yield from (each for each in self.statements[file] if share_a_line(each, statement))
        if statement.is_import:
            return  # A top-level import is rewritten without the names that are cut.
        for node in ast.walk(statement.node):
            if isinstance(node, ast.ImportFrom) and (source := self.imports.source_of(file, node)):
                for alias in node.names:
                    yield from self._setters[Global(source, alias.name)]


def share_a_line(first: Statement, second: Statement) -> bool:
    """Say whether one of two statements starts on the line where the other ends."""
    return (
        first.node.end_lineno == second.node.lineno or first.node.lineno == second.node.end_lineno
    )


def _setters_that_reach(reader: Statement, name: str, setters: list[Statement]) -> list[Statement]:
    """Return those setters of a name whose value the reader may see (reaching definitions).

    So two statements that each have a temporary `f` or `i` do not use each other.
    """
    if any(isinstance(node, (*DEFINITIONS, ast.Lambda)) for node in ast.walk(reader.node)):
        return setters  # Such code may run at any later time.
    if not _reads_from_outside(reader.node, name):
        return []
    earlier = [each for each in setters if _start_of(each) < _start_of(reader)]
    reaching: list[Statement] = []
    for setter in earlier:
        if isinstance(setter.node, ast.Assign) and name in setter.binds:
            reaching.clear()  # A plain assignment replaces the value.
        reaching.append(setter)
    return reaching


def _start_of(statement: Statement) -> tuple[int, int]:
    return statement.node.lineno, statement.node.col_offset


def _reads_from_outside(node: ast.AST, name: str) -> bool:
    """Say whether a name occurs anywhere but within a `for` or a `with` that binds it afresh."""
    parts: Iterable[ast.AST]
    match node:
        case ast.Name():
            return node.id == name
        case ast.For() if name in dotted_names(node.target):
            parts = [node.iter]
        case ast.With() if any(_binds(item, name) for item in node.items):
            parts = [item.context_expr for item in node.items]
        case _:
            parts = ast.iter_child_nodes(node)
    return any(_reads_from_outside(part, name) for part in parts)


def _binds(item: ast.withitem, name: str) -> bool:
    return item.optional_vars is not None and name in dotted_names(item.optional_vars)
