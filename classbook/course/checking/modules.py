"""The Python files that students hand in, read without running them.

A function is a *gap* if it is unwritten. It then either raises NotImplementedError, or is *blank*:
it does nothing, or is only the *hollow* frame of a loop.
"""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from .notebooks import UNPARSABLE, is_notebook, parse
from .statements import Statement, statements_of

ASSIGNED = re.compile(rb"(?m)^(\w+)[\w, ]*=")
IMPORT_LINE = re.compile(rb"^[ \t]*(?:from|import)[ \t][^#\r\n]*", re.MULTILINE)
BLOCK_PARTS = ast.stmt, ast.ExceptHandler, ast.match_case
MAX_FILE_BYTES = 5 * 2**20  # The grader reads no larger file of a student's.
MAX_DOCUMENT_BYTES = 50 * 2**20  # A notebook or a write-up may be larger, as it holds figures.


class ExpectedModule:
    """What a skeleton says of the file that a student makes of it."""

    def __init__(
        self, file: str, skeleton: str, may_be_script: bool, parts: Mapping[str, Sequence[str]]
    ) -> None:
        """`parts` has the names that the tasks are to define, by their cell in a notebook."""
        self.file = file  # It is handed out under this name.
        self.skeleton = skeleton  # For a notebook, this is its script.
        self.may_be_script = may_be_script
        self.parts = parts
        code = ast.parse(skeleton)
        # Of all the functions and methods, the tasks are those that have a gap.
        self.methods = {function.name for function in _functions(code)}
        self.tasks = {each.name for each in _functions(code) if raises_not_implemented(each)}
        # The student supplies these top-level names.
        with_gaps = filter(raises_not_implemented, code.body)
        self.names = {getattr(top, "name", "") for top in with_gaps} - {""}
        # A task outside any function sets these.
        self.variables = {name for names in parts.values() for name in names} - self.names
        self.names |= self.variables

    @property
    def is_notebook(self) -> bool:
        return self.file.endswith(".ipynb")

    @cached_property
    def statements(self) -> list[Statement]:
        return statements_of(self.skeleton)

    @cached_property
    def texts(self) -> set[str]:
        """The skeleton's statements, as they are known again in a student's file."""
        return {each.text for each in self.statements}

    def is_defined_in(self, content: bytes) -> bool:
        defined = re.findall(rb"(?m)^(?:class|def)\s+(\w+)", content)
        if is_notebook(content):
            defined += [n for n in ASSIGNED.findall(content) if n.decode() in self.variables]
        return any(name.decode() in self.names for name in defined)

    def is_skeleton(self, content: bytes) -> bool:
        """Say whether every function and variable that is left to the student is still a gap."""
        try:
            code = parse(content)
            if self.variables and self._sets_a_variable(code):
                return False
        except UNPARSABLE:
            return False
        tasks = [function for function in _functions(code) if function.name in self.tasks]
        has_gaps = bool(tasks) or (bool(self.variables) and not self.tasks)
        return has_gaps and all(map(_is_gap, tasks)) and not self.is_script(code)

    def _sets_a_variable(self, code: ast.Module) -> bool:
        statements = [Statement(node, "") for node in code.body]
        return any(
            self.variables & (s.binds | s.changes) for s in statements if s.text not in self.texts
        )

    def is_script(self, code: ast.Module) -> bool:
        """Say whether the file is a whole program, in place of the class that was asked for.

        The skeleton's class may be left in it unwritten, if the rest trains a model.
        """
        if not self.may_be_script:
            return False
        written = [statement for statement in code.body if not _is_unwritten_class(statement)]
        nodes = [node for statement in written for node in ast.walk(statement)]
        names = {getattr(node, field, None) for node in nodes for field in ("name", "asname", "id")}
        trains = any(isinstance(node, ast.Attribute) and node.attr == "fit" for node in nodes)
        mentions_the_class = bool(self.names & names)
        has_unwritten_class = written != code.body
        return not mentions_the_class and (trains or not has_unwritten_class)

    def blank_lines(self, code: ast.Module) -> set[int]:
        """Return where each task starts that is left blank. A blank `__init__` is no fault."""
        tasks = (each for each in _functions(code) if each.name in self.tasks - {"__init__"})
        return {function.lineno for function in tasks if _is_blank(function)}


def _functions(code: ast.AST) -> list[ast.FunctionDef]:
    return [node for node in _statements(code) if isinstance(node, ast.FunctionDef)]


def _statements(code: ast.AST) -> Iterator[ast.AST]:
    """Yield the statements at any depth. This passes over the expressions, which are most nodes."""
    yield code
    for child in ast.iter_child_nodes(code):
        if not isinstance(child, ast.expr):
            yield from _statements(child)


def raises_not_implemented(code: ast.AST) -> bool:
    """Say whether this is a task's gap, or holds one. A gap that is left after a return is none."""
    if isinstance(code, ast.Raise):
        return "NotImplementedError" in ast.dump(code)
    fields = (value for _, value in ast.iter_fields(code) if isinstance(value, list))
    blocks = [[node for node in each if isinstance(node, BLOCK_PARTS)] for each in fields]
    return any(raises_not_implemented(node) for block in blocks for node in _reachable(block))


def _reachable(block: Iterable[ast.AST]) -> Iterator[ast.AST]:
    for node in block:
        yield node
        if _ends_its_block(node):
            return


def _ends_its_block(node: ast.AST) -> bool:
    """Say whether a statement returns on every path."""
    if isinstance(node, ast.If):
        return all(any(map(_ends_its_block, each)) for each in (node.body, node.orelse))
    return isinstance(node, ast.Return)


def _is_blank(function: ast.FunctionDef) -> bool:
    return all(map(_does_nothing, function.body)) or _is_hollow(function)


def _does_nothing(line: ast.stmt) -> bool:
    if isinstance(line, ast.Return):
        return ast.unparse(line) in ("return", "return None")
    is_comment = isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)
    return is_comment or isinstance(line, ast.Pass)


def _is_hollow(function: ast.FunctionDef) -> bool:
    """Say whether it only sets local names, runs an empty loop, and returns a fixed number."""
    loops = [line for line in function.body if isinstance(line, ast.For | ast.While)]
    values: dict[str, ast.expr] = {}
    for line in function.body:
        match line:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                values[name] = value
            case ast.Assign(targets=[ast.Tuple(elts=parts)]):
                if not all(isinstance(part, ast.Name) for part in parts):
                    return False
                values |= dict.fromkeys(map(ast.unparse, parts), line.value)
            case ast.For(body=body, orelse=[]) | ast.While(body=body, orelse=[]):
                if not all(map(_does_nothing, body)):
                    return False
            case ast.Return(value=ast.expr() as value):
                first = value.elts[0] if isinstance(value, ast.Tuple) and value.elts else value
                result = values.get(ast.unparse(first), first)
                return bool(loops) and isinstance(result, ast.Constant)
            case _ if not _does_nothing(line):
                return False
    return False


def _is_gap(function: ast.FunctionDef) -> bool:
    return _is_blank(function) or raises_not_implemented(function)


def _is_unwritten_class(statement: ast.stmt) -> bool:
    methods = _functions(statement) if isinstance(statement, ast.ClassDef) else []
    return bool(methods) and all(map(_is_gap, methods))


def helpers(wanted: Iterable[str], sources: Mapping[str, bytes]) -> list[str]:
    """Return the other sources that these import, directly or not. Paths have "/" in them."""
    needed = [path for path in wanted if path in sources]
    own = len(needed)
    for path in needed:  # The list grows as it is read.
        lines = b" ".join(IMPORT_LINE.findall(sources[path])).decode(errors="replace")
        words = set(re.findall(r"\w+", lines))
        words.add(path.partition("/")[0])  # A module of a package brings the rest of that.
        tops = {other: other.split("/")[0].removesuffix(".py") for other in sources}
        needed += [other for other, top in tops.items() if top in words and other not in needed]
    return needed[own:]
