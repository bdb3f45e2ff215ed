"""Keeping a student's code from the libraries that would do the work for it.

Each call in that code is rewritten to show its function to a guard first. So another name for the
function is no way round, and the libraries and the checks stay free to call it themselves.
"""

import ast
import builtins
import sys
from collections.abc import Collection, Iterator
from copy import deepcopy
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from .failures import ForbiddenCall, is_under
from .modules import ExpectedModule
from .notebooks import parse
from .published import Assignment

HOOK = "__guard__"  # The rewritten code finds the guard under this built-in name.


class Guard:
    """Knows the modules, classes and functions that an assignment forbids, by their full names."""

    def __init__(self, assignment: Assignment, folder: Path) -> None:
        self.assignment = assignment
        self.folder = folder
        self._prefixes = tuple(f"{name}." for name in assignment.forbidden)
        self._names_by_id: dict[int, str] = {}  # These are the forbidden objects.
        self._n_modules = 0
        parts = {name: name.split(".") for name in assignment.forbidden}
        # Each forbidden name stands under its library and its last part.
        self._methods: dict[tuple, str] = {(own[0], own[-1]): name for name, own in parts.items()}

    def called(self, function: Any) -> Any:
        if name := self._name_of(function):
            raise ForbiddenCall(f"this calls {name}")
        return function

    def passed(self, value: Any) -> Any:
        """A function that is handed to another, as to `map`, is as good as called."""
        return self.called(value) if callable(value) and not isinstance(value, type) else value

    def cover(self, module: ModuleType, expected: ExpectedModule) -> None:
        """Replace each task that is only another name for a forbidden thing, or inherits it."""
        for task in expected.names & vars(module).keys():
            value = vars(module)[task]
            methods = [getattr(value, name, None) for name in expected.tasks - {"__init__"}]
            for each in (value, *methods) if isinstance(value, type) else (value,):
                if callable(each) and self._name_of(each):
                    setattr(module, task, lambda *_, each=each, **__: self.called(each))

    def _name_of(self, function: Any) -> str:
        """Return the forbidden name that a function falls under, if there is one."""
        if self._n_modules != len(sys.modules):  # What is not imported yet cannot be called.
            self._n_modules = len(sys.modules)
            self._names_by_id = dict(_forbidden_objects(self.assignment.forbidden))
        if name := self._names_by_id.get(id(function)) or self._name_as_method(function):
            return name
        home = f"{getattr(function, '__module__', '')}."
        if not home.startswith(self._prefixes):
            return ""
        return next(prefix for prefix in self._prefixes if home.startswith(prefix)).rstrip(".")

    def _name_as_method(self, function: Any) -> str:
        """A library's method is its function of that name, as `a.argsort()` is `np.argsort(a)`."""
        bound_to = getattr(function, "__self__", None)
        if bound_to is None or isinstance(
            bound_to, ModuleType
        ):  # A compiled function has a module.
            return ""
        owner = type(bound_to)
        library = owner.__module__.partition(".")[0]
        method = library, getattr(function, "__name__", None)
        return self._names_by_id.get(id(owner)) or self._methods.get(method, "")

    def is_students(self, path: Path) -> bool:
        """A file that is as the course gave it may use what it likes."""
        if not is_under(path, self.folder):
            return False
        name = path.relative_to(self.folder).as_posix()
        return name not in self.assignment.given or path.read_bytes() != self.assignment.read(name)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """Have Python import the student's files through the guard."""
        spec = PathFinder.find_spec(name, path or [str(self.folder)])
        if not (spec and isinstance(spec.loader, SourceFileLoader)):
            return None
        spec.loader = _GuardedLoader(name, str(spec.origin))
        return spec if self.is_students(Path(str(spec.origin))) else None


def _forbidden_objects(forbidden: Collection[str]) -> Iterator[tuple[int, str]]:
    """Yield each forbidden object's identity and name. A compiled one may not say its module."""
    for name in forbidden:
        if callable(named := _if_loaded(name)):
            yield id(named), name
        for home, module in list(sys.modules.items()):
            if f"{home}.".startswith(f"{name}.") and "._" not in home:
                loaded = vars(module)  # `getattr` would set off a library's lazy imports.
                for public in loaded.get("__all__", ()):
                    if callable(value := loaded.get(public)):
                        yield id(value), f"{home}.{public}"


def _if_loaded(name: str) -> Any:
    """Return what a dotted name stands for, or None if that would take an import."""
    top, *parts = name.split(".")
    found = sys.modules.get(top)
    for part in parts:
        found = getattr(found, "__dict__", {}).get(part)
    return found


def start_guard(assignment: Assignment, folder: Path) -> Guard | None:
    """Guard all that is imported from the folder from now on, if the assignment forbids any."""
    sys.meta_path[:] = [each for each in sys.meta_path if not isinstance(each, Guard)]
    guard = Guard(assignment, folder) if assignment.forbidden else None
    setattr(builtins, HOOK, guard)
    if guard:
        sys.meta_path.insert(sys.meta_path.index(PathFinder), guard)
    return guard


def guarded(statement: ast.stmt, expected: ExpectedModule | None) -> ast.stmt:
    """Return a statement with its calls guarded, unless it is the skeleton's own."""
    if not getattr(builtins, HOOK, None):
        return statement
    if expected and ast.unparse(statement) in expected.texts:
        return statement
    return ast.fix_missing_locations(_Guarding().visit(deepcopy(statement)))


def guarded_file(path: str) -> ast.Module:
    """Return the syntax tree of a file in the student's folder, guarded if it is theirs."""
    tree = parse(Path(path).read_bytes(), path)
    guard = getattr(builtins, HOOK, None)
    if guard and guard.is_students(Path(path)):
        expected = guard.assignment.modules.get(Path(path).relative_to(guard.folder).as_posix())
        tree.body = [guarded(statement, expected) for statement in tree.body]
    return tree


class _GuardedLoader(SourceFileLoader):
    """Imports a student's file with its calls guarded."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(guarded_file(self.path), self.path, "exec", dont_inherit=True)


class _Guarding(ast.NodeTransformer):
    """Rewrites each call, so that the guard sees its function and its named arguments."""

    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        node.func = _through_guard("called", node.func)
        node.args = list(map(_through_guard_if_named, node.args))
        for keyword in node.keywords:
            keyword.value = _through_guard_if_named(keyword.value)
        return node


def _through_guard(method: str, node: ast.expr) -> ast.expr:
    hook = ast.Attribute(ast.Name(HOOK, ast.Load()), method, ast.Load())
    return ast.copy_location(ast.Call(hook, [node], []), node)


def _through_guard_if_named(node: ast.expr) -> ast.expr:
    return _through_guard("passed", node) if isinstance(node, ast.Name | ast.Attribute) else node
