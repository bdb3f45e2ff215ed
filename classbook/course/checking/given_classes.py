"""Making each class of a given file one class, for both the checks and a student's code.

The checks import their own copy of each given file, as a student may edit theirs. That would make
two classes of each one, whose objects are never equal. So where both run in one process, the
student's import gets the checks' copy. Where they run apart, an object crosses as a pickle, which
knows its class by name.
"""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from inspect import isfunction
from pathlib import Path
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any

from .declaring import module_file
from .forbidding import guarded
from .notebooks import UNPARSABLE, parse
from .published import Assignment


def _modules_with_classes(assignment: Assignment) -> dict[str, ModuleType]:
    """Return the given modules that the checks have imported, and that define a class."""
    return {
        name: module
        for name, module in assignment.code.items()
        if module_file(name) in assignment.given and _classes_of(module)
    }


def _classes_of(module: ModuleType) -> dict[str, type]:
    """Return the classes that a module defines, by their names."""
    classes = {name: value for name, value in vars(module).items() if isinstance(value, type)}
    return {name: each for name, each in classes.items() if each.__module__ == module.__name__}


def make_picklable(assignment: Assignment) -> None:
    """Let pickle find the checks' given classes, in a process that runs no student's code."""
    packages = {name.partition(".")[0] for name in _modules_with_classes(assignment)}
    for name, module in assignment.code.items():
        if name.partition(".")[0] in packages:
            sys.modules[name] = module


def share_given_classes(assignment: Assignment, folder: Path) -> None:
    """Have the student's code import the checks' own copy of each such module from now on."""
    sys.meta_path[:] = [each for each in sys.meta_path if not isinstance(each, _SharingFinder)]
    if not assignment.runs_in_students_process:  # A key of format 3 was recorded with two copies.
        sys.meta_path.insert(0, _SharingFinder(assignment, folder))


class _SharingFinder:
    """Finds the checks' copy of a module, and what the student has added to it or changed."""

    def __init__(self, assignment: Assignment, folder: Path) -> None:
        self.assignment = assignment
        self.folder = folder
        self.modules = _modules_with_classes(assignment)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        file = self.folder / module_file(name)
        if name not in self.modules or not file.is_file():
            return None
        try:
            own = parse(file.read_bytes(), str(file)).body
        except UNPARSABLE:
            return None  # The usual import reports the fault.
        given = set(map(ast.dump, parse(self.assignment.read(module_file(name))).body))
        module = self.modules[name]
        if not given.issubset(map(ast.dump, own)):
            # The student has changed or removed a given statement, so gets a copy of the module.
            # Given functions still read the original values, even when the student calls them.
            module = ModuleType(name)
            vars(module).update(vars(self.modules[name]))
        new = [statement for statement in own if ast.dump(statement) not in given]
        return ModuleSpec(name, _SharingLoader(module, new, file))


class _SharingLoader(Loader):
    """Hands over a module that has run already, and runs the student's own statements in it."""

    def __init__(self, module: ModuleType, statements: list[ast.stmt], file: Path) -> None:
        self.module = module
        self.statements = statements
        self.file = file

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return self.module

    def exec_module(self, module: ModuleType) -> None:
        given_classes = _classes_of(module)
        for statement in self.statements:
            code = compile(ast.Module([guarded(statement, None)], []), str(self.file), "exec")
            exec(code, vars(module))
            for name, own in _classes_of(module).items():
                if given_classes.get(name, own) is not own:
                    _take_over(own, given_classes[name])
                    setattr(module, name, given_classes[name])


def _take_over(own: type, given: type) -> None:
    """Give a given class the methods and the values of the student's version of it."""
    for name, member in vars(own).items():
        # Slots belong to one class alone, and an enum's members and tables cannot be replaced.
        is_slot = isinstance(member, MemberDescriptorType | GetSetDescriptorType)
        if is_slot or (issubclass(own, Enum) and not isfunction(member)):
            continue
        setattr(given, name, member)
        # `super()` finds its class in a cell of the method.
        for function in _functions_in(member):
            for cell in function.__closure__ or ():
                with suppress(ValueError):  # The cell is empty.
                    if cell.cell_contents is own:
                        cell.cell_contents = given


def _functions_in(member: object) -> Iterator[FunctionType]:
    """Yield a method's function, and those that a property or a decorator wraps."""
    if isfunction(member):
        yield member
    for name in ("fget", "fset", "fdel", "func", "__wrapped__"):
        if callable(inner := getattr(member, name, None)) and not isinstance(inner, type):
            yield from _functions_in(inner)
