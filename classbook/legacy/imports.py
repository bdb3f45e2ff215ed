"""The import hook that keeps released import paths working, wherever their names live today."""

from functools import partial
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

# A released module, and the modules that hold its names today; all within `classbook`.
HOMES = {
    "commands": "",
    "commands.assignments": "homework.command",
    "commands.classify": "classify.command",
    "commands.options": "reading.flags cluster",
    "commands.teach": "course.command",
    "course.challenge": "course.handout.challenge",
    "course.grader": "course.grading.grader",
    "course.gradescope": "course.grading.gradescope",
    "course.key": "course.grading.key",
    "course.skeleton": "course.handout.skeleton",
    "course.submission": "course.grading.submission legacy.reading",
    "data": "",
    "data.cells": "reading.cells legacy.reading",
    "data.challenge": "datasets.challenge",
    "data.columns": "legacy.reading datasets.labels",
    "data.documents": "legacy.reading search.text.words",
    "data.examples": "reading.schema legacy.reading",
    "data.folder": "datasets.folder",
    "data.newsgroups": "datasets.newsgroups",
    "data.numbers": "legacy.reading",
    "data.options": "reading.options",
    "data.tables": "reading.frames legacy.reading",
    "evaluation": "classify.evaluation",
    "experiments": "",
    "experiments.challenge": "homework.challenge",
    "experiments.newsgroups": "homework.newsgroups",
    "experiments.results": "homework.results",
    "learners": "classify.kinds",
    "learners.bayes": "classify.kinds.bayes legacy.models.bayes",
    "learners.boost": "classify.kinds.blended",
    "learners.encoding": "classify.kinds.encoding fast.quantiles",
    "learners.search": "classify.kinds.blended",
    "learners.selection": "legacy.selection",
    "learners.tree": "classify.kinds.tree",
    "model_file": "classify.model_file",
    "models": "classify.models classify.training",
    "predictions": "classify.predictions classify.output",
    "reliance": "classify.report",
    "report.evaluation": "classify.report",
    "report.writeup_figures": "homework.figures",
    "report.writeups": "homework.writeups",
}
# A module that is still there, the names that it has lost, and what `legacy.checks` calls them.
RETIRED = {
    "course.checks.bernoulli": {"probe": "probe_bernoulli", "separates": "separates"},
    "course.checks.boosting": {"watch": "watch_boosting"},
    "course.checks.core": {"in_any_form": "in_any_form"},
    "course.checks.folds": {"watch": "watch_folds"},
    "course.checks.multinomial": {"ask": "ask", "from_odds": "from_odds"},
    "course.checks.trees": {"probe": "probe_tree"},
}


class Forwarder(ModuleType):
    """A module with no names of its own: each is read from, and written to, its new home."""

    def _homes(self) -> list[ModuleType]:
        homes = HOMES[self.__name__.removeprefix("classbook.")]
        return [import_module(f"classbook.{home}") for home in homes.split()]

    def __dir__(self) -> list[str]:
        return [name for home in self._homes() for name in dir(home) if not name.startswith("_")]

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return dir(self)
        for home in [] if name.startswith("__") else self._homes():
            if hasattr(home, name) and not isinstance(getattr(home, name), ModuleType):
                return getattr(home, name)
        raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        own = name.startswith("__") or isinstance(value, ModuleType)
        holders = [] if own else [home for home in self._homes() if hasattr(home, name)]
        for home in holders:
            setattr(home, name, value)
        if not holders:
            super().__setattr__(name, value)


class WithRetiredNames(SourceFileLoader):
    """Loads a module as usual, and gives it a `__getattr__` for the names that it has lost."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module)["__getattr__"] = partial(_retired, module.__name__)


def _retired(module: str, name: str) -> Any:
    if today := RETIRED[module.removeprefix("classbook.")].get(name):
        return getattr(import_module("classbook.legacy.checks"), today)
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


class ReleasedPaths(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, _, old = name.partition(".")
        if package == "classbook" and old in HOMES:
            return ModuleSpec(name, self, is_package=True)
        if package == "classbook" and old in RETIRED and (spec := PathFinder.find_spec(name, path)):
            spec.loader = WithRetiredNames(name, str(spec.origin))
            return spec
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return Forwarder(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass
