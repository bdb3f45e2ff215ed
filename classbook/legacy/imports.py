"""The import hook that keeps released import paths working, wherever their names live today."""

from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# A released module, and the modules that hold its names today: within `classbook` or, after
# an "@", in the folder of hw1 or hw3.
HOMES = {
    "commands": "",
    "commands.assignments": "homework.command",
    "commands.classify": "classify.command",
    "commands.options": "reading.flags cluster",
    "commands.teach": "course.command",
    "course.challenge": "legacy.course @challenge",
    "course.checks": "legacy.course",
    "course.checks.bernoulli": "@bernoulli",
    "course.checks.boosting": "@boosting",
    "course.checks.classifiers": "@classifiers",
    "course.checks.core": "@probing course.checking.failures",
    "course.checks.folds": "@folds",
    "course.checks.multinomial": "@multinomial",
    "course.checks.trees": "@trees",
    "course.grader": "legacy.course",
    "course.gradescope": "course.grading.gradescope",
    "course.key": "legacy.course",
    "course.skeleton": "legacy.course",
    "course.submission": "legacy.course course.grading.submission",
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
# A module, the names that its home has lost, and what `legacy.checks` calls them.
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
        return [
            import_module("classbook.legacy.course").CODE[home[1:]]
            if home.startswith("@")
            else import_module(f"classbook.{home}")
            for home in homes.split()
        ]

    def __dir__(self) -> list[str]:
        return [name for home in self._homes() for name in dir(home) if not name.startswith("_")]

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return dir(self)
        if today := RETIRED.get(self.__name__.removeprefix("classbook."), {}).get(name):
            return getattr(import_module("classbook.legacy.checks"), today)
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


class ReleasedPaths(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, _, old = name.partition(".")
        if package == "classbook" and old in HOMES:
            return ModuleSpec(name, self, is_package=True)
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return Forwarder(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass
