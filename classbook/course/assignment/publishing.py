"""Choosing which files of an assignment's folder go to students, and which into the key.

A file that may be the instructor's own is withheld, and `handout` lists it in a warning.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from classbook.course.assignment.saved_files import FileUse, file_use
from classbook.course.checking.declaring import module_name
from classbook.course.checking.helper_modules import helpers, imported_modules
from classbook.course.checking.naming import (
    names_file_or_folder,
    path_strings,
    spells_out,
)
from classbook.errors import InputError
from classbook.text import as_utf8

PROBLEMS = "problems.py"
IN_THE_KEY = ("checks.py", "marking.py", PROBLEMS, "README.md", "requirements.txt")
# Such a file is data, even if no code names it.
DATA = re.compile(r"data/.*|[^/]*\.(csv|tsv|dat|data|txt|json|npy|npz|parquet|arff|gz)")
# These are signs, in a file's path or its first line, that it is the instructor's own.
PRIVATE_NAME = re.compile(r"solution|answer|label|grade|roster|marks", re.IGNORECASE)
PRIVATE_HEADER = re.compile(rb"student.?id|sis user id|id number", re.IGNORECASE)
PRIVATE_MODULE = re.compile(r"solution|answer", re.IGNORECASE)
RUN_MAGIC = re.compile(r"%run +(?:-\w+ +)*(?:\./)?([\w/]+\.py)")
# In prose, a path after the first of these is a link or a picture, which students must get. After
# the second, it is where a shell command sends its output.
LINK = rb"""(\]\(|src=\\?["'])(\./)?"""
REDIRECT = rb"\w +> *"
TASK = b"# TASK:"
MAX_DATA_BYTES = 100 * 2**20  # The data is copied for every run of every student's code.


class DataFiles(NamedTuple):
    """An assignment's data files, by who gets them."""

    given: dict[str, bytes]
    for_problems: dict[str, bytes]  # Only the written problems name these, which stay in the key.
    withheld: list[str]  # These have a TASK, look private, or may be the solution's output.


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
        for name in (self.solution_files | self.key_files).keys() - solutions.keys() - own.keys():
            if TASK in self.importable[name]:
                raise InputError(
                    f"{self.paths[name]} is imported and has a TASK: add it to `modules`."
                )

    def with_imports(self, files: dict[str, bytes]) -> dict[str, bytes]:
        """Return these files, and those of the folder that they import."""
        imported = helpers(files, self.importable | files)
        return files | {name: self.importable[name] for name in imported}

    def run_by(self, notebook_text: str) -> dict[str, bytes]:
        """Return the scripts that the students' notebooks `%run`, with all that those import."""
        scripts = self.importable.keys() & RUN_MAGIC.findall(notebook_text)
        given = {name: self.importable[name] for name in sorted(scripts)}
        return self.with_imports({name: code for name, code in given.items() if TASK not in code})

    def problems_code(self) -> dict[str, bytes]:
        """Return problems.py, and the files that nothing else imports."""
        others = {name: self.key_files[name] for name in IN_THE_KEY if name in self.key_files}
        others.pop(PROBLEMS, None)
        shared = self.solution_files | self.with_imports(others)
        return {name: code for name, code in self.key_files.items() if name not in shared}

    def data(self, notebook_text: str, handed_in: Collection[str]) -> DataFiles:
        """Sort the data files. The students' notebooks may name one, as the README may.

        Students must make the files that are `handed_in`, so the instructor's own are answers.
        """
        problems_code = self.problems_code()
        code = self.solution_files | self.key_files
        code = {name: text for name, text in code.items() if name not in problems_code}
        notebooks = unquote(notebook_text).encode()
        prose = code.pop("README.md", b"") + notebooks
        strings = _paths_in(code)
        problems_strings = _paths_in(problems_code)
        others = self.paths.keys() - self.importable.keys() - {*IN_THE_KEY, "assignment.toml"}
        files = DataFiles({}, {}, [])
        for name in sorted(others):
            is_named = name.encode() in prose or names_file_or_folder(strings, name)
            if not is_named and names_file_or_folder(problems_strings, name):
                files.for_problems[name] = self.paths[name].read_bytes()
            elif is_named or DATA.fullmatch(name):
                content = self._read_within_limit(name, files.given)
                # The README may name a file only to ask for it, so that alone shows no use.
                is_used = name.encode() in notebooks or names_file_or_folder(strings, name)
                is_output = name in handed_in or self._may_be_output(name, is_used, prose)
                if TASK in content or is_output or _looks_private(name, content, strings):
                    files.withheld.append(name)
                else:
                    files.given[name] = content
        return files

    def _may_be_output(self, name: str, is_used: bool, prose: bytes) -> bool:
        """Say whether the solution saves a file, or may do so and shows no other use of it."""
        # If checks.py spells out the path, the file is taken for an input that the solution caches.
        if spells_out(self._checks_strings, name):
            return False
        use = self._solution_use
        if use.saves(name):
            return True
        if use.reads(name) or self._checks_use.reads(name) or _follows(LINK, name, prose):
            return False
        # After `python work.py > out.csv`, the file lies at the top, and no code needs to name it.
        may_be_input = is_used or use.may_read(name) or self._checks_use.may_read(name)
        may_be_printed = use.prints and "/" not in name and not may_be_input
        return use.may_save(name) or may_be_printed or _follows(REDIRECT, name, prose)

    @cached_property
    def _solution_use(self) -> FileUse:
        """What the solutions save and read, with any script of the folder that drives them."""
        code = self.importable | self.solution_files
        others = self.importable.keys() - self.solution_files.keys() - self.key_files.keys()
        drivers = [name for name in others if self.module_files & set(helpers([name], code))]
        return file_use(code[name] for name in (*self.solution_files, *sorted(drivers)))

    @cached_property
    def _checks_use(self) -> FileUse:
        return file_use([self.key_files.get("checks.py", b"")])

    @cached_property
    def _checks_strings(self) -> set[str]:
        return path_strings([self.key_files.get("checks.py", b"")])

    def _read_within_limit(self, name: str, given: dict[str, bytes]) -> bytes:
        path = self.paths[name]
        if path.stat().st_size + sum(map(len, given.values())) > MAX_DATA_BYTES:
            raise InputError(f"With {path}, the data is over {MAX_DATA_BYTES >> 20} MB.")
        return path.read_bytes()


def _follows(pattern: bytes, name: str, prose: bytes) -> bool:
    """Say whether a file's path stands straight after a pattern, anywhere in some prose."""
    return bool(re.search(pattern + re.escape(name.encode()), prose))


def _paths_in(code: dict[str, bytes]) -> set[str]:
    """Return the strings that could be paths, as they stand and from each file's folder."""
    paths = set()
    for name, source in code.items():
        own = path_strings([source])
        folder = name.rpartition("/")[0]
        paths |= own | {f"{folder}/{text}" for text in own if folder}
    return paths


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


def _looks_private(name: str, content: bytes, strings: set[str]) -> bool:
    """Say whether a file has a sign of being private, in a part that the code does not name.

    So code that opens "data/labels.csv" gets that file, and code that lists "data" does not. A
    folder is named only with its slash, since a bare "labels" is as likely to be a column.
    """
    *folders, file = name.split("/")
    named_folders = {folder for text in strings for folder in text.split("/")[:-1]}
    if any(PRIVATE_NAME.search(folder) for folder in set(folders) - named_folders):
        return True
    if spells_out(strings, name):
        return False
    header = as_utf8(content).partition(b"\n")[0]
    return bool(PRIVATE_NAME.search(file) or PRIVATE_HEADER.search(header))


def _files(folder: Path) -> Iterator[Path]:
    """Yield the files, but for hidden ones, bytecode, kits and environments."""
    for path in sorted(folder.glob("[!.]*")):
        if path.is_file() and path.suffix != ".pyc":
            yield path
        elif not any((path / sign).exists() for sign in ("key/key.json", "pyvenv.cfg")):
            yield from _files(path)
