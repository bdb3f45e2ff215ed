"""An assignment as a kit or a key holds it: the checks and the data, and no solution."""

import json
import re
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from types import ModuleType

from .declaring import SECONDS, Check, Imported, Picture, SealedCheck, import_apart, module_file
from .modules import ExpectedModule
from .tracing import SolutionStep

SETTINGS = "assignment.json"
FOR_PROBLEMS = "for_problems"
ANSWERS = "answers.toml"
OPERATOR = re.compile(
    r"__(eq|ne|lt|le|gt|ge|contains|neg|pos|abs|invert|reversed"
    r"|[ri]?(add|sub|mul|matmul|truediv|floordiv|mod|pow|and|or|xor|lshift|rshift))__"
)


def _unreadable(*_: object) -> None:
    raise RuntimeError("only the checker has the code of a hidden check")


class Assignment:
    """An assignment's checks, skeletons and data, in a folder that holds no solution."""

    def __init__(self, folder: Path, recordings: dict | None = None) -> None:
        self.folder = folder
        # Where there is no key, `open_course` replaces this by a run of the solution.
        self.record: Callable[[], dict] = lambda: recordings or {}
        self.settings = json.loads((folder / SETTINGS).read_bytes())
        self.name: str = self.settings["name"]
        self.given: list[str] = self.settings["given"]  # These files lie beside a student's.
        # These files hold the written problems' answers, so no student's code may read them.
        self.for_problems: list[str] = self.settings.get(FOR_PROBLEMS, ["problems.py"])
        self.skip: list[str] = self.settings["skip"]  # Files with these prefixes are ignored.
        # Each file that is handed in besides the code has its title and points, under its name.
        self.files: dict[str, dict] = self.settings["files"]
        self.forbidden: list[str] = self.settings.get("forbid", [])
        # Each module that is a notebook has the text of its skeleton, under its file's name.
        self.notebooks: dict[str, str] = self.settings.get("notebooks", {})
        self.modules = {file: self._module(file) for file in self.settings["skeletons"]}
        self.steps = [SolutionStep(**fields) for fields in self.settings.get("steps", [])]
        # A key of format 3 has no steps, and its checks were written to run beside the code.
        self.runs_in_students_process = "steps" not in self.settings

    def _module(self, file: str) -> ExpectedModule:
        return ExpectedModule(
            file.removesuffix(".py") + ".ipynb" if file in self.notebooks else file,
            self.settings["skeletons"][file],
            may_be_script=file in self.settings["scripts"],
            parts=self.settings.get("parts", {}).get(file, {}),
        )

    @cached_property
    def recordings(self) -> dict:
        """The solution's results. They are fetched only now, as making them takes seconds."""
        return self.record()

    @property
    def file_names(self) -> dict[str, str]:
        """What students call each module's file, which differs for a notebook."""
        return {file: module.file for file, module in self.modules.items()}

    def import_seconds(self, name: str) -> float:
        """A notebook does its work as it is loaded, so it gets the time of its longest check."""
        if not self.modules[module_file(name)].is_notebook:
            return SECONDS
        return max([SECONDS, *(check.seconds for check in self.checks if check.module == name)])

    def is_for(self, check: Check, part: str | None) -> bool:
        """Say whether a check belongs to the notebook's task that defines the name `part`.

        A check belongs to the last task whose names it uses. With no `part`, every check counts.
        """
        if part is None:
            return True
        tasks = self.modules[check.file].parts.values()
        needed = [names for names in tasks if check.names_used.intersection(names)]
        return bool(needed) and part in needed[-1]

    @property
    def operators(self) -> set[str]:
        """The special methods of the skeletons' classes, such as `__add__`."""
        methods = {name for module in self.modules.values() for name in module.methods}
        return {name for name in methods if OPERATOR.fullmatch(name)}

    @cached_property
    def _imported(self) -> Imported:
        roots = ["checks", "marking"] if self.files else ["checks"]
        modules, declared = import_apart([self.folder], *roots)
        names = [check.name for check in declared]
        for facts in self.settings.get("sealed", []):
            if f"{facts['module']}: {facts['title']}" not in names:
                declared.append(SealedCheck(test=_unreadable, **facts))
        for check in declared:
            check.is_of_format_3 = self.runs_in_students_process
        return Imported(modules, declared)

    @property
    def code(self) -> dict[str, ModuleType]:
        """The imported modules of the checks, by name."""
        return self._imported.modules

    @property
    def checks(self) -> list[Check]:
        return [each for each in self._imported.declared if not isinstance(each, Picture)]

    @property
    def has_before_grading(self) -> bool:
        """Whether its checks make their inputs once for a whole class."""
        return hasattr(self.code["checks"], "before_grading")

    @property
    def pictures(self) -> list[Check]:
        return [each for each in self._imported.declared if isinstance(each, Picture)]

    @cached_property
    def problems(self) -> list[Check]:
        present = (self.folder / "problems.py").exists()
        declared = import_apart([self.folder], "problems").declared if present else []
        return [each for each in declared if each.module == "problem"]

    def read(self, name: str) -> bytes:
        """Return an optional file's content, which is empty if there is no such file."""
        path = self.folder / name
        return path.read_bytes() if path.exists() else b""

    @property
    def file_columns(self) -> dict[str, str]:
        """Each of the `files`, under its heading in the gradebook."""
        return {f"{name}: {entry['title']}": name for name, entry in self.files.items()}

    def is_worked_on(self, files: dict[str, bytes]) -> bool:
        own = [(module, files[file]) for file, module in self.modules.items() if file in files]
        started = any(not module.is_skeleton(content) for module, content in own)
        return started or not self.files.keys().isdisjoint(files)
