"""Choosing which files of an assignment's folder leave it. In doubt a file stays, and is named."""

import ast
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from classbook.course.checking.modules import IMPORT_LINE, helpers
from classbook.course.checking.statements import arguments_of
from classbook.errors import InputError
from classbook.text import as_utf8

IN_THE_KEY = ("checks.py", "marking.py", "problems.py", "README.md", "requirements.txt")
DATA = re.compile(r"data/.*|[^/]*\.(csv|tsv|dat|data|txt|json|npy|npz|parquet|arff|gz)")
# Signs in a file's name or first line that it is the instructor's own.
TELLING_NAME = re.compile(r"solution|answer|label|grade|roster|marks", re.IGNORECASE)
TELLING_HEADER = re.compile(rb"student.?id|sis user id|id number", re.IGNORECASE)
TELLING_CODE = re.compile(r"solution|answer", re.IGNORECASE)
WRITING = re.compile(r".*\.(\w*save\w*|to_\w+|imwrite|dump)\(.*|open\(.*'[wx]b?'.*")
TASK = b"# TASK:"
MAX_DATA_BYTES = 100 * 2**20


class Folder:
    """The files beside an assignment's solutions. The first folder's hide the others'."""

    def __init__(
        self, folders: Sequence[Path], solutions: dict[str, bytes], masters: Sequence[str]
    ) -> None:
        """The `solutions` were read from the paths `masters`."""
        found = {p.relative_to(top).as_posix(): p for top in folders[::-1] for p in _files(top)}
        self.paths = {
            name: path for name, path in found.items() if name not in (*solutions, *masters)
        }
        self.code = {name: p.read_bytes() for name, p in self.paths.items() if p.suffix == ".py"}
        # A package is handed out whole, but for what looks like answers and is never imported.
        imports = b" ".join(IMPORT_LINE.findall(b"\n".join((self.code | solutions).values())))
        for name in [name for name in self.code if "/" in name and TELLING_CODE.search(name)]:
            if Path(name).stem.encode() not in re.findall(rb"\w+", imports):
                del self.code[name]
        self.solution = self.with_imports(solutions)
        own = {name: self.paths[name].read_bytes() for name in IN_THE_KEY if name in self.paths}
        self.checks = self.with_imports(own)
        for name in (self.solution | self.checks).keys() - solutions.keys() - own.keys():
            if TASK in self.code[name]:
                raise InputError(
                    f"{self.paths[name]} is imported and has a TASK: add it to `modules`."
                )

    def with_imports(self, files: dict[str, bytes]) -> dict[str, bytes]:
        return files | {name: self.code[name] for name in helpers(files, self.code | files)}

    def data(self, notebooks: str) -> tuple[dict[str, bytes], list[str]]:
        """Return the data files to hand out, and the names of those that look private.

        The students' `notebooks` may name a file in their prose, as the README may.
        """
        texts = self.solution | self.checks
        readme = texts.pop("README.md", b"") + unquote(notebooks).encode()
        code = b" ".join(texts.values())
        written = [pattern for text in self.solution.values() for pattern in _files_written(text)]
        given: dict[str, bytes] = {}
        withheld = []
        for name in sorted(self.paths.keys() - self.code.keys() - {*IN_THE_KEY, "assignment.toml"}):
            top = re.escape(name.partition("/")[0]).encode()
            needed = re.search(
                rb"['\"](\./)?%s/?['\"]|['\"/]%s['\"]" % (top, re.escape(name).encode()), code
            )
            if not (needed or DATA.fullmatch(name) or name.encode() in readme):
                continue
            if self.paths[name].stat().st_size + sum(map(len, given.values())) > MAX_DATA_BYTES:
                raise InputError(
                    f"With {self.paths[name]}, the data is over {MAX_DATA_BYTES >> 20} MB."
                )
            content = self.paths[name].read_bytes()
            header = as_utf8(content).partition(b"\n")[0]
            telling = TELLING_NAME.search(name) or TELLING_HEADER.search(header)
            is_output = any(fnmatch(name, pattern) for pattern in written)
            if TASK in content or is_output or (telling and not needed):
                withheld.append(name)
            else:
                given[name] = content
        return given, withheld


def _files_written(code: bytes) -> Iterator[str]:
    """Yield a pattern for each file that a solution saves. Such a file holds its answers."""
    for call in ast.walk(ast.parse(code)):
        if isinstance(call, ast.Call) and WRITING.fullmatch(ast.unparse(call)):
            for argument in arguments_of(call):
                pieces = argument.values if isinstance(argument, ast.JoinedStr) else [argument]
                texts = [
                    str(each.value) if isinstance(each, ast.Constant) else "*" for each in pieces
                ]
                pattern = "".join(texts).removeprefix("./")
                if PurePosixPath(pattern).stem.strip("*"):  # One with no fixed part fits any file.
                    yield pattern


def _files(folder: Path) -> Iterator[Path]:
    """Yield the files, but for hidden ones, bytecode, kits and environments."""
    for path in sorted(folder.glob("[!.]*")):
        if path.is_file() and path.suffix != ".pyc":
            yield path
        elif not any((path / sign).exists() for sign in ("key/key.json", "pyvenv.cfg")):
            yield from _files(path)
