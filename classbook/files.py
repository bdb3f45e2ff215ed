"""Writing files safely: whole or not at all, and with text that stays text."""

import errno
import io
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from uuid import uuid4
from zipfile import ZipInfo

from classbook.errors import InputError

STANDARD_INPUT = "-"
UTF8_FLAG = 0x800  # With this flag, a zip's entry has its name in UTF-8.


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place and mode of `path` if the block succeeds."""
    path = Path(path)
    check_outputs([path], [])
    if path.exists() and not path.is_file():  # A pipe or a device can only be written to.
        yield path
        return
    path = path.resolve()  # A link is written through, and not replaced.
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid4().hex}{path.suffix}")
    try:
        if path.exists():
            scratch.touch(0o600)  # What replaces a private file is private while it is written too.
        yield scratch
        if path.exists():
            shutil.copymode(path, scratch)
        os.replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


def write_whole(path: str | Path, content: str | bytes) -> None:
    """Write bytes, or text as UTF-8."""
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Write each file at its path from the folder."""
    for name, content in files.items():
        write_whole(folder / name, content)


def check_outputs(outputs: Iterable[str | Path | None], inputs: Iterable[object]) -> None:
    """Refuse, before any long work, an output that is a folder, an input or another output.

    A folder among the inputs stands for the files that it holds. What is no path is passed over.
    """
    paths = [Path(each) for each in outputs if each is not None]
    if not any(map(Path.exists, paths)):  # Nothing can be lost, and listing a folder takes time.
        inputs = ()
    read = {_identity(each) for each in inputs if isinstance(each, str | os.PathLike)} - {None}
    written = set()
    for path in paths:
        file = path.resolve()
        if path.is_dir():
            raise InputError(f"{path} is a folder: name a file to write.")
        if path.exists() and not path.is_file():  # A pipe or a device holds nothing to lose.
            continue
        if path.exists() and read & set(map(_identity, (file, *file.parents))):
            raise InputError(f"{path} is also an input: name another file to write.")
        if (name := _identity(file) or file) in written:
            raise InputError(f"{path} is named for two outputs: give each a file of its own.")
        written.add(name)


def require_writable(outputs: Iterable[Path]) -> None:
    """Refuse, before any long work, an output that could not be written.

    Permissions do not show a full or read-only disk, so this makes a file in each folder.
    """
    tried = set()
    for path in outputs:
        try:
            if path.exists() and not os.access(path, os.W_OK):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
            folder = next(parent for parent in path.resolve().parents if parent.exists())
            if folder not in tried and (path.is_file() or not path.exists()):
                with TemporaryFile(dir=folder, buffering=0) as trial:
                    trial.write(b"\0")
                tried.add(folder)
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def _identity(path: str | os.PathLike) -> tuple[int, int] | None:
    """Return what all the names of a file share, if there is such a file."""
    with suppress(OSError, ValueError):
        found = os.stat(sys.stdin.fileno() if str(path) == STANDARD_INPUT else path)
        return found.st_dev, found.st_ino
    return None


def csv_text(write: Callable[..., object]) -> str:
    """Return what `write(file, lineterminator=...)` writes as CSV, with its rows ending in LF.

    A writer quotes a line break only if its terminator holds that character, so it is given both.
    """
    write(file := io.StringIO(), lineterminator="\r\n")
    parts = file.getvalue().split('"')  # Every other part lies outside the quotation marks.
    parts[::2] = [part.replace("\r\n", "\n") for part in parts[::2]]
    return '"'.join(parts)


def printable(text: str) -> str:
    """Spell out, as in `\\x1b`, what a terminal would obey and what a PDF cannot hold."""
    unprintable = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]"
    return re.sub(unprintable, lambda found: ascii(found[0])[1:-1], text)


def zipped_name(part: ZipInfo) -> str:
    """Return an entry's name. macOS writes it in UTF-8, and does not set the flag that says so."""
    if not part.flag_bits & UTF8_FLAG:
        with suppress(UnicodeError):
            return part.filename.encode("cp437").decode()
    return part.filename


def as_cell(value: object) -> str:
    """Return a value for a CSV file, with an apostrophe before what a spreadsheet would run."""
    # A sign alone, or on a number, is no formula.
    harmless = r"[+-][0-9.,]*([0-9][eE][+-]?[0-9]+|%)?$"
    formula = rf"(?!{harmless})[=+\-@\t\r]"
    return f"'{value}" if isinstance(value, str) and re.match(formula, value) else str(value)
