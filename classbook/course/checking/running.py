"""Importing a student's module, and running a check, a worked example or a picture on it."""

import ast
import re
import sys
import traceback
import warnings
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from numpy.random import default_rng

from .calls import end_run, watch, watch_for_absent
from .cells import Notebook, Setting
from .declaring import RUNS, SECONDS, Check, Picture, Remark, RemoteModule, module_file
from .drawing import draw
from .dropped import advice_on_dropped, lend_lately_dropped
from .failures import FORBIDDEN, NOT_A_LIST, PYTHON_2, Crash, Mistake, crash, format_causes, origin
from .forbidding import start_guard
from .modules import ExpectedModule
from .notebooks import LIKE_A_MAGIC, PASSED_OVER, file_name, is_notebook, line_name, parse
from .published import Assignment
from .seeding import seed_here, seed_import, seed_inside
from .tracing import start_tracing, stop_tracing
from .values import plain
from .verdicts import Status, Verdict

PUBLIC_SEED = 0  # The students' copy uses this, and so do all pictures.
GUARD = 'Put a script\'s code under `if __name__ == "__main__":`.'
PYTHON_2_SYNTAX = re.compile(r"Missing parentheses in call|exception types must be parenthesized")
MIXED_TABS = "some lines are indented with tabs, and others with spaces. Use spaces for all."
MAGIC = "a line that starts with % or ! works only in a notebook. Delete it."
UNTOLD_INPUT = "the check's own"


@dataclass
class Order:
    """What is to be done with the checks and pictures of a job. All dicts are by their names."""

    seed: int
    # These runs are to be followed, and not judged.
    traced: dict[str, list[int]] = field(default_factory=dict)
    steps: list[dict] = field(default_factory=list)  # If this is a solution, only these are traced.
    # These are the digests of the solution's pictures.
    digests: dict[str, str] = field(default_factory=dict)
    # In a solution, a given statement that fails on import is an error, and is not skipped.
    is_solution: bool = False


def load(
    assignment: Assignment,
    name: str,
    folder: Path,
    script: bytes | None = None,
    seconds: float = SECONDS,
    is_wary: bool = False,
) -> tuple[ModuleType, list[str]]:
    """Return a module, and any remarks on it. One that is a whole program is read, and not run.

    A notebook's `script` stands in for the module's file, and gets this many seconds to run. With
    `is_wary`, an earlier try never ended, so only the cells that the checks need are begun.
    """
    path = folder / module_file(name)
    source = script or path.read_bytes()
    expected = assignment.modules[module_file(name)]
    code = parse(source, str(path))
    guard = start_guard(assignment, folder)
    remarks = _on_magics(source, expected)
    if not assignment.runs_in_students_process:  # An old key, of format 3, marks as it always did.
        remarks += lend_lately_dropped(source)
        seed_import(source)
    if expected.is_script(code):
        module = ModuleType(name)
    elif is_notebook(source):
        declared = [*assignment.checks, *assignment.pictures]
        wanted = expected.names.union(*(c.names_used for c in declared if c.module == name))
        data = [file for file in assignment.given if not file.endswith(".py")]
        setting = Setting(wanted, data, seconds, is_wary)
        notebook = Notebook(name, path, source.decode(), expected, setting)
        remarks += notebook.run()
        module = notebook.module
    else:
        module = import_module(name)
    module.__file__ = str(path)
    if guard:
        guard.cover(module, expected)
    # `watch` wraps the module's functions, so that a blank task raises. `in_full`, it also keeps
    # each call's arguments, which a failure shows as its input.
    has_recorded_checks = not all(check.once for check in assignment.checks)
    watch(module, expected.blank_lines(code), in_full=has_recorded_checks)
    if not expected.may_be_script:
        watch_for_absent(module, expected.names)
    return module, remarks


def _on_magics(source: bytes, expected: ExpectedModule) -> list[str]:
    """Return a remark on the magics that were passed over, but for the skeleton's own."""
    lines = source.decode(errors="replace").split("\n")
    given = expected.skeleton.split("\n")
    own = [n for n, line in enumerate(lines, 1) if PASSED_OVER in line and line not in given]
    if not own:
        return []
    more = f", and {len(own) - 1} more" if own[1:] else ""
    where = f"{file_name(lines, expected.file)}, {line_name(lines, own[0])}"
    return [f"A magic or shell command was passed over ({where}){more}."]


def import_problem(name: str, error: BaseException) -> str:
    """Return why a module could not be imported, with any likely cause."""
    if isinstance(error, SyntaxError):
        where = f"{Path(error.filename or name).name}, line {error.lineno}: {error.msg}"
        return format_causes(_cause_of_bad_syntax(error)) + where
    place = origin(error)
    is_named = place.cause in (PYTHON_2, NOT_A_LIST, FORBIDDEN)
    cause = format_causes(place.cause if is_named else advice_on_dropped(error))
    if isinstance(error, ImportError):
        return f"{cause}{module_file(name)} imports something that is not there. {place.summary}"
    return f"{cause}{module_file(name)} fails as soon as it is imported. {place.summary}. {GUARD}"


def _cause_of_bad_syntax(error: SyntaxError) -> str:
    """Python 2 had `print x` and `except A, b`. It took a tab for up to eight spaces."""
    if PYTHON_2_SYNTAX.search(error.msg):
        return PYTHON_2
    if LIKE_A_MAGIC.match((error.text or "").encode(errors="replace")):
        return MAGIC
    if not isinstance(error, IndentationError) or not Path(error.filename or "").is_file():
        return ""
    try:
        ast.parse(Path(error.filename or "").read_bytes().expandtabs(8))
    except SyntaxError as other:
        return PYTHON_2 if PYTHON_2_SYNTAX.search(other.msg) else ""
    return MIXED_TABS


def perform(check: Check, module: Any, order: Order) -> Verdict:
    """Run one check or picture on a module, and return what came of it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if isinstance(check, Picture):
            return _drawn(check, module, order.digests.get(check.name, ""))
        if check.name in order.traced:
            return _traced(check, module, order)
        return _attempted(check, module, order.seed)


@dataclass
class Run:
    """How one call of a check or an example ended."""

    result: Any
    error: BaseException | None
    given: str  # This is the input, in words.
    script: str  # These lines repeat the run, if it can be written out.

    def mistake(self, module: ModuleType) -> Mistake:
        assert self.error
        if isinstance(self.error, Mistake):
            return self.error
        expected = "a result"
        frames = traceback.extract_tb(self.error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).parent != Path(__file__).parent]
        if own and not origin(self.error, module).call:
            place = f"{Path(own[0].filename).name}, line {own[0].lineno}"
            expected = f"a result that gets past `{own[0].line}` ({place})"
        return crash(self.error, module, self.given, expected)


def _run(check: Check, function: Callable, module: Any, seed: int, number: int) -> Run:
    """Call a check's test, or what stands in for it.

    The input that a Mistake or an example gives may have a `script` of its own.
    """
    result = None
    error = None
    try:
        if not check.is_of_format_3:
            global_seed = int(default_rng([seed, number, 1]).integers(2**32))
            seed_here(global_seed)
            seed_inside(module, global_seed)
        result = function(module, default_rng([seed, number]))
        if function is check.test and not isinstance(result, Remark):
            result = plain(result, with_labels=not check.is_of_format_3)
    except _errors_of_a_run() as caught:
        error = caught
    if isinstance(module, RemoteModule):
        module._end_run_()
    given, script = end_run(module)
    case: Any = error.given if isinstance(error, Mistake) else result
    if hasattr(case, "script"):
        given = str(case)
        script = case.script
    return Run(result, error, str(given) or UNTOLD_INPUT, str(script))


def _errors_of_a_run() -> tuple[type[BaseException], ...]:
    """A check may use `pytest.raises`, whose failure is no `Exception`."""
    errors = (Exception, SystemExit)
    pytest = sys.modules.get("pytest")
    return (*errors, pytest.fail.Exception) if pytest else errors


def _attempted(check: Check, module: ModuleType, seed: int) -> Verdict:
    """Return each run's result. The verdict says only whether any run raised."""
    verdict = Verdict(Status.PASSED)
    for number in range(1 if check.once else RUNS):
        run = _run(check, check.test, module, seed, number)
        if isinstance(run.result, Remark):
            status = Status.PASSED if run.result.graded else Status.NOT_GRADED
            return Verdict(status, str(run.result.text))
        if run.error:
            run.result = {"raises": f"{type(run.error).__name__}: {run.error}"[:200]}
        # One forbidden call costs the whole check, whatever else has gone wrong before it.
        is_forbidden = run.error and origin(run.error, module).cause == FORBIDDEN
        if run.error and (verdict.passed or (is_forbidden and FORBIDDEN not in verdict.causes)):
            mistake = run.mistake(module)
            verdict.status = Status.FAILED
            verdict.output = str(mistake)
            if isinstance(mistake, Crash):
                verdict.error = str(mistake.actual)
            if place := getattr(mistake, "origin", None):
                verdict.file = place.file
                verdict.line = place.line
        verdict.add_run(run.result, run.given, run.script)
    return verdict


def _traced(check: Check, module: ModuleType, order: Order) -> Verdict:
    """Return, as each run's result, the values that it held and the crash that ended it.

    An example that returns a Remark does not suit this code, and then there are no results.
    """
    functions = check.examples or [check.test]
    verdict = Verdict(Status.PASSED)
    # What an example does only once, such as finding the code's conventions, is kept out of it.
    for example in check.examples[:1]:
        if isinstance(_run(check, example, module, order.seed, 0).result, Remark):
            return verdict
    for number in order.traced[check.name]:
        function = functions[number % len(functions)]
        start_tracing(module, order.steps)
        try:
            run = _run(check, function, module, order.seed, number)
        finally:
            trace = stop_tracing(module, order.steps)
        place = getattr(run.mistake(module), "origin", None) if run.error else None
        # An assertion of the check's own comes after the code has run to its end.
        stop = asdict(place) if place and (place.file or place.call) else None
        verdict.add_run({"trace": str(trace), "crash": stop}, run.given, run.script)
    return verdict


def _drawn(picture: Check, module: ModuleType, solutions_digest: str) -> Verdict:
    """Return the drawing as the one result. If the code fails, the verdict says where."""

    def paint(axes: Any) -> Any:
        return picture.test(module, default_rng(PUBLIC_SEED), axes)

    run = _run(picture, lambda *_: draw(paint, solutions_digest), module, PUBLIC_SEED, 0)
    if run.error:
        mistake = run.mistake(module)
        return Verdict(Status.FAILED, format_causes(mistake.likely), str(mistake.actual))
    verdict = Verdict(Status.PASSED)
    verdict.add_run(asdict(run.result), "", "")
    return verdict
