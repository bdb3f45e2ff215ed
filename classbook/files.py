"""Writing files safely: whole or not at all, and with text that stays text."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from classbook.errors import InputError


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place and mode of `path` if the block succeeds."""
    path = Path(path)
    check_output(path)
    if path.exists() and not path.is_file():  # a pipe or a device can only be written to
        yield path
        return
    path = path.resolve()  # write through a link, not over it
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid4().hex}{path.suffix}")
    try:
        if path.exists():
            scratch.touch(0o600)  # what replaces a private file is private while it is written too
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


def check_output(path: str | Path | None, *inputs: object) -> None:
    """Refuse, before any long work, an output that is a folder or one of the input files."""
    if path is None or not Path(path).exists():
        return
    if Path(path).is_dir():
        raise InputError(f"{path} is a folder: name a file to write.")
    files = [Path(other) for other in inputs if isinstance(other, str | os.PathLike)]
    if any(file.exists() and file.samefile(path) for file in files):
        raise InputError(f"{path} is also an input: name another file to write.")


def as_cell(value: object) -> str:
    """Return a value for a CSV file, with an apostrophe before what a spreadsheet would run."""
    harmless = r"[+-][0-9.,]*([0-9][eE][+-]?[0-9]+|%)?$"  # a sign alone, or on a number
    formula = rf"(?!{harmless})[=+\-@\t\r]"
    return f"'{value}" if isinstance(value, str) and re.match(formula, value) else str(value)
