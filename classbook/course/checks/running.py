"""Importing a student's module, and running a check on it to a verdict."""

import ast
import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType

from .core import CAUSE, NOT_WRITTEN, PYTHON_2, Check, Mistake, describe, evident_cause

GUARD = 'Put a script\'s code under `if __name__ == "__main__":`.'
PYTHON_2_SYNTAX = re.compile(r"Missing parentheses in call|must be parenthesized")


@dataclass
class Verdict:
    passed: bool
    output: str = ""
    graded: bool = True


def load(name: str, folder: Path) -> ModuleType:
    """Import a module. A bestClassifier.py that is a script is only read: it may run for hours."""
    path = folder / f"{name}.py"
    if name == "bestClassifier" and is_script(ast.parse(path.read_bytes(), str(path))):
        script = ModuleType(name)
        script.__file__ = str(path)
        return script
    return import_module(name)


def is_script(code: ast.Module) -> bool:
    """Say whether bestClassifier.py does without its class. The skeleton's may be left in it."""
    written = [statement for statement in code.body if not _is_unwritten_class(statement)]
    nodes = [node for statement in written for node in ast.walk(statement)]
    names = {getattr(node, field, None) for node in nodes for field in ("name", "asname", "id")}
    trains = any(isinstance(node, ast.Attribute) and node.attr == "fit" for node in nodes)
    return "BestClassifier" not in names and (trains or written == code.body)


def _is_unwritten_class(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.ClassDef):
        return False
    methods = [node for node in statement.body if isinstance(node, ast.FunctionDef)]
    return bool(methods) and all(map(is_gap, methods))


def is_gap(function: ast.FunctionDef) -> bool:
    raises = [ast.dump(line) for line in function.body if isinstance(line, ast.Raise)]
    idle = [line for line in function.body if isinstance(line, ast.Pass | ast.Expr)]
    empty = len(idle) == len(function.body) and "Call(" not in "".join(map(ast.dump, idle))
    return empty or "NotImplementedError" in "".join(raises)


def import_problem(name: str, error: BaseException) -> str:
    if isinstance(error, SyntaxError):
        where = f"{Path(error.filename or name).name}, line {error.lineno}: {error.msg}"
        return f"{CAUSE}{PYTHON_2}\n{where}" if _is_python_2(error) else where
    if isinstance(error, ImportError):
        return f"{name}.py imports something that is not there. {describe(error)}"
    problem = f"{name}.py fails as soon as it is imported. {describe(error)}. {GUARD}"
    return f"{CAUSE}{PYTHON_2}\n{problem}" if evident_cause(error) == PYTHON_2 else problem


def _is_python_2(error: SyntaxError) -> bool:
    """Python 2 had `print x` and `except A, b`, and took a tab to mean up to eight spaces."""
    if PYTHON_2_SYNTAX.search(error.msg) and re.search(r"print|exec|except", error.text or ""):
        return True
    if not isinstance(error, IndentationError) or not Path(error.filename or "").is_file():
        return False
    try:
        ast.parse(Path(error.filename or "").read_bytes().expandtabs(8))
    except SyntaxError as other:
        return bool(PYTHON_2_SYNTAX.search(other.msg))
    return True


def verdict(check: Check, module: ModuleType) -> Verdict:
    try:
        remark = check.run(module)
    except Mistake as mistake:
        brief = f"{CAUSE}{NOT_WRITTEN}\n{mistake.actual}"
        return Verdict(False, brief if mistake.likely == NOT_WRITTEN else str(mistake))
    except Exception as error:  # the code returned something that no comparison can take
        return Verdict(False, f"The result could not be read. {describe(error, module)}")
    return Verdict(True, remark.text, remark.graded) if remark else Verdict(True)
