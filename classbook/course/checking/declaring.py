"""The decorators `check` and `problem`, and importing the files that use them."""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from inspect import unwrap
from math import inf
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import patch

SECONDS = 10  # of CPU time for a check, with all its runs
RUNS = 20  # so that two different mistakes seldom agree on every input
DECLARED: list[Any] = []  # by the files that are being imported


@dataclass
class Remark:
    """What a property returns when it finds no mistake, but has something to say."""

    text: str
    graded: bool = True  # if not, the check's points count neither for nor against


@dataclass(eq=False)
class Check:
    module: str
    title: str
    points: float
    test: Callable
    tolerance: float = 1e-5  # in a number, as a share of it
    seconds: float = SECONDS
    once: bool = False  # a property that draws many inputs itself. It is never recorded.
    only_without_key: bool = False  # with a key, the assignment's other files earn these points
    split_from: str = ""  # the title of the check that it is part of, in a rubric of format 1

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
    def where(self) -> str:
        code = unwrap(self.test).__code__
        return f"{code.co_filename}, line {code.co_firstlineno}"


def check(module: str, title: str, points: float = 1, **options: Any) -> Callable:
    """Declare `test(module, rng)`. It must return what it does on the solution, and not raise."""

    def declare(test: Callable) -> Callable:
        Check(module.removesuffix(".py"), title, points, test, **options)
        return test

    return declare


def problem(title: str, points: float = 1) -> Callable:
    """Declare `draw(rng)`, which returns a question, its answers by name, and a worked solution."""
    return check("problem", title, points)


def import_apart(folders: Sequence[Path], *names: str) -> tuple[dict[str, ModuleType], list[Check]]:
    """Return the modules that these imports load from the folders, and what those declare.

    None stays in `sys.modules`: another assignment, or a student, may use the same names.
    """
    own = {path.relative_to(top).parts[0] for top in folders for path in top.rglob("*.py")}
    own = {name.removesuffix(".py") for name in own}

    def taken_out() -> dict[str, ModuleType]:
        return {n: sys.modules.pop(n) for n in list(sys.modules) if n.partition(".")[0] in own}

    sys.modules.setdefault("checking", sys.modules[__package__])
    others, home = taken_out(), os.getcwd()
    DECLARED.clear()
    os.chdir(folders[0])  # where the data files are
    try:
        with patch.multiple(sys, path=[*map(str, folders), *sys.path], dont_write_bytecode=True):
            for name in names:
                import_module(name)
    finally:
        modules = taken_out()
        sys.modules.update(others)
        os.chdir(home)
    return modules, list(DECLARED)
