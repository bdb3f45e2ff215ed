"""Refusing, before any work, an output of `grade` that would replace something of value."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from zipfile import is_zipfile

from classbook.course.assignment import key, rubric
from classbook.course.export.earlier import open_sheet
from classbook.course.export.tables import Row, is_workbook, spelt
from classbook.course.marking.markers import WHO
from classbook.course.submissions.expected import ExpectedFiles
from classbook.course.submissions.listing import ARCHIVE
from classbook.course.submissions.sheets import Sheet
from classbook.errors import InputError
from classbook.reading.options import Reading
from classbook.text import decode

LIST_OF_STUDENTS = re.compile(r"(?i)student|submission\W\w|identifier|first ?name|canvas_user_id")
# These are the marks of a results.json, of one student's report and of a class report.
EARLIER_OUTPUT = re.compile(
    rb'\A\{\n "score"|\nTotal: [\d.]+/[\d.]+\n\Z|\A%PDF(?s:.*)>Class report<'
)


def is_gradebook(path: Path) -> bool:
    if path.is_file() and is_workbook(path):
        with suppress(InputError):
            return "max_score" in open_sheet(path, Reading()).names
    return "max_score" in _first_line(path)


def _first_line(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return decode(file.read(2**16), errors="replace").partition("\n")[0]


def is_earlier_output(path: Path) -> bool:
    return is_gradebook(path) or (path.is_file() and bool(EARLIER_OUTPUT.search(path.read_bytes())))


def spare_work(path: Path, expected: ExpectedFiles) -> None:
    """A file that this run does not read can still be a key, a submission or a list of students."""
    if path.is_file() and not is_earlier_output(path):
        is_named = expected.may_be_marked(path.name) or path.name in (key.NAME, rubric.NAME)
        is_packed = ARCHIVE.search(path.name) or is_zipfile(path)
        if is_named or is_packed or LIST_OF_STUDENTS.search(_first_line(path)):
            raise InputError(f"{path} may be a key, work, a roster or marks: name another file.")


def spare_markers_sheet(path: Path, names: Sequence[str], rows: Sequence[Row]) -> None:
    """A blank sheet may replace only one that is the same."""
    if not path.is_file():
        return
    blank = [[spelt(row.get(name)) for name in names] for row in rows]
    with suppress(InputError):
        sheet = Sheet(path, Reading(), WHO)
        if [[sheet.cell(row, name) for name in sheet.names] for row in sheet.rows] == blank:
            return
    raise InputError(f"{path} is there already, and may hold marks: name a new file.")
