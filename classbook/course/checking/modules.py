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
        # A module under `scripts` in assignment.toml may be a whole program, which is not run.
        self.may_be_script = may_be_script
        self.parts = parts
        code = ast.parse(skeleton)
        # `methods` names all the functions and methods. Tasks are those that the student writes.
        functions = list(_functions(code))
        self.methods = {function.name for _, function in functions}
        # A task is known by its full name, such as "Linear.step", as `ReLU.step` may be given.
        self._tasks = {name for name, function in functions if raises_not_implemented(function)}
        self.tasks = {name.rpartition(".")[2] for name in self._tasks}
        # `_gaps` holds each `raise` that stands for a task. `skeleton.py` writes those on three
        # lines, which tells them from a `raise` in the given code.
        raises = _not_implemented_raises(code)
        self._gaps = {ast.dump(each) for each in raises if each.end_lineno == each.lineno + 2}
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
        return bool(self.names_defined_in(content))

    def names_defined_in(self, content: bytes) -> set[str]:
        defined = re.findall(rb"(?m)^(?:class|def)\s+(\w+)", content)
        if is_notebook(content):
            defined += [n for n in ASSIGNED.findall(content) if n.decode() in self.variables]
        return self.names.intersection(name.decode() for name in defined)

    def is_skeleton(self, content: bytes) -> bool:
        """Say whether every function and variable that is left to the student is still a gap."""
        try:
            code = parse(content)
            if self.variables and self._sets_a_variable(code):
                return False
        except UNPARSABLE:
            return False
        tasks = [function for name, function in _functions(code) if name in self._tasks]
        has_gaps = bool(tasks) or (bool(self.variables) and not self.tasks)
        return has_gaps and all(map(self._is_gap, tasks)) and not self.is_script(code)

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
        written = [each for each in code.body if not self._is_unwritten_class(each)]
        nodes = [node for statement in written for node in ast.walk(statement)]
        names = {getattr(node, field, None) for node in nodes for field in ("name", "asname", "id")}
        trains = any(isinstance(node, ast.Attribute) and node.attr == "fit" for node in nodes)
        mentions_the_class = bool(self.names & names)
        has_unwritten_class = written != code.body
        return not mentions_the_class and (trains or not has_unwritten_class)

    def blank_lines(self, code: ast.Module) -> set[int]:
        """Return where each task starts that is left blank. A blank `__init__` is no fault."""
        tasks = [function for name, function in _functions(code) if name in self._tasks]
        return {each.lineno for each in tasks if each.name != "__init__" and _is_blank(each)}

    def _is_gap(self, function: ast.FunctionDef) -> bool:
        """A `raise` of the student's own in an `else`, as for an unknown option, is no gap."""
        raises = _not_implemented_raises(function)
        has_gap = any(each in function.body or ast.dump(each) in self._gaps for each in raises)
        return has_gap or _is_blank(function)

    def _is_unwritten_class(self, statement: ast.stmt) -> bool:
        if not isinstance(statement, ast.ClassDef):
            return False
        methods = [function for _, function in _functions(statement)]
        return bool(methods) and all(map(self._is_gap, methods))


def _functions(code: ast.AST, prefix: str = "") -> Iterator[tuple[str, ast.FunctionDef]]:
    """Yield the functions at any depth, each with its full name."""
    for node in ast.iter_child_nodes(code):
        if isinstance(node, ast.FunctionDef):
            yield prefix + node.name, node
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield from _functions(node, f"{prefix}{node.name}.")
        elif not isinstance(node, ast.expr):  # Expressions are most nodes, and hold no function.
            yield from _functions(node, prefix)


def raises_not_implemented(code: ast.AST) -> bool:
    """Say whether this is a task's gap, or holds one. A gap that is left after a return is none."""
    return any(_not_implemented_raises(code))


def _not_implemented_raises(code: ast.AST) -> Iterator[ast.Raise]:
    if isinstance(code, ast.Raise) and "NotImplementedError" in ast.dump(code):
        yield code
    fields = (value for _, value in ast.iter_fields(code) if isinstance(value, list))
    for field in fields:
        for node in _reachable(each for each in field if isinstance(each, BLOCK_PARTS)):
            yield from _not_implemented_raises(node)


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
                if isinstance(line, ast.For):  # Even an empty loop sets its own variables.
                    values |= dict.fromkeys(re.findall(r"\w+", ast.unparse(line.target)), line.iter)
            case ast.Return(value=ast.expr() as value):
                first = value.elts[0] if isinstance(value, ast.Tuple) and value.elts else value
                result = values.get(ast.unparse(first), first)
                return bool(loops) and isinstance(result, ast.Constant)
            case _ if not _does_nothing(line):
                return False
    return False
