"""Importing a submission's modules in the worker's fork, less the scripts that students leave
below their work. Those want a data file or an answer, and should not cost what the work earns."""

import __future__

import ast
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from checking.declaring import module_file
from checking.dropped import advice_on_dropped
from checking.failures import NOT_A_LIST, PYTHON_2, OutOfTime, origin
from checking.forbidding import guarded_file
from checking.running import GUARD

DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)


@dataclass
class SubmissionOnly:
    """Finds the assignments' modules in the submission or nowhere, whatever is installed."""

    folder: str
    files: list[str]
    skip_scripts: bool  # An earlier import hung or crashed, so scripts are not even begun.
    # In a solution, these are the skeletons' statements, by file. None of them is skipped.
    must_run: Mapping[str, Collection[str]] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_in_a_package = any(file.startswith(f"{name.partition('.')[0]}/") for file in self.files)
        spec = None
        if is_in_a_package or not path:
            spec = PathFinder.find_spec(name, path or [self.folder])
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = Forgiving(spec, self)
            return spec
        if module_file(name) in self.files or name == "classbook":
            raise ModuleNotFoundError(f"{module_file(name)} is not in the submission", name=name)
        return None


def _stand_in(statement: ast.ImportFrom, error: BaseException, module: ModuleType) -> None:
    """Bind each name of a failed `from ... import` to a function that raises, with the reason."""

    def fail(*_: Any, **__: Any) -> None:
        raise ImportError(f"`{ast.unparse(statement)}` failed: {origin(error).summary}")

    for name in statement.names:
        vars(module).setdefault(name.asname or name.name, fail)


class Forgiving(SourceFileLoader):
    """Runs a module a statement at a time, and skips one that fails.

    A script is a top-level `while` loop, or a statement below the last function or class that
    has a call or a `while` loop in it. Scripts are run too, unless the finder has `skip_scripts`.
    Once the time is up, only imports and definitions are run.
    """

    def __init__(self, spec: ModuleSpec, finder: SubmissionOnly) -> None:
        super().__init__(spec.name, str(spec.origin))
        self.finder = finder
        self.file = Path(self.path).relative_to(finder.folder).as_posix()

    def exec_module(self, module: ModuleType) -> None:
        in_time = True
        tree = guarded_file(self.path)
        # Statements are compiled one by one, so each is told of a `__future__` annotations import.
        flags = compile(tree, self.path, "exec").co_flags & __future__.annotations.compiler_flag
        body = tree.body
        work = [each for each in body if isinstance(each, ast.FunctionDef | ast.ClassDef)]
        end = work[-1].lineno if work else 0
        for statement in body:
            is_script = statement.lineno > end or isinstance(statement, ast.While)
            is_script &= any(isinstance(n, ast.Call | ast.While) for n in ast.walk(statement))
            is_skipped = not in_time or (is_script and self.finder.skip_scripts)
            if isinstance(statement, DEFINITIONS) or not is_skipped:
                code = compile(ast.Module([statement], []), self.path, "exec", flags)
                try:
                    exec(code, vars(module))
                except (Exception, SystemExit, OutOfTime) as error:
                    if ast.unparse(statement) in self.finder.must_run.get(self.file, ()):
                        raise
                    in_time = in_time and not isinstance(error, OutOfTime)
                    self.skip(statement, error)
                    if isinstance(statement, ast.ImportFrom) and module.__package__:
                        _stand_in(statement, error, module)
            elif self.finder.skip_scripts:
                self.skip(statement, OutOfTime())

    def skip(self, statement: ast.stmt, error: BaseException) -> None:
        place = origin(error)
        why = "it takes too long" if isinstance(error, OutOfTime) else place.summary
        hint = "" if isinstance(statement, DEFINITIONS) else f" {GUARD}"
        if place.cause == PYTHON_2:
            hint = " This is Python 2."
        elif place.cause == NOT_A_LIST:
            hint = f" {NOT_A_LIST[0].upper()}{NOT_A_LIST[1:]}"
        elif advice := advice_on_dropped(error):
            hint = f" {advice}"
        where = f"Line {statement.lineno} of {self.file}"
        self.finder.skipped.append(f"{where} fails on import, and was skipped: {why}.{hint}")
