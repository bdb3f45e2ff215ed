"""Noting the calls that a check makes into a student's module, so that a failure can show them."""

import sys
from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import wraps
from inspect import isclass, isfunction
from types import ModuleType
from typing import Any

import numpy as np

from .declaring import inside, module_file
from .failures import Absent, show
from .scripts import Script
from .seeding import seeding_lines
from .values import plain, words

MAX_SHOWN_VALUES = 60  # Of a larger argument, only the shape is told.
MAX_SHOWN_CALLS = 5


class Calls:
    """The calls of the run so far. What the code itself calls is not noted."""

    latest: deque[str] = deque(maxlen=MAX_SHOWN_CALLS)  # noqa: RUF012 (all modules share it)
    script = Script()
    is_under_way = False


@inside
def end_run(_: ModuleType) -> tuple[str, str]:
    """Return the run's calls in words, and as lines that can be pasted. Then forget them."""
    told = "; ".join(Calls.latest), Calls.script.text(seeding_lines())
    Calls.latest.clear()
    Calls.script = Script()
    return told


def watch(module: ModuleType, blank_lines: Collection[int], in_full: bool) -> None:
    """Wrap the functions and methods. Those that start on `blank_lines` count as not written.

    With `in_full`, each call's arguments are kept too, so that a failure can show its input.
    """
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 2000))  # A wrapper doubles each frame.
    for owner in (module, *filter(isclass, list(vars(module).values()))):
        for name, member in list(vars(owner).items()):
            if isfunction(member) and member.__module__ == module.__name__:
                blank = member.__code__.co_firstlineno in blank_lines
                setattr(owner, name, _noting(member, blank, in_full))


def watch_for_absent(module: ModuleType, names: Collection[str]) -> None:
    """Have each of these names count as not written, if the module lacks it."""

    def absent(name: str) -> Any:
        kind = Absent if name in names else AttributeError
        raise kind(f"{module_file(module.__name__)} has no {name}")

    # Python calls a module's `__getattr__` for each name that it lacks. The student's own stays.
    vars(module).setdefault("__getattr__", absent)


def _noting(function: Callable, blank: bool, in_full: bool) -> Callable:
    title = function.__qualname__.removesuffix(".__init__")
    names = function.__code__.co_varnames[: function.__code__.co_argcount]

    @wraps(function)
    def noted(*args: Any, **kwargs: Any) -> Any:
        if blank:
            raise NotImplementedError(f"{title} is blank.")
        if Calls.is_under_way:
            return function(*args, **kwargs)
        given = dict(zip(names, args, strict=False)) | kwargs
        given.pop("self", None)
        Calls.is_under_way = True  # Describing an argument may call the student's `__repr__`.
        try:
            if in_full:
                arguments = ", ".join(_whole(*each) for each in given.items())
                Calls.latest.append(f"{title}({arguments})")
                Calls.script.add_call(function, args, kwargs)
            result = function(*args, **kwargs)
        except Exception as error:
            call = f"{title}({', '.join(_shaped(*each) for each in given.items())})"
            error.ended_call = call  # type: ignore[attr-defined]
            raise
        finally:
            Calls.is_under_way = False
        if in_full:
            Calls.script.add_result(result)
        return result

    return noted


def _shaped(name: str, value: Any) -> str:
    if isinstance(shape := getattr(value, "shape", None), tuple) and shape:
        return f"{name} of shape {shape}"
    if isinstance(value, list | tuple):
        return f"{name} of length {len(value)}"
    return f"{name}={show(value)}" if np.isscalar(value) or value is None else name


def _whole(name: str, value: Any) -> str:
    if isinstance(value, np.ndarray) and value.size <= MAX_SHOWN_VALUES:
        return f"{name}={show(value)}"
    kind = type(value).__name__
    if kind in ("Series", "DataFrame", "Tensor") and np.prod(value.shape) <= MAX_SHOWN_VALUES:
        with suppress(TypeError):
            return f"{name}={show(words(plain(value)))}"
    if isinstance(value, str | list | tuple | dict) and len(value) <= MAX_SHOWN_VALUES:
        with suppress(Exception):  # An item's `__repr__` may be wrong, or not written yet.
            return f"{name}={show(repr(value))}"
    return _shaped(name, value)
