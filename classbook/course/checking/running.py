"""Importing a student's module, and running a check on it."""

import ast
import re
import traceback
import warnings
from importlib import import_module
from pathlib import Path
from types import ModuleType

from numpy.random import default_rng

from .calls import CALLS, watch
from .declaring import RUNS, Check, Remark
from .failures import PYTHON_2, Crash, Mistake, crash, describe, evident_cause, naming
from .published import Assignment
from .results import plain
from .verdicts import Status, Verdict

PUBLIC_SEED = 0  # of the students' copy
GUARD = 'Put a script\'s code under `if __name__ == "__main__":`.'
PYTHON_2_SYNTAX = re.compile(r"Missing parentheses in call|must be parenthesized")


def load(assignment: Assignment, name: str, folder: Path) -> ModuleType:
    """Import a module. One that is a script is only read: it may run for hours."""
    path = folder / f"{name}.py"
    expected, code = assignment.modules[path.name], ast.parse(path.read_bytes(), str(path))
    module = ModuleType(name) if expected.is_script(code) else import_module(name)
    module.__file__ = str(path)
    watch(module, expected.blank_lines(code), not all(check.once for check in assignment.checks))
    return module


def import_problem(name: str, error: BaseException) -> str:
    if isinstance(error, SyntaxError):
        where = f"{Path(error.filename or name).name}, line {error.lineno}: {error.msg}"
        return naming(PYTHON_2) * _is_python_2(error) + where
    if isinstance(error, ImportError):
        return f"{name}.py imports something that is not there. {describe(error)}"
    problem = f"{name}.py fails as soon as it is imported. {describe(error)}. {GUARD}"
    return naming(PYTHON_2) * (evident_cause(error) == PYTHON_2) + problem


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


def attempt(check: Check, module: ModuleType, seed: int) -> Verdict:
    """Return each run's result. The verdict says only whether any run raised."""
    verdict = Verdict(Status.PASSED)
    for run in range(1 if check.once else RUNS):
        CALLS.clear()
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                result = check.test(module, default_rng([seed, run]))
            if isinstance(result, Remark):
                status = Status.PASSED if result.graded else Status.NOT_GRADED
                return Verdict(status, str(result.text))
            result = plain(result)
        except (Exception, SystemExit) as error:
            result = {"raises": f"{type(error).__name__}: {error}"[:200]}
            if verdict.passed:
                mistake = _as_mistake(error, module)
                verdict.status = Status.FAILED
                verdict.output = str(mistake)
                verdict.error = str(mistake.actual) if isinstance(mistake, Crash) else ""
        verdict.results.append(result)
        verdict.inputs.append("; ".join(CALLS) or "the check's own")
    return verdict


def _as_mistake(error: BaseException, module: ModuleType) -> Mistake:
    if isinstance(error, Mistake):
        return error
    expected = "a result"
    frames = traceback.extract_tb(error.__traceback__)
    in_the_check = len(frames) > 1 and Path(frames[1].filename).parent != Path(__file__).parent
    if in_the_check and not hasattr(error, "ended_call"):
        place = f"{Path(frames[1].filename).name}, line {frames[1].lineno}"
        expected = f"a result that gets past `{frames[1].line}` ({place})"
    return crash(error, module, "; ".join(CALLS) or "the check's own", expected)
