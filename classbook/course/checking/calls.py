"""Noting the calls that a check makes into a student's module, so that a failure can show them."""

import sys
from collections import deque
from collections.abc import Callable, Collection
from functools import wraps
from inspect import isclass, isfunction
from types import ModuleType
from typing import Any

import numpy as np

from .failures import show

CALLS: deque[str] = deque(maxlen=5)  # the latest, in words
SHOWN = 60  # the values in an argument. Of a larger one, only the shape is told.
INSIDE: list[Callable] = []  # the call in progress. What the code itself calls is not noted.


def watch(module: ModuleType, blank_lines: Collection[int], in_full: bool) -> None:
    """Wrap the functions and methods. Those that start on `blank_lines` count as not written."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 2000))  # a wrapper doubles each frame
    for owner in (module, *filter(isclass, list(vars(module).values()))):
        for name, member in list(vars(owner).items()):
            if isfunction(member) and member.__module__ == module.__name__:
                blank = member.__code__.co_firstlineno in blank_lines
                setattr(owner, name, _noting(member, blank, in_full))


def _noting(function: Callable, blank: bool, in_full: bool) -> Callable:
    title = function.__qualname__.removesuffix(".__init__")
    names = function.__code__.co_varnames[: function.__code__.co_argcount]

    @wraps(function)
    def noted(*args: Any, **kwargs: Any) -> Any:
        if blank:
            raise NotImplementedError(f"{title} is blank.")
        if INSIDE:
            return function(*args, **kwargs)
        given = dict(zip(names, args, strict=False)) | kwargs
        given.pop("self", None)
        if in_full:
            CALLS.append(f"{title}({', '.join(_whole(*each) for each in given.items())})")
        INSIDE.append(function)
        try:
            return function(*args, **kwargs)
        except Exception as error:
            call = f"{title}({', '.join(_shaped(*each) for each in given.items())})"
            error.ended_call = call  # type: ignore[attr-defined]
            raise
        finally:
            INSIDE.clear()

    return noted


def _shaped(name: str, value: Any) -> str:
    if isinstance(shape := getattr(value, "shape", None), tuple) and shape:
        return f"{name} of shape {shape}"
    if isinstance(value, list | tuple):
        return f"{name} of length {len(value)}"
    return f"{name}={show(value)}" if np.isscalar(value) or value is None else name


def _whole(name: str, value: Any) -> str:
    if isinstance(value, np.ndarray) and value.size <= SHOWN:
        return f"{name}={show(value)}"
    small = isinstance(value, str | list | tuple | dict) and len(value) <= SHOWN
    return f"{name}={show(repr(value))}" if small else _shaped(name, value)
