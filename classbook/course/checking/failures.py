"""How a failure is put into words."""

import linecache
import re
import traceback
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from .dropped import advice_on_dropped
from .notebooks import file_name, line_name

CAUSE = "Likely mistake: "
NOT_WRITTEN = "this part is not written yet."
NO_RETURN = "nothing is returned: this part is not written yet, or lacks its `return`."
FORBIDDEN = "a library does the work, which this assignment forbids. Write that part yourself."
PYTHON_2 = "this is Python 2, and the checks run Python 3."
SIGNS_OF_PYTHON_2 = re.compile(
    r"name '(xrange|unicode|basestring|raw_input|unichr)' is not defined"
    r"|has no attribute '(iteritems|iterkeys|itervalues|has_key|maxint)'"
)
NOT_A_LIST = (
    "in Python 3, keys(), values(), items(), map, zip, filter and range give no list. Put "
    "list(...) around the call."
)
SIGNS_OF_NO_LIST = re.compile(
    r"'(dict_values|dict_keys|dict_items|map|zip|filter)' object (is not subscr|has no len)"
    r"|'(dict_values|dict_keys|dict_items|range)' object has no attribute '(sort|remove|append)'"
    r"|'(dict_values|dict_keys|dict_items)' object has no attribute 'index'"
)
MAX_VALUE_CHARACTERS = 400  # A value is shown in at most this many characters.
# Code in these folders is not the student's.
NOT_THE_STUDENTS = {"checks", "checking", "site-packages"}


def causes_in(output: str) -> list[str]:
    """Return the likely mistakes that `format_causes` wrote into an output."""
    return re.findall(f"(?m)^{CAUSE}(.*)", output)


def format_causes(likely: str) -> str:
    """Return a line of feedback for each line of likely mistakes."""
    return "".join(f"{CAUSE}{cause}\n" for cause in likely.splitlines())


def feedback(likely: str, given: Any, expected: Any, actual: Any) -> str:
    """Lay out a failure. `likely` has a line for each cause that is known."""
    lines = f"Input:    {given}", f"Expected: {show(expected)}", f"Actual:   {show(actual)}"
    return format_causes(likely) + "\n".join(lines)


class Mistake(AssertionError):
    """An input on which the code is wrong, with the cause if that is known."""

    def __init__(self, likely: str, given: Any, expected: Any, actual: Any) -> None:
        super().__init__(likely, given, expected, actual)
        self.likely = likely
        self.given = given
        self.expected = expected
        self.actual = actual
        self.footnote = ""

    def __str__(self) -> str:
        if self.likely == NOT_WRITTEN:
            return f"{format_causes(self.likely)}{self.actual}"
        return feedback(self.likely, self.given, self.expected, self.actual) + self.footnote


class Crash(Mistake):
    """A mistake that showed as an exception."""

    error: BaseException | None = None
    origin: "Origin | None" = None


class OutOfTime(BaseException):
    """Raised by the grader's timer. A student's `except Exception` cannot swallow it."""


class Forbidden(Exception):
    """The code has a library do the work that is the task. The message says which."""


class ForbiddenCall(Exception):
    """The code calls something that the assignment's `forbid` names."""


class Absent(AttributeError, NotImplementedError):
    """The module lacks a function or a class that the skeleton has."""


@dataclass(frozen=True)
class Origin:
    """What an exception says of the student's code. A place that is not known is left blank."""

    summary: str  # This is the exception in a line, with its place.
    cause: str
    file: str
    line: int
    code: str  # This is the code on that line.
    call: str  # The exception ended this call into the module.


class Relayed(BaseException):
    """An exception of the other process. It has an `origin` if the student's code raised it."""

    def __init__(self, message: str, origin: Origin | None) -> None:
        BaseException.__init__(self, message)
        self.origin = origin

    def __str__(self) -> str:
        return str(self.args[0])


def show(value: Any) -> str:
    """Return a value as short text, with its numbers rounded."""
    if isinstance(value, np.ndarray):
        value = (value.round(4) if value.dtype.kind == "f" else value).tolist()
    text = f"{value:.4g}" if isinstance(value, float) else str(value)
    return text if len(text) <= MAX_VALUE_CHARACTERS else text[:MAX_VALUE_CHARACTERS] + " ..."


def folder_of(module: ModuleType | None) -> Path:
    """Return the student's folder, which for a module of a package lies above that."""
    file = getattr(module, "__file__", None)
    return Path(file).parents[module.__name__.count(".")] if module and file else Path.cwd()


def is_students_file(path: Path, module: ModuleType | None) -> bool:
    """Say whether a file is part of the same submission as the module."""
    return is_under(path, folder_of(module))


def is_under(path: Path, folder: Path) -> bool:
    """Say whether a file lies in a student's folder, and is no part of the checks or a library."""
    return folder in path.parents and NOT_THE_STUDENTS.isdisjoint(path.relative_to(folder).parts)


def origin(error: BaseException, module: ModuleType | None = None) -> Origin:
    """Place an exception at the last line of the student's own that it came through."""
    if isinstance(error, Relayed) and error.origin:
        return error.origin
    message = " ".join(str(error).replace(str(folder_of(module)), ".").split())
    summary = f"{type(error).__name__}: {message[:250]}".removesuffix(": ")
    cause = _evident_cause(error)
    call = getattr(error, "ended_call", "")  # calls.py sets this.
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        path = Path(frame.f_code.co_filename)
        if is_students_file(path, module):
            file = path.relative_to(folder_of(module)).as_posix()
            lines = linecache.getlines(str(path))
            where = f"{file_name(lines, path.name)}, {line_name(lines, line)}"
            code = linecache.getline(str(path), line).strip()
            return Origin(f"{summary} ({where})", cause, file, line, code, call)
    return Origin(summary, cause, "", 0, "", call)


def crash(error: BaseException, module: ModuleType, given: Any, expected: Any) -> Crash:
    """Return an exception as a Crash, which shows the student's line and the call that it ended."""
    place = origin(error, module)
    failure = Crash(place.cause, given, expected, place.summary)
    failure.error = error
    failure.origin = place
    lines = {"Line:": place.code, "Call:": place.call}
    failure.footnote = "".join(f"\n{word:10}{show(text)}" for word, text in lines.items() if text)
    return failure


def _comes_from_a_library(error: BaseException) -> bool:
    """This package may be installed among the libraries, and is none of them."""
    files = [Path(frame.f_code.co_filename) for frame, _ in traceback.walk_tb(error.__traceback__)]
    if not files or files[-1].is_relative_to(Path(__file__).parent):
        return False
    return not {"site-packages", "dist-packages"}.isdisjoint(files[-1].parts)


def _evident_cause(error: BaseException) -> str:
    """Return the cause of an exception, where the exception leaves no doubt of it."""
    if isinstance(error, NotImplementedError):
        return "" if _comes_from_a_library(error) else NOT_WRITTEN
    if isinstance(error, Forbidden):
        return str(error)
    if isinstance(error, ForbiddenCall):
        return FORBIDDEN
    if isinstance(error, SystemExit):
        return "the code calls sys.exit. Return a value instead."
    if isinstance(error, PermissionError):
        return "access is denied. In grading, code has only its own folder, and no network."
    if isinstance(error, MemoryError):
        return "the code asks for more memory than the limit allows."
    if SIGNS_OF_NO_LIST.search(str(error)):
        return NOT_A_LIST
    return PYTHON_2 if SIGNS_OF_PYTHON_2.search(str(error)) else advice_on_dropped(error)
