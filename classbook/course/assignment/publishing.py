"""Choosing which files of an assignment's folder go to students, and which into the key.

A file that may be the instructor's own is withheld, and `handout` lists it in a warning.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from classbook.course.checking.modules import IMPORT_LINE, helpers
from classbook.course.checking.naming import names_file_or_folder, path_strings, spells_out
from classbook.course.checking.statements import arguments_of
from classbook.errors import InputError
from classbook.text import as_utf8

IN_THE_KEY = ("checks.py", "marking.py", "problems.py", "README.md", "requirements.txt")
# Such a file is data, even if no code names it.
DATA = re.compile(r"data/.*|[^/]*\.(csv|tsv|dat|data|txt|json|npy|npz|parquet|arff|gz)")
# These are signs, in a file's path or its first line, that it is the instructor's own.
PRIVATE_NAME = re.compile(r"solution|answer|label|grade|roster|marks", re.IGNORECASE)
PRIVATE_HEADER = re.compile(rb"student.?id|sis user id|id number", re.IGNORECASE)
PRIVATE_MODULE = re.compile(r"solution|answer", re.IGNORECASE)
SAVING_METHOD = re.compile(r"\w*save\w*|to_\w+|imwrite|dump")
OPENING_TO_WRITE = re.compile(r"open\(.*'[wx]b?'.*")
TASK = b"# TASK:"
MAX_DATA_BYTES = 100 * 2**20  # The data is copied for every run of every student's code.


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

    def data(self, notebook_text: str) -> tuple[dict[str, bytes], list[str]]:
        """Return the data files to hand out, and the names of those that are withheld.

        The text of the students' notebooks may name a file, as the README may.
        """
        code = self.solution_files | self.key_files
        prose = code.pop("README.md", b"") + unquote(notebook_text).encode()
        strings = path_strings(code.values())
        outputs = [each for text in self.solution_files.values() for each in _files_written(text)]
        others = self.paths.keys() - self.importable.keys() - {*IN_THE_KEY, "assignment.toml"}
        given: dict[str, bytes] = {}
        withheld = []
        for name in sorted(others):
            is_named = name.encode() in prose or names_file_or_folder(strings, name)
            if not (is_named or DATA.fullmatch(name)):
                continue
            if self.paths[name].stat().st_size + sum(map(len, given.values())) > MAX_DATA_BYTES:
                raise InputError(
                    f"With {self.paths[name]}, the data is over {MAX_DATA_BYTES >> 20} MB."
                )
            content = self.paths[name].read_bytes()
            is_output = any(fnmatch(name, pattern) for pattern in outputs)
            if TASK in content or is_output or _looks_private(name, content, strings):
                withheld.append(name)
            else:
                given[name] = content
        return given, withheld


def _importable(paths: dict[str, Path], solutions: dict[str, bytes]) -> dict[str, bytes]:
    """Return the Python files, less those in a package that look like answers and are not imported.

    Otherwise they would be handed out, as a package goes whole.
    """
    code = {name: path.read_bytes() for name, path in paths.items() if path.suffix == ".py"}
    import_lines = IMPORT_LINE.findall(b"\n".join((code | solutions).values()))
    imported = set(re.findall(rb"\w+", b" ".join(import_lines)))
    suspects = [name for name in code if "/" in name and PRIVATE_MODULE.search(name)]
    unused = [name for name in suspects if Path(name).stem.encode() not in imported]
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


def _files_written(code: bytes) -> Iterator[str]:
    """Yield a pattern for each file that a solution saves. Such a file holds its answers."""
    for call in ast.walk(ast.parse(code)):
        if isinstance(call, ast.Call) and _writes(call):
            for argument in arguments_of(call):
                pieces = argument.values if isinstance(argument, ast.JoinedStr) else [argument]
                texts = [
                    str(each.value) if isinstance(each, ast.Constant) else "*" for each in pieces
                ]
                pattern = "".join(texts).removeprefix("./")
                if PurePosixPath(pattern).stem.strip("*"):  # One with no fixed part fits any file.
                    yield pattern


def _writes(call: ast.Call) -> bool:
    if isinstance(call.func, ast.Attribute) and SAVING_METHOD.fullmatch(call.func.attr):
        return True
    return bool(OPENING_TO_WRITE.fullmatch(ast.unparse(call)))


def _files(folder: Path) -> Iterator[Path]:
    """Yield the files, but for hidden ones, bytecode, kits and environments."""
    for path in sorted(folder.glob("[!.]*")):
        if path.is_file() and path.suffix != ".pyc":
            yield path
        elif not any((path / sign).exists() for sign in ("key/key.json", "pyvenv.cfg")):
            yield from _files(path)
