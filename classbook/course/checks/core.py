"""What a check is, and how a failure is put into words."""

import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import patch

import numpy as np
from scipy import sparse


def feedback(likely: str, given: str, expected: Any, actual: Any) -> str:
    return (
        f"Likely mistake: {likely}\nInput:    {given}\n"
        f"Expected: {show(expected)}\nActual:   {show(actual)}"
    )


class Mistake(AssertionError):
    def __init__(self, likely: str, given: str, expected: Any, actual: Any) -> None:
        super().__init__(feedback(likely, given, expected, actual))


class Crash(Mistake):
    """A mistake that showed as an exception."""


@dataclass
class Check:
    module: str
    title: str
    points: int
    test: Callable
    rests_on: Sequence["Check"] = ()  # if one of these fails too, it is the likelier cause
    seconds: int = 8
    only_without_key: bool = False  # with a key, the predictions files earn these points

    @property
    def name(self) -> str:
        return f"{self.module}: {self.title}"

    def run(self, module: ModuleType) -> None:
        with warnings.catch_warnings(action="ignore"):
            try:
                self.test(module)
            except Mistake:
                for earlier in self.rests_on:
                    earlier.test(module)
                raise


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
    return text if len(text) <= 400 else text[:400] + " ..."


def describe(error: BaseException, module: ModuleType | None = None) -> str:
    """Return an exception in a line, with the place in the student's folder that it came from."""
    folder = Path(module.__file__).parent if module and module.__file__ else Path.cwd()
    own = [
        f for f in traceback.extract_tb(error.__traceback__) if Path(f.filename).parent == folder
    ]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {str(error)[:250]}{place}"


@contextmanager
def trying(module: ModuleType, given: str, expected: Any, likely: str = "") -> Iterator[None]:
    """Turn an exception in the block into a Mistake. `likely` is the cause to suggest."""
    try:
        yield
    except Mistake:
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, NotImplementedError):
            likely = "this part is not written yet."
        elif isinstance(error, SystemExit):
            likely = "the code calls sys.exit. Return a value instead."
        elif isinstance(error, MemoryError):
            likely = "the code asks for more memory than the limit allows."
        elif isinstance(error, NameError) and error.name in ("xrange", "unicode", "raw_input"):
            likely = "this is Python 2, and the checks run Python 3."
        likely = likely or "the code raises an exception."
        raise Crash(likely, given, expected, describe(error, module)) from None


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
            for method in {"fit", "partial_fit"} & set(dir(ready_made)):
                patches.enter_context(patch.object(ready_made, method, refuse))
        yield


def matches(actual: Any, expected: Any) -> bool:
    try:
        values = np.asarray(actual, dtype=float)
    except (TypeError, ValueError):
        return False
    return values.shape == np.shape(expected) and np.allclose(values, expected, rtol=0, atol=1e-4)


def expect(given: str, actual: Any, expected: Any, likely: str, signs: dict | None = None) -> None:
    """Compare numbers. `signs` maps a mistake to the wrong result that it gives."""
    if not matches(actual, expected):
        signs = signs or {}
        cause = next((name for name, wrong in signs.items() if matches(actual, wrong)), likely)
        raise Mistake(cause, given, np.asarray(expected), actual)


def flat(predictions: Any) -> np.ndarray:
    return np.asarray(predictions).ravel()


def in_any_form(test: Callable) -> Callable:
    """hw1 does not say how its matrices are stored, so passing with any one form is enough."""
    forms = (
        lambda data: np.array(data, dtype=float),
        lambda data: sparse.csc_matrix(np.array(data, dtype=float)),
        lambda data: np.array(data, dtype=bool if np.max(data) <= 1 else int),
        lambda data: sparse.csc_matrix(np.array(data, dtype=bool if np.max(data) <= 1 else int)),
    )

    def run(module: ModuleType) -> None:
        failures = []
        for form in forms:
            try:
                return test(module, form)
            except Mistake as failure:
                failures.append(failure)
        raise min(failures, key=lambda failure: isinstance(failure, Crash))

    return run
