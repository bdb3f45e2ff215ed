"""The decorators of an assignment's checks.py and problems.py, and importing those files."""

import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import wraps
from importlib import import_module
from inspect import currentframe, getsource, unwrap
from linecache import getline
from math import inf
from pathlib import Path
from traceback import walk_stack
from types import ModuleType
from typing import Any, NamedTuple, TypeVar, cast
from unittest.mock import patch

SECONDS = 10  # A check gets this much CPU time, for all its runs.
RUNS = 20  # With this many runs, two different mistakes seldom agree on every input.
DECLARED: list[Any] = []  # The files that are being imported add to this.
# The checker and the student's process import the checks alike, so an index names one of these.
INSIDE: list["InsideFunction"] = []
Function = TypeVar("Function", bound=Callable)


def module_name(path: str) -> str:
    """Return "pkg.model" for "pkg/model.py", for "pkg/model.ipynb" and for itself."""
    return re.sub(r"\.(py|ipynb)$", "", path).replace("/", ".")


def module_file(name: str) -> str:
    """Return "pkg/model.py" for "pkg.model". A notebook is graded as a script of that name too."""
    return f"{module_name(name).replace('.', '/')}.py"


@dataclass
class Remark:
    """What a property returns when it finds no mistake, but has something to say."""

    text: str
    graded: bool = True  # If not, the check's points count neither for nor against.


@dataclass(eq=False)
class Check:
    """One test of a module, with its points. `@check` makes it.

    What `test` returns must match what was recorded on the solution. A test with no result to
    compare is called a property: it passes unless it raises.
    """

    module: str
    title: str
    points: float
    test: Callable
    tolerance: float = 1e-5  # A number may be off by this share of it.
    seconds: float = SECONDS
    once: bool = False  # It is a property that draws many inputs itself, and is never recorded.
    only_without_key: bool = False  # With a key, the assignment's other files earn these points.
    split_from: str = ""  # In a rubric of format 1, it is part of the check with this title.
    # If the check fails, its worked example traces these small runs instead of `test`.
    examples: Sequence[Callable] = ()
    # Each answer of a written problem may have a list of choices.
    choices: dict[str, list[str]] = field(default_factory=dict)
    hidden: bool = False  # The students' kit has only its title and its points.
    # A grading key of format 3 was recorded with no global seeds, and with tables as bare arrays.
    is_of_format_3: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        if type(self.points) not in (int, float) or not 0 <= self.points < inf:
            raise ValueError(f"points must be a number, 0 or more, not {self.points!r}")
        if any(other.name == self.name for other in DECLARED):
            raise ValueError(f"{self.title!r} is the title of an earlier one too")
        DECLARED.append(self)

    @property
    def name(self) -> str:
        return f"{self.module}: {self.title}"

    @property
    def file(self) -> str:
        return module_file(self.module)

    @property
    def names_used(self) -> set[str]:
        """The module's names that the check's own function spells out, as in `module.predict`."""
        code = getattr(unwrap(self.test), "__code__", None)
        module = re.escape("".join(code.co_varnames[:1])) if code else ""
        return set(re.findall(rf"\b{module}\.(\w+)", getsource(code))) if code else set()

    @property
    def attributes_used(self) -> set[str]:
        """The attributes and global names that the check's own function reads, of any object."""
        code = getattr(unwrap(self.test), "__code__", None)
        return set(code.co_names) if code else set()

    @property
    def where(self) -> str:
        code = unwrap(self.test).__code__
        return f"{code.co_filename}, line {code.co_firstlineno}"


class Picture(Check):
    """A drawing of a module's run. It earns no points."""


@dataclass(eq=False)
class SealedCheck(Check):
    """What the student's process must know of a hidden check, whose code it cannot read."""

    names: Sequence[str] = ()

    @property
    def names_used(self) -> set[str]:
        return set(self.names)

    @staticmethod
    def facts_of(check: Check) -> dict[str, Any]:
        """Return the arguments that make a SealedCheck of a check: all but its `test`."""
        facts = {name: getattr(check, name) for name in ("module", "title", "points", "seconds")}
        is_once = check.once or isinstance(check, Picture)
        return facts | {"once": is_once, "names": sorted(check.names_used)}


class RemoteModule:
    """Stands for a module that runs in another process, as it does in grading."""

    def _call_inside_(self, number: int, arguments: tuple, keywords: dict) -> Any:
        """Call the function at this place of `INSIDE`, in the module's process."""
        raise NotImplementedError

    def _end_run_(self) -> None:
        """Let go of the values that the run has shared with the module."""
        raise NotImplementedError


class InsideFunction(NamedTuple):
    """A function that is marked `inside`, with the line at the top of a module that marked it."""

    function: Callable
    file: str
    line: int
    code: str


def inside(function: Function) -> Function:
    """Have `function(module, ...)` run in the student's process, and bring back what it returns.

    It may patch a library, or work on objects that cannot be copied. It should judge nothing, as
    the student's code can tamper with it.
    """
    number = len(INSIDE)
    # A helper or a decorator of the instructor's own may lie between that line and this call.
    frames = (
        frame for frame, _ in walk_stack(currentframe()) if frame.f_code.co_name == "<module>"
    )
    top = next(frames)
    file = top.f_code.co_filename
    INSIDE.append(InsideFunction(function, file, top.f_lineno, getline(file, top.f_lineno)))

    @wraps(function)
    def call(module: Any, *arguments: Any, **keywords: Any) -> Any:
        if isinstance(module, RemoteModule):
            return module._call_inside_(number, arguments, keywords)
        return function(module, *arguments, **keywords)

    return cast(Function, call)


def check(module: str, title: str, points: float = 1, **options: Any) -> Callable:
    """Declare `test(module, rng)`. It must return what it does on the solution, and not raise."""

    def declare(test: Callable) -> Callable:
        Check(module_name(module), title, points, test, **options)
        return test

    return declare


def picture(module: str, title: str, **options: Any) -> Callable:
    """Declare `draw(module, rng, axes)`. If it yields captions, each ends a frame of a slider."""

    def declare(draw: Callable) -> Callable:
        Picture(module_name(module), title, 0, draw, **options)
        return draw

    return declare


def problem(
    title: str, points: float = 1, choices: Mapping[str, Sequence[str]] | None = None
) -> Callable:
    """Declare `draw(rng)`, which returns a question, its answers by name, and a worked solution."""
    offered = {name: list(map(str, own)) for name, own in (choices or {}).items()}
    return check("problem", title, points, choices=offered)


class Imported(NamedTuple):
    """Some of an assignment's modules by name, and the checks that they declare."""

    modules: dict[str, ModuleType]
    declared: list[Check]


def import_apart(folders: Sequence[Path], *names: str) -> Imported:
    """Return the modules that these imports load from the folders, and what those declare.

    None stays in `sys.modules`: another assignment, or a student, may use the same names.
    """
    own = {path.relative_to(top).parts[0] for top in folders for path in top.rglob("*.py")}
    own = {name.removesuffix(".py") for name in own}

    def taken_out() -> dict[str, ModuleType]:
        return {n: sys.modules.pop(n) for n in list(sys.modules) if n.partition(".")[0] in own}

    # Assignments write `from checking import ...`, as this package is named in the students' kit.
    sys.modules.setdefault("checking", sys.modules[__package__])
    others = taken_out()
    home = os.getcwd()
    DECLARED.clear()
    os.chdir(folders[0])  # The data files are there.
    try:
        with patch.multiple(sys, path=[*map(str, folders), *sys.path], dont_write_bytecode=True):
            for name in names:
                import_module(name)
    finally:
        modules = taken_out()
        sys.modules.update(others)
        os.chdir(home)
    return Imported(modules, list(DECLARED))
