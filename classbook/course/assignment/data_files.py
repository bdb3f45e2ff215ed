"""Choosing which of an assignment's data files go to students.

A file that the solution made holds its answers, and nothing in a file shows who made it. So in a
folder that has a script, a file goes out only if it is known to be an input. Any other is in
*doubt*, and `handout` stops until the instructor lists it in `hand_out` or in `keep_back`.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from fnmatch import fnmatchcase
from functools import cached_property
from posixpath import normpath
from urllib.parse import unquote

from classbook.course.assignment.file_use import FileUse, file_use, has_script
from classbook.course.assignment.publishing import IN_THE_KEY, TASK, Folder
from classbook.course.assignment.skeleton import without_hidden_lines
from classbook.course.checking.naming import names_file_or_folder, path_strings, spells_out
from classbook.errors import InputError
from classbook.text import as_utf8

# Such a file is data, even if no code names it.
DATA = re.compile(r"data/.*|[^/]*\.(csv|tsv|dat|data|txt|json|npy|npz|parquet|arff|gz)")
# These are signs, in a file's path or its first line, that it is the instructor's own.
PRIVATE_NAME = re.compile(r"solution|answer|label|grade|roster|marks", re.IGNORECASE)
PRIVATE_HEADER = re.compile(rb"student.?id|sis user id|id number", re.IGNORECASE)
# In prose, a path after this is a link or a picture, which students must get.
LINK = rb"""(\]\(|src=\\?["'])(\./)?"""
REDIRECT = rb"\S +>>? *(\./)?"  # A shell command sends its output to the path after this.
# With these, a mention of best_model.pt or of model.pt.gz is none of model.pt.
PATH_START = rb"(?<![\w-])"
PATH_END = rb"(?!\.?\w)"
# Such a file can run the solution, but `file_use` does not follow it, so it may save anywhere.
UNFOLLOWED_SCRIPT = re.compile(r".*\.(ipynb|sh|bat|cmd|ps1)|(.*/)?makefile", re.IGNORECASE)
NOTEBOOK_OUTPUT = b'"output_type"'
MAX_LISTED_IN_A_FOLDER = 10  # A message names only this many files of one folder.
MAX_DATA_BYTES = 100 * 2**20  # The data is copied for every run of every student's code.


class Doubt(Enum):
    """Why a file may be the solution's output, in the words of the question about it."""

    UNREAD = "No code is seen to read"
    SAVES_ANYWHERE = "Your code reads these, but a script of yours may also have written them"
    MAY_BE_SAVED = "Your code may write"
    HAS_OUTPUT = "There is saved output in"

    @property
    def is_settled_by_need(self) -> bool:
        """Whether a file with this doubt counts as an input if the checks fail without it."""
        return self in (Doubt.UNREAD, Doubt.SAVES_ANYWHERE)


@dataclass(frozen=True)
class Listing:
    """The paths in `hand_out` or in `keep_back`. Each is a file, a folder or a pattern with *."""

    entries: Sequence[str]

    def names(self, path: str) -> bool:
        """Say whether a file is listed by its own path."""
        return path in self._patterns

    def covers(self, path: str) -> bool:
        """Say whether a file is listed in any way."""
        return bool(self.covering(path))

    def covering(self, path: str) -> set[str]:
        """Return the entries that stand for a file."""
        return {pattern for pattern in self._patterns if _covers(pattern, path)}

    def require_each_in(self, paths: Collection[str]) -> None:
        """Raise if an entry covers none of these files, as a misspelt one would keep none back."""
        for entry, pattern in zip(self.entries, self._patterns, strict=True):
            if not any(_covers(pattern, path) for path in paths):
                raise ValueError(f"{entry} is no file of this folder that can be listed")

    @cached_property
    def _patterns(self) -> list[str]:
        return [normpath(entry.replace("\\", "/")) for entry in self.entries]


@dataclass
class DataFiles:
    """An assignment's data files, by who gets them."""

    given: dict[str, bytes] = field(default_factory=dict)
    n_given_bytes: int = 0
    # Doubtful files are in `given` too: `grade` uses them, and only `handout` stops to ask.
    doubts: dict[str, Doubt] = field(default_factory=dict)
    # Only the written problems name these, which stay in the key.
    for_problems: dict[str, bytes] = field(default_factory=dict)
    # These have a TASK, look private, or are the solution's output.
    withheld: list[str] = field(default_factory=list)
    kept_back: list[str] = field(default_factory=list)  # The instructor lists these.


class DataSorter:
    """Sorts a folder's data files by what its code, its prose and its settings say of them."""

    def __init__(self, folder: Folder, notebook_text: str, settings: dict) -> None:
        """`notebook_text` is of the students' notebooks, and `settings` of assignment.toml."""
        self.folder = folder
        self.hand_out = Listing(settings["hand_out"])
        self.keep_back = Listing(settings["keep_back"])
        # Students must make these files, so the instructor's own copies are answers.
        self.handed_in: Collection[str] = settings["files"]
        not_data = {*folder.importable, *IN_THE_KEY, "assignment.toml"}
        self.names = sorted(folder.paths.keys() - not_data)
        # A Python file may be another solution, so it goes out only if its own path is listed.
        self.script_names = sorted(folder.importable.keys() - folder.module_files - {*IN_THE_KEY})
        self.scripts = folder.scripts(notebook_text, filter(self.hand_out.names, self.script_names))
        problems_code = folder.problems_code()
        code = folder.solution_files | folder.key_files | self.scripts
        code = {name: text for name, text in code.items() if name not in problems_code}
        self.prose = code.pop("README.md", b"") + unquote(notebook_text).encode()
        self.strings = _paths_in(code)
        self.problems_strings = _paths_in(problems_code)
        self.checks_strings = path_strings([folder.key_files.get("checks.py", b"")])

    def sort(self) -> DataFiles:
        """Return the files by who gets them. One that is not data, and is not named, is in none."""
        files = DataFiles()
        for name in self.names:
            is_named = self._is_named(name) or self.hand_out.names(name)
            if not is_named and self._is_for_problems(name):
                files.for_problems[name] = self.folder.paths[name].read_bytes()
            elif self._is_kept_back(name):
                files.kept_back.append(name)
            elif is_named or DATA.fullmatch(name) or self.hand_out.covers(name):
                self._add(name, files)
        return files

    def _is_for_problems(self, name: str) -> bool:
        """A folder in `hand_out` gives out no file that the problems name more exactly."""
        strings = self.problems_strings
        if self.hand_out.covers(name) and not spells_out(strings, name):
            top = name.partition("/")[0]
            strings = strings - {top, f"{top}/"}
        return names_file_or_folder(strings, name)

    def _is_kept_back(self, name: str) -> bool:
        """A file's own path in `hand_out` is an exception to a folder or pattern in `keep_back`."""
        is_exception = self.hand_out.names(name) and not self.keep_back.names(name)
        return self.keep_back.covers(name) and not is_exception

    def _is_named(self, name: str) -> bool:
        return names_file_or_folder(self.strings, name) or _follows(PATH_START, name, self.prose)

    def _add(self, name: str, files: DataFiles) -> None:
        path = self.folder.paths[name]
        if files.n_given_bytes + path.stat().st_size > MAX_DATA_BYTES:
            raise InputError(
                f"With {path}, the data is over {MAX_DATA_BYTES >> 20} MB. List what students do "
                "not need in `keep_back`, in assignment.toml."
            )
        content = path.read_bytes()
        if self._is_withheld(name, content):
            files.withheld.append(name)
            return
        files.given[name] = content
        files.n_given_bytes += len(content)
        if doubt := self._doubt(name, content):
            files.doubts[name] = doubt

    def _is_withheld(self, name: str, content: bytes) -> bool:
        if TASK in content or name in self.handed_in:
            return True
        if self.hand_out.names(name):
            return False
        # If the checks name the file too, it may be a download that the solution caches.
        is_output = self._writing.saves(name) and not spells_out(self.checks_strings, name)
        return is_output or _looks_private(name, content, self.strings)

    def _doubt(self, name: str, content: bytes) -> Doubt | None:
        if self.hand_out.covers(name):
            return None
        if name.endswith(".ipynb") and NOTEBOOK_OUTPUT in content:
            return Doubt.HAS_OUTPUT
        if self._may_be_saved(name):
            return Doubt.MAY_BE_SAVED
        is_wanted = _follows(LINK, name, self.prose) or spells_out(self.checks_strings, name)
        if is_wanted or not self._has_script:
            return None
        if not any(use.reads(name) for use in self._reading):
            return Doubt.UNREAD
        # A script often reads back what it has saved, as it does its best checkpoint.
        may_save_anywhere = self._writing.saves_anywhere or self._has_unfollowed_script
        return Doubt.SAVES_ANYWHERE if may_save_anywhere else None

    def _may_be_saved(self, name: str) -> bool:
        is_redirected = _follows(REDIRECT, name, self._prose_and_scripts)
        return is_redirected or self._writing.saves(name) or self._writing.may_save(name)

    @cached_property
    def _writers(self) -> dict[str, bytes]:
        """The code that may save a solution's results."""
        return self.folder.solution_files | self.scripts | self.folder.drivers()

    @cached_property
    def _prose_and_scripts(self) -> bytes:
        return b"\n".join([self.prose, *self._writers.values()])

    @cached_property
    def _writing(self) -> FileUse:
        return file_use(self._writers.values())

    @cached_property
    def _reading(self) -> list[FileUse]:
        """What the solutions and the students' scripts do with files, and what the checks do.

        Hidden lines and other scripts are the instructor's own, and may well read an output.
        """
        solutions = self.folder.solution_files | self.scripts
        for name in self.folder.module_files:
            solutions[name] = without_hidden_lines(solutions[name].decode()).encode()
        checks = self.folder.key_files.get("checks.py", b"")
        return [file_use(solutions.values()), file_use([checks])]

    @cached_property
    def _has_script(self) -> bool:
        """Whether the folder has any code that a person could have run, besides the checks."""
        folder = self.folder
        others = {n: code for n, code in folder.importable.items() if n not in folder.key_files}
        return self._has_unfollowed_script or has_script((others | folder.solution_files).values())

    @cached_property
    def _has_unfollowed_script(self) -> bool:
        return any(map(UNFOLLOWED_SCRIPT.fullmatch, self.names))


def list_files(names: Iterable[str]) -> str:
    """Return these paths for a message, with only the first few of a large folder."""
    by_folder = defaultdict(list)
    for name in names:
        by_folder[name.rpartition("/")[0] or "."].append(name)
    items = []
    for folder, own in by_folder.items():
        items += own[:MAX_LISTED_IN_A_FOLDER]
        if unlisted := own[MAX_LISTED_IN_A_FOLDER:]:
            items.append(f"{len(unlisted):,} more in {folder}/")
    return ", ".join(items)


def _follows(pattern: bytes, name: str, text: bytes) -> bool:
    """Say whether a file's path stands straight after a pattern, anywhere in a text."""
    path = name.encode()
    return path in text and bool(re.search(pattern + re.escape(path) + PATH_END, text))


def _covers(pattern: str, path: str) -> bool:
    return path == pattern or path.startswith(f"{pattern}/") or fnmatchcase(path, pattern)


def _paths_in(code: dict[str, bytes]) -> set[str]:
    """Return the strings that could be paths, as they stand and from each file's folder."""
    paths = set()
    for name, source in code.items():
        own = path_strings([source])
        folder = name.rpartition("/")[0]
        paths |= own | {f"{folder}/{text}" for text in own if folder}
    return paths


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
