"""Choosing which of an assignment's Python files go to students, and which into the key."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from classbook.course.checking.declaring import module_name
from classbook.course.checking.helper_modules import helpers, imported_modules
from classbook.errors import InputError

PROBLEMS = "problems.py"
IN_THE_KEY = ("checks.py", "marking.py", PROBLEMS, "README.md", "requirements.txt")
PRIVATE_MODULE = re.compile(r"solution|answer", re.IGNORECASE)
RUN_MAGIC = re.compile(r"%run +(?:-\w+ +)*(?:\./)?([\w/]+\.py)")
TASK = b"# TASK:"


class Folder:
    """The files beside an assignment's solutions, each under its path from the folder.

    `solution_files` are the solutions with all that they import, and never leave the instructor.
    `key_files` are those of IN_THE_KEY with all that they import.
    """

    def __init__(
        self, folders: Sequence[Path], solutions: dict[str, bytes], sources: Sequence[str]
    ) -> None:
        """`solutions` holds each module under its name in the kit, and `sources` are their files.

        The two may differ: the module model.py may come from the notebook model.ipynb. If several
        `folders` have the same path, the first one's file counts.
        """
        found = {p.relative_to(top).as_posix(): p for top in folders[::-1] for p in _files(top)}
        self.paths = {name: p for name, p in found.items() if name not in (*solutions, *sources)}
        self.module_files = set(solutions)
        self.importable = _importable(self.paths, solutions)
        self.solution_files = self.with_imports(solutions)
        own = {name: self.paths[name].read_bytes() for name in IN_THE_KEY if name in self.paths}
        self.key_files = self.with_imports(own)
        imported = (self.solution_files | self.key_files).keys() - solutions.keys() - own.keys()
        self._require_no_task(imported)

    def with_imports(self, files: dict[str, bytes]) -> dict[str, bytes]:
        """Return these files, and those of the folder that they import."""
        imported = helpers(files, self.importable | files)
        return files | {name: self.importable[name] for name in imported}

    def scripts(self, notebook_text: str, listed: Iterable[str]) -> dict[str, bytes]:
        """Return the scripts that are `listed`, or that a notebook runs, with all their imports."""
        run = self.importable.keys() & RUN_MAGIC.findall(notebook_text)
        names = {*listed, *(name for name in run if TASK not in self.importable[name])}
        given = self.with_imports({name: self.importable[name] for name in sorted(names)})
        given = {name: code for name, code in given.items() if name not in self.module_files}
        self._require_no_task(given)
        return given

    def _require_no_task(self, names: Iterable[str]) -> None:
        for name in names:
            if TASK in self.importable[name]:
                raise InputError(
                    f"{self.paths[name]} has a TASK, and is imported or handed out: add it to "
                    "`modules`."
                )

    def besides(self, names: Iterable[str]) -> list[str]:
        """Return the files that are none of these, under any name that they have."""
        known = {self.paths.get(name) for name in names}
        return [name for name, path in self.paths.items() if path not in known]

    def problems_code(self) -> dict[str, bytes]:
        """Return problems.py, and the files that nothing else imports."""
        others = {name: self.key_files[name] for name in IN_THE_KEY if name in self.key_files}
        others.pop(PROBLEMS, None)
        shared = self.solution_files | self.with_imports(others)
        return {name: code for name, code in self.key_files.items() if name not in shared}

    def drivers(self) -> dict[str, bytes]:
        """Return the instructor's other scripts that import a solution."""
        code = self.importable | self.solution_files
        others = self.importable.keys() - self.solution_files.keys() - self.key_files.keys()
        return {n: code[n] for n in sorted(others) if self.module_files & set(helpers([n], code))}


def _importable(paths: dict[str, Path], solutions: dict[str, bytes]) -> dict[str, bytes]:
    """Return the Python files, less those in a package that look like answers and are not imported.

    A package is handed out whole, so an unused pkg/solution.py would otherwise reach students.
    """
    code = {name: path.read_bytes() for name, path in paths.items() if path.suffix == ".py"}
    suspects = [name for name in code if "/" in name and PRIVATE_MODULE.search(name)]
    if not suspects:
        return code
    imported = {each for item in (code | solutions).items() for each in imported_modules(*item)}
    as_modules = {name: module_name(name).removesuffix(".__init__") for name in suspects}
    unused = [name for name in suspects if as_modules[name] not in imported]
    return {name: text for name, text in code.items() if name not in unused}


def _files(folder: Path) -> Iterator[Path]:
    """Yield the files, but for hidden ones, bytecode, kits and environments."""
    for path in sorted(folder.glob("[!.]*")):
        if path.is_file() and path.suffix != ".pyc":
            yield path
        elif not any((path / sign).exists() for sign in ("key/key.json", "pyvenv.cfg")):
            yield from _files(path)
