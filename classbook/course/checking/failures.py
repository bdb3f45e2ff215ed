"""How a failure is put into words."""

import re
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

CAUSE = "Likely mistake: "
NOT_WRITTEN = "this part is not written yet."
NO_RETURN = "nothing is returned: this part is not written yet, or lacks its `return`."
PYTHON_2 = "this is Python 2, and the checks run Python 3."
SIGNS_OF_PYTHON_2 = re.compile(
    r"name '(xrange|unicode|basestring|raw_input|unichr)' is not defined"
    r"|has no attribute '(iteritems|iterkeys|itervalues|has_key|maxint)'"
    r"|'(dict_values|dict_keys|dict_items|map|zip|filter)' object (is not subscr|has no len)"
    r"|'(dict_values|dict_keys|dict_items|range)' object has no attribute '(sort|remove|append)'"
    r"|'(dict_values|dict_keys|dict_items)' object has no attribute 'index'"
)
LONGEST_VALUE = 400  # characters
NOT_THE_STUDENTS = {"checks", "checking", "site-packages"}  # folders


def causes_in(output: str) -> list[str]:
    return re.findall(f"(?m)^{CAUSE}(.*)", output)


def naming(likely: str) -> str:
    return "".join(f"{CAUSE}{cause}\n" for cause in likely.splitlines())


def feedback(likely: str, given: Any, expected: Any, actual: Any) -> str:
    """Lay out a failure. `likely` has a line for each cause that is known."""
    return (
        f"{naming(likely)}Input:    {given}\nExpected: {show(expected)}\nActual:   {show(actual)}"
    )


class Mistake(AssertionError):
    """An input on which the code is wrong, with the cause if that is known."""

    def __init__(self, likely: str, given: Any, expected: Any, actual: Any) -> None:
        super().__init__(likely, given, expected, actual)
        self.likely, self.given, self.expected, self.actual = likely, given, expected, actual
        self.footnote = ""

    def __str__(self) -> str:
        if self.likely == NOT_WRITTEN:
            return f"{naming(self.likely)}{self.actual}"
        return feedback(self.likely, self.given, self.expected, self.actual) + self.footnote


class Crash(Mistake):
    """A mistake that showed as an exception."""

    error: BaseException | None = None


class OutOfTime(BaseException):
    """Raised by the grader's timer. It is no `Exception`, so that students' code lets it pass."""


def show(value: Any) -> str:
    if isinstance(value, np.ndarray):
        value = (value.round(4) if value.dtype.kind == "f" else value).tolist()
    text = f"{value:.4g}" if isinstance(value, float) else str(value)
    return text if len(text) <= LONGEST_VALUE else text[:LONGEST_VALUE] + " ..."


def _folder(module: ModuleType | None) -> Path:
    return Path(file).parent if (file := getattr(module, "__file__", None)) else Path.cwd()


def _own_line(error: BaseException, module: ModuleType | None) -> traceback.FrameSummary | None:
    """Return the last line of the student's own that an exception came through."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        path, folder = Path(frame.filename), _folder(module)
        if folder in path.parents and NOT_THE_STUDENTS.isdisjoint(path.relative_to(folder).parts):
            return frame
    return None


def describe(error: BaseException, module: ModuleType | None = None) -> str:
    """Return an exception in a line, with the place in the student's folder that it came from."""
    own = _own_line(error, module)
    message = " ".join(str(error).replace(str(_folder(module)), ".").split())
    place = f" ({Path(own.filename).name}, line {own.lineno})" if own else ""
    return f"{type(error).__name__}: {message[:250]}".removesuffix(": ") + place


def crash(error: BaseException, module: ModuleType, given: Any, expected: Any) -> Crash:
    """Return an exception as a Crash, which shows the student's line and the call that it ended."""
    failure = Crash(evident_cause(error), given, expected, describe(error, module))
    failure.error, own = error, _own_line(error, module)
    lines = {"Line:": own and own.line, "Call:": getattr(error, "ended_call", "")}
    failure.footnote = "".join(f"\n{word:10}{show(text)}" for word, text in lines.items() if text)
    return failure


def evident_cause(error: BaseException) -> str:
    """Return the cause of an exception, where the exception leaves no doubt of it."""
    if isinstance(error, NotImplementedError):  # SciPy raises it about sparse matrices
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        return "" if "scipy" in frame.f_globals.get("__name__", "") else NOT_WRITTEN
    if isinstance(error, SystemExit):
        return "the code calls sys.exit. Return a value instead."
    if isinstance(error, PermissionError):
        return "access is denied. In grading, code has only its own folder, and no network."
    if isinstance(error, MemoryError):
        return "the code asks for more memory than the limit allows."
    return PYTHON_2 if SIGNS_OF_PYTHON_2.search(str(error)) else ""
