"""Refusing, before any work, an output of `grade` that would replace something of value."""

import re
from pathlib import Path
from zipfile import is_zipfile

from classbook.course.grading import key, rubric
from classbook.course.grading.listing import ARCHIVE
from classbook.course.grading.wanted import Wanted
from classbook.errors import InputError
from classbook.files import check_outputs

OF_STUDENTS = re.compile(rb"(?i)student|submission\W\w|identifier|first name|canvas_user_id")


def is_gradebook(path: Path | None) -> bool:
    return bool(path and b"max_score" in _first_line(path))


def _first_line(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.readline(2**16).replace(b"\0", b"")  # as UTF-16 has them


def _is_earlier_output(path: Path) -> bool:
    signs = rb'\A\{\n "score"|\nTotal: [\d.]+/[\d.]+\n\Z|\A%PDF(?s:.*)>Class report<'
    return is_gradebook(path) or (path.is_file() and bool(re.search(signs, path.read_bytes())))


def spare_inputs(outputs: list[Path], inputs: list[Path], entries: list[Path]) -> None:
    """Of the `entries` of submissions, only what an earlier run wrote there may be replaced."""
    check_outputs(outputs, inputs)
    check_outputs([path for path in outputs if not _is_earlier_output(path)], entries)


def spare_work(path: Path, wanted: Wanted) -> None:
    """A file that this run does not read can still be a key, a submission or a list of students."""
    if path.is_file() and not _is_earlier_output(path):
        named = wanted.is_worth_reading(path.name) or path.name in (key.NAME, rubric.NAME)
        packed = ARCHIVE.search(path.name) or is_zipfile(path)
        if named or packed or OF_STUDENTS.search(_first_line(path)):
            raise InputError(f"{path} may be a key, work, a roster or marks: name another file.")
