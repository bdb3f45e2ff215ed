"""Which of some files' top-level statements use which others.

One *uses* another if it reads a name that the other sets, in its own file or through an import.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from inspect import unwrap
from pathlib import Path

from classbook.course.checking.declaring import Check, module_file
from classbook.course.checking.statements import DEFINITIONS, Statement, bound_by, statements_of
from classbook.text import decode


class Program:
    """The top-level statements of some files that import each other."""

    def __init__(self, folder: Path, code: Mapping[str, bytes]) -> None:
        self.folder = folder
        self.texts = {name: re.sub(r"\r\n?", "\n", decode(text)) for name, text in code.items()}
        self.statements = {name: statements_of(text) for name, text in self.texts.items()}
        self.file_of = {each: name for name, own in self.statements.items() for each in own}
        self._imports = {name: _imports_in(own) for name, own in self.statements.items()}
        self._modules = {name: dict(self._imported_modules(name)) for name in code}
        self._setters: dict[tuple[str, str], list[Statement]] = defaultdict(list)
        for statement in self.file_of:
            for origin in set(self._names_set(statement)):
                self._setters[origin].append(statement)
        self._uses = cache(self._find_uses)

    def at(self, file: str, line: int) -> set[Statement]:
        """Return the statement that spans a line, or none if the file is not one of these."""
        files = {self.folder / name: own for name, own in self.statements.items()}
        later = [e for e in files.get(Path(file), []) if line <= (e.node.end_lineno or 0)]
        return set(later[:1])

    def lines_of(self, statements: Iterable[Statement]) -> list[str]:
        """Return where the statements start, in words and in order."""
        places = sorted((self.file_of[each], each.node.lineno) for each in statements)
        return [f"{file}, line {line}" for file, line in places]

    def holding(self, check: Check) -> set[Statement]:
        """Return the statement that contains a check's function."""
        code = unwrap(check.test).__code__
        return self.at(code.co_filename, code.co_firstlineno)

    def declaring(self, checks: Sequence[Check]) -> set[Statement]:
        """Return the checks' functions, and any `check(title)(test)` that declares one apart."""
        titles = [repr(check.title) for check in checks]
        calls = [each for each in self.file_of if each.callees & {"check", "picture"}]
        calls = [each for each in calls if not each.is_definition]
        named = {each for each in calls if any(title in each.text for title in titles)}
        return named.union(*map(self.holding, checks))

    def hooks(self) -> set[Statement]:
        """Return the statements that the grader itself uses."""
        hooks = {each for each in self.file_of if "before_grading" in each.binds}
        return hooks.union(self.statements.get("marking.py", []))

    def with_what_they_use(self, start: Iterable[Statement], tied: bool = False) -> set[Statement]:
        """Return these statements, and all that they use. With `tied`, `_ties` are followed too."""
        found = set(start)
        pending = list(found)
        while pending:
            statement = pending.pop()
            more = self._uses(statement).union(self._ties(statement) if tied else ()) - found
            found |= more
            pending += more
        return found

    def _find_uses(self, statement: Statement) -> set[Statement]:
        """Return the statements that set what this one reads."""
        file = self.file_of[statement]
        used = set()
        for source, name in set(self._names_used(statement)):
            setters = self._setters[source, name]
            is_local = all(self.file_of[each] == file for each in setters) and source == file
            used.update(_reaching(statement, name, setters) if is_local else setters)
        return used

    def _ties(self, statement: Statement) -> Iterator[Statement]:
        """Yield the statements that cannot be cut while this one stays, though it may not use them.

        They are on its line, or it imports their names from within a block such as `try`.
        """
        file = self.file_of[statement]
        yield from (each for each in self.statements[file] if _share_a_line(each, statement))
        for node in () if statement.is_import else ast.walk(statement.node):
            if isinstance(node, ast.ImportFrom) and (source := self._file(node.module)):
                yield from (e for alias in node.names for e in self._setters[source, alias.name])

    def _names_set(self, statement: Statement) -> Iterator[tuple[str, str]]:
        """Yield the file and the name of each global that a statement sets, or changes in place."""
        file = self.file_of[statement]
        yield from ((file, name) for name in statement.binds)
        for name in statement.changes:
            if source := self._module_called(file, name):
                yield from ((source, each) for each in _attributes_of(name, statement))
            else:
                yield from self._origins(file, name)

    def text_without(self, file: str, gone: Collection[Statement]) -> str:
        """A statement takes with it the comments above it, and the indented ones that close it."""
        lines = self.texts[file].split("\n")
        kept = []
        start = 0
        for statement in self.statements[file]:
            node = statement.node
            end = _end_with_comments(lines, node.end_lineno or 0)
            if statement not in gone:
                mended = self._without_lost_names(node, gone)
                kept += [*lines[start : node.lineno - 1], mended] if mended else lines[start:end]
            start = end
        return "\n".join(kept).lstrip("\n") + "\n"

    def _without_lost_names(self, node: ast.stmt, gone: Collection[Statement]) -> str:
        """Return an import without the names that have been cut, or "" if it has no such name."""
        if not (isinstance(node, ast.ImportFrom) and (source := self._file(node.module))):
            return ""
        left = [alias for alias in node.names if not self._is_lost(source, alias.name, gone)]
        if left == node.names:
            return ""
        if not left:  # The file is still loaded, as it may declare checks.
            return f"import {node.module}"
        return ast.unparse(ast.ImportFrom(node.module, left, 0))

    def _is_lost(self, file: str, name: str, gone: Collection[Statement]) -> bool:
        for source, original in self._origins(file, name):
            setters = [each for each in self.statements[source] if original in each.binds]
            if setters and all(each in gone for each in setters):
                return True
        return False

    def _names_used(self, statement: Statement) -> Iterator[tuple[str, str]]:
        """Yield the file and the name of each global that a statement reads."""
        file = self.file_of[statement]
        for name in statement.reads:
            yield from self._origins(file, name)
            if source := self._module_called(file, name):
                # A module that is passed on whole may be asked for any of its names.
                names = _attributes_of(name, statement) or bound_by(self.statements[source])
                yield from (each for own in names for each in self._origins(source, own))

    def _module_called(self, file: str, name: str) -> str:
        """Return the file of the module that a name stands for, if it is one of these."""
        origins = self._origins(file, name)
        return next(filter(None, (self._modules[source].get(own) for source, own in origins)), "")

    def _origins(self, file: str, name: str) -> list[tuple[str, str]]:
        """Return a name in its file, and in each file from which that imports it."""
        found = [(file, name)]
        for importer, own_name in found:  # The list grows as it is read.
            for node in self._imports[importer]:
                if isinstance(node, ast.ImportFrom) and (source := self._file(node.module)):
                    originals = [a.name for a in node.names if (a.asname or a.name) == own_name]
                    originals += [own_name for alias in node.names if alias.name == "*"]
                    found += [(source, each) for each in originals if (source, each) not in found]
        return found

    def _imported_modules(self, file: str) -> Iterator[tuple[str, str]]:
        """Yield each name under which a file has one of the others, with that one."""
        for node in self._imports[file]:
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                if source := self._file(package + alias.name):
                    yield alias.asname or alias.name, source

    def _file(self, module: str | None) -> str:
        """Return a module's file if it is one of these, and otherwise an empty text."""
        return module_file(module) if module and module_file(module) in self.texts else ""


def _imports_in(statements: list[Statement]) -> list[ast.Import | ast.ImportFrom]:
    nodes = (node for each in statements for node in ast.walk(each.node))
    return [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]


def _attributes_of(name: str, statement: Statement) -> set[str]:
    """Return each x of `name.x` in a statement."""
    attributes = (node for node in ast.walk(statement.node) if isinstance(node, ast.Attribute))
    return {node.attr for node in attributes if getattr(node.value, "id", "") == name}


def _share_a_line(first: Statement, second: Statement) -> bool:
    return (
        first.node.end_lineno == second.node.lineno or first.node.lineno == second.node.end_lineno
    )


def _reaching(reader: Statement, name: str, setters: list[Statement]) -> list[Statement]:
    """Return those setters of a name, in the reader's file, whose value the reader may see.

    So two statements that each have a temporary `f` or `i` do not use each other.
    """
    nodes = list(ast.walk(reader.node))
    if any(isinstance(node, (*DEFINITIONS, ast.Lambda)) for node in nodes):
        return setters  # Such code runs later.
    targets = [node.target for node in nodes if isinstance(node, ast.For)]
    targets += [n.optional_vars for n in nodes if isinstance(n, ast.withitem) and n.optional_vars]
    if any(getattr(node, "id", "") == name for each in targets for node in ast.walk(each)):
        return []  # The reader sets the name itself, in a `for` or a `with`.
    earlier = [each for each in setters if each.node.lineno < reader.node.lineno]
    # A plain assignment replaces the value, so the setters before the last such one do not reach.
    assignments = [
        place
        for place, setter in enumerate(earlier)
        if isinstance(setter.node, ast.Assign) and name in setter.binds
    ]
    return earlier[max(assignments, default=0) :]


def _end_with_comments(lines: list[str], end: int) -> int:
    """Return where a block ends, if the indented comments after its last statement count too."""
    for number, line in enumerate(lines[end:], end + 1):
        if line.strip() and not re.match(r"\s+#", line):
            break
        if line.strip():
            end = number
    return end
