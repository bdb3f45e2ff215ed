"""What a check is, and how a failure is put into words."""

import re
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import patch

import numpy as np

from .session import remembered, repeatable, session

CAUSE = "Likely mistake: "
NOT_WRITTEN = "this part is not written yet."
PYTHON_2 = "this is Python 2, and the checks run Python 3."
SIGNS_OF_PYTHON_2 = re.compile(
    r"name '(xrange|unicode|basestring|raw_input|unichr)' is not defined"
    r"|has no attribute '(iteritems|iterkeys|itervalues|has_key|maxint)'"
    r"|'(dict_values|dict_keys|dict_items|map|zip|filter)' object (is not subscr|has no len)"
    r"|'(dict_values|dict_keys|dict_items|range)' object has no attribute '(sort|remove|append)'"
    r"|'(dict_values|dict_keys|dict_items)' object has no attribute 'index'"
)
SECONDS = 10  # of CPU time for a check. A plain solution needs under a fiftieth of that.
LONGEST_VALUE = 400  # characters


def feedback(likely: str, given: Any, expected: Any, actual: Any) -> str:
    """Lay out a failure. Where `likely` is empty, no cause is named."""
    lines = [f"Input:    {given}", f"Expected: {show(expected)}", f"Actual:   {show(actual)}"]
    return "\n".join([CAUSE + likely, *lines] if likely else lines)


class Mistake(AssertionError):
    """An input on which the code is wrong, with the cause if that is known."""

    def __init__(self, likely: str, given: Any, expected: Any, actual: Any) -> None:
        super().__init__(likely, given, expected, actual)
        self.likely, self.given, self.expected, self.actual = likely, given, expected, actual
        self.footnote = ""

    def __str__(self) -> str:
        return feedback(self.likely, self.given, self.expected, self.actual) + self.footnote


class Crash(Mistake):
    """A mistake that showed as an exception."""

    error: BaseException | None = None


class OutOfTime(BaseException):
    """Raised by the grader's timer. It is no `Exception`, so that students' code lets it pass."""


@dataclass
class Remark:
    """What a check returns when it finds no mistake, but has something to say."""

    text: str
    graded: bool = True  # if not, the check's points count neither for nor against


@dataclass(eq=False)
class Check:
    module: str
    title: str
    points: int
    test: Callable
    rests_on: Sequence["Check"] = ()  # if one of these fails too, it is the one to mend first
    seconds: int = SECONDS
    only_without_key: bool = False  # with a key, the predictions files earn these points

    @property
    def name(self) -> str:
        return f"{self.module}: {self.title}"

    def run(self, module: ModuleType, seed: int | None = None) -> Remark | None:
        with session(seed):
            try:
                return _tested(self, module)
            except Mistake as mistake:
                earlier = next((c for c in self.rests_on if not c.passes(module)), None)
                if earlier and not mistake.likely:
                    mistake.footnote = f'\nStart with "{earlier.title}", which also fails.'
                raise

    def passes(self, module: ModuleType) -> bool:
        return fault(_tested, self, module) is None


@remembered
def _tested(check: Check, module: ModuleType) -> Remark | None:
    return check.test(module)


def fault(attempt: Callable, *arguments: Any) -> Mistake | None:
    """Return the Mistake that a call raises, if it raises one."""
    try:
        attempt(*arguments)
    except Mistake as mistake:
        return mistake
    return None


def collector(checks: list[Check], module: str) -> Callable:
    """Return a decorator that turns a function into a Check of `module`, and lists it."""

    def check(title: str, points: int, *rests_on: Check, **options: Any) -> Callable:
        def add(test: Callable) -> Check:
            checks.append(Check(module, title, points, test, rests_on, **options))
            return checks[-1]

        return add

    return check


def show(value: Any) -> str:
    if isinstance(value, np.ndarray):
        value = (value.round(4) if value.dtype.kind == "f" else value).tolist()
    text = f"{value:.4g}" if isinstance(value, float) else str(value)
    return text if len(text) <= LONGEST_VALUE else text[:LONGEST_VALUE] + " ..."


def describe(error: BaseException, module: ModuleType | None = None) -> str:
    """Return an exception in a line, with the place in the student's folder that it came from."""
    file = getattr(module, "__file__", None)
    folder, place = Path(file).parent if file else Path.cwd(), ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        path = Path(frame.f_code.co_filename)
        ours = path.parent == Path(__file__).parent or "site-packages" in path.parts
        if folder in path.parents and not ours:
            place = f" ({path.name}, line {line})"
    message = " ".join(str(error).replace(str(folder), ".").split())
    return f"{type(error).__name__}: {message[:250]}{place}"


def evident_cause(error: BaseException) -> str:
    """Return the cause of an exception, where the exception leaves no doubt of it."""
    if isinstance(error, NotImplementedError) and "scipy" not in _raised_in(error):
        return NOT_WRITTEN
    if isinstance(error, SystemExit):
        return "the code calls sys.exit. Return a value instead."
    if isinstance(error, MemoryError):
        return "the code asks for more memory than the limit allows."
    return PYTHON_2 if SIGNS_OF_PYTHON_2.search(str(error)) else ""


def _raised_in(error: BaseException) -> str:
    """Return the module that raised. SciPy's NotImplementedError is about sparse matrices."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return frame.f_globals.get("__name__", "")


@contextmanager
def trying(module: ModuleType, given: Any, expected: Any, likely: str = "") -> Iterator[None]:
    """Run a student's code, and turn an exception into a Crash with the cause `likely`."""
    try:
        with repeatable():
            yield
    except Mistake:
        raise
    except (Exception, SystemExit) as error:
        crash = Crash(evident_cause(error) or likely, given, expected, describe(error, module))
        crash.error = error
        raise crash from None


@contextmanager
def forbidding(*classes: type) -> Iterator[None]:
    """Fail if the block trains one of these ready-made scikit-learn models."""

    def refuse(model: Any, *args: Any, **kwargs: Any) -> None:
        raise Mistake(
            f"scikit-learn's own {type(model).__name__} is used. The task is to write it yourself.",
            "any training data",
            "your own implementation",
            f"a call to {type(model).__name__}.fit",
        )

    with ExitStack() as patches:
        for ready_made in classes:
            for method in ("fit", "partial_fit"):
                if hasattr(ready_made, method):
                    patches.enter_context(patch.object(ready_made, method, refuse))
        yield


def construct(kind: Callable, **settings: Any) -> Any:
    """Call a constructor with the handout's names or, if it has others, in the handout's order."""
    code = getattr(getattr(kind, "__init__", None), "__code__", None)
    named = code and set(settings) <= set(code.co_varnames)
    return kind(**settings) if named else kind(*settings.values())


def matches(actual: Any, expected: Any) -> bool:
    try:
        values = np.asarray(actual, dtype=float)
    except (TypeError, ValueError):
        return False
    return values.shape == np.shape(expected) and np.allclose(values, expected, rtol=0, atol=1e-4)


def expect(
    given: Any, actual: Any, expected: Any, likely: str = "", signs: dict | None = None
) -> None:
    """Compare numbers. `signs` maps a mistake to the wrong result that it gives."""
    if not matches(actual, expected):
        signs = signs or {}
        cause = next((name for name, wrong in signs.items() if matches(actual, wrong)), likely)
        raise Mistake(cause, given, np.asarray(expected), actual)


def flat(predictions: Any) -> np.ndarray:
    return np.asarray(predictions).ravel()
