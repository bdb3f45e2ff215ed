"""Gathering the numbers that a module's code holds in a run, and the places where it held them.

The functions get a copy of their code in which each value is also handed to a `Tracer`.
"""

import ast
import builtins
import gc
import json
import linecache
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import astuple, dataclass, replace
from functools import cache
from inspect import isfunction
from numbers import Real
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from .declaring import inside, module_file
from .failures import folder_of, is_students_file
from .notebooks import line_name, parse
from .rewriting import HOOK, Place, note_everything, note_variables

# A worked example is small. These limits keep the run of a large check from being slow to follow.
MAX_NUMBERS_IN_A_VALUE = 2000
MAX_NUMBERS_IN_A_PLACE = 4000
MAX_NOTES = 200_000
# These modules of the kit lie beside the student's files.
KIT = ("__main__", "check", "test_checks", "hand_in")


@dataclass(frozen=True)
class SolutionStep:
    """A variable of the solution, whose values every right answer passes through."""

    module: str
    function: str
    variable: str
    title: str
    hint: str = ""
    parallel: bool = False  # It does not rest on the step before it, and so cannot excuse that.
    proportional: bool = False  # Only the ratios of its numbers matter.


def _flattened(value: Any) -> Iterator[float]:
    if isinstance(value, Real):
        yield float(value)
    elif isinstance(value, dict):
        for item in value.values():
            yield from _flattened(item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _flattened(item)
    elif (array := _as_array(value)) is not None:
        yield from array.ravel().tolist()


def _as_array(value: Any) -> np.ndarray | None:
    """Return the numbers of an array, a sparse matrix, a table or a tensor that is small enough."""
    if not hasattr(type(value), "shape") or np.prod(value.shape) > MAX_NUMBERS_IN_A_VALUE:
        return None
    for method in ("toarray", "to_numpy", "tolist"):
        if not isinstance(value, np.ndarray | np.generic) and hasattr(value, method):
            value = getattr(value, method)()
    array = np.asarray(value)
    return array.astype(float) if array.dtype.kind in "biuf" else None


def numbers_in(value: Any) -> tuple[tuple[int, ...], list[float]]:
    """Return a value's shape, and its numbers in order.

    A ragged value is one long row, unless its numbers happen to divide evenly among its rows.
    """
    if isinstance(value, Real):
        return (), [float(value)]
    if (array := _as_array(value)) is not None:
        return array.shape, array.ravel().tolist()
    numbers = []
    for number in _flattened(value):
        numbers.append(number)
        if len(numbers) > MAX_NUMBERS_IN_A_VALUE:
            return (), []
    rows = len(value) if isinstance(value, list | tuple | dict) else 0
    is_table = rows and len(numbers) > rows and len(numbers) % rows == 0
    return (rows, len(numbers) // rows) if is_table else (len(numbers),), numbers


class Tracer:
    """Takes the values of one run. The rewritten code calls its methods, and must never fail."""

    def __init__(self) -> None:
        # Each is a time, a place, a shape and the numbers.
        self.values: list[tuple[int, int, tuple, list[float]]] = []
        self._time = 0
        self._counts: dict[int, int] = defaultdict(int)  # This counts the numbers at each place.
        self._unused: dict[int, tuple] = {}
        self._is_local: dict[int, bool] = {}

    def note(self, place: int, value: Any) -> Any:
        """Keep a value, and hand it on."""
        if entry := self._entry(place, value):
            self._keep(entry)
        return value

    def set(self, place: int, value: Any, is_local: bool) -> None:
        """Hold a step's new value. It counts only if it is used before it changes again."""
        if entry := self._entry(place, value):
            self._unused[place] = entry
            self._is_local[place] = is_local

    def use(self, place: int) -> None:
        if entry := self._unused.pop(place, None):
            self._keep(entry)

    def end_call(self, place: int) -> None:
        """What a call leaves in an attribute counts as used. A local variable is lost."""
        if not self._is_local.get(place):
            self.use(place)

    @property
    def is_cut(self) -> bool:
        return self._time > MAX_NOTES

    def finish(self) -> None:
        for place in list(self._unused):
            self.end_call(place)
        self.values.sort()

    def _entry(self, place: int, value: Any) -> tuple | None:
        self._time += 1
        if self.is_cut or self._counts[place] > MAX_NUMBERS_IN_A_PLACE:
            return None
        try:
            shape, numbers = numbers_in(value)
        except Exception:  # The value may be of any class of the student's.
            return None
        return (self._time, place, shape, numbers) if numbers else None

    def _keep(self, entry: tuple) -> None:
        self.values.append(entry)
        self._counts[entry[1]] += len(entry[3])


@dataclass
class Rewritten:
    """A module's functions and those of its helpers, each with its own code and the copy."""

    places: list[Place]
    codes: list[tuple[FunctionType, CodeType, CodeType]]


@cache
def _rewritten(module: ModuleType, steps: tuple[SolutionStep, ...]) -> Rewritten:
    """With steps, only their variables are followed, and a step's number is its place."""
    folder = folder_of(module)
    functions = defaultdict(list)
    for each in filter(isfunction, gc.get_objects()):
        if each.__code__.co_filename.startswith(str(folder)) and each.__module__ not in KIT:
            functions[Path(each.__code__.co_filename)].append(each)
    rewritten = Rewritten([], [])
    for path in sorted(path for path in functions if is_students_file(path, module)):
        lines = linecache.getlines(str(path))
        tree = parse("".join(lines))
        file = path.relative_to(folder).as_posix()
        for number, step in enumerate(steps):
            if module_file(step.module) == file:
                note_variables(tree, step.function, step.variable, number)
        if not steps:
            start = len(rewritten.places)
            note_everything(tree, file, rewritten.places)
            own = rewritten.places[start:]
            rewritten.places[start:] = [replace(p, line_name=line_name(lines, p.line)) for p in own]
        copies = dict(_compiled(ast.fix_missing_locations(tree), path))
        for function in functions[path]:
            if copy := copies.get(_signature(function.__code__)):
                rewritten.codes.append((function, function.__code__, copy))
    return rewritten


def _compiled(tree: ast.Module, path: Path) -> Iterator[tuple[tuple, CodeType]]:
    """Compile a statement at a time, or Python would drop all that follows a `raise` as dead."""
    futures = [each for each in tree.body if getattr(each, "module", "") == "__future__"]
    for statement in (each for each in tree.body if each not in futures):
        yield from _codes(compile(ast.Module([*futures, statement], []), str(path), "exec"))


def _signature(code: CodeType) -> tuple:
    return code.co_name, code.co_firstlineno, code.co_freevars, code.co_argcount


def _codes(code: CodeType) -> Iterator[tuple[tuple, CodeType]]:
    """Yield the code of each function, but for lambdas, of which one line may hold several."""
    for each in code.co_consts:
        if isinstance(each, CodeType):
            if each.co_name != "<lambda>":
                yield _signature(each), each
            yield from _codes(each)


@inside
def start_tracing(module: ModuleType, steps: list[dict]) -> None:
    """Swap the module's functions for copies that note their values, until `stop_tracing`."""
    setattr(builtins, HOOK, Tracer())
    for function, _, copy in _rewritten(
        module, tuple(SolutionStep(**each) for each in steps)
    ).codes:
        function.__code__ = copy


@inside
def stop_tracing(module: ModuleType, steps: list[dict]) -> str:
    """Return JSON of the places, and of each value's place, shape and numbers, in their order."""
    rewritten = _rewritten(module, tuple(SolutionStep(**each) for each in steps))
    for function, code, _ in rewritten.codes:
        function.__code__ = code
    tracer = getattr(builtins, HOOK)
    tracer.finish()
    places = list(map(astuple, rewritten.places))
    values = [entry[1:] for entry in tracer.values]
    return json.dumps({"places": places, "values": values, "is_cut": tracer.is_cut})
