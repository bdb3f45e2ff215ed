"""The outputs that `grade` is asked for, and knowing what a file that is in their way holds."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import is_zipfile

from classbook.course.assignment import key, rubric
from classbook.course.export.earlier import open_sheet
from classbook.course.export.tables import Row, is_workbook, spelt
from classbook.course.export.upload import CHANGES, FILES
from classbook.course.marking.markers import ID_COLUMNS
from classbook.course.store import path_beside
from classbook.course.submissions.expected import ExpectedFiles
from classbook.course.submissions.listing import ARCHIVE
from classbook.course.submissions.sheets import Sheet
from classbook.errors import InputError
from classbook.reading.options import Reading
from classbook.text import decode

MAX_HEADER_LINE = 10
# This matches the header of a roster, of a site's export, or of the markers' sheet.
LIST_OF_STUDENTS = re.compile(r"(?i)student|submission\W\w|identifier|first ?name|canvas_user_id")
# This pattern recognises a results.json, one student's report and a class report.
EARLIER_OUTPUT = re.compile(
    rb'\A\{\n "score"|\nTotal: [\d.]+/[\d.]+\n\Z|\A%PDF(?s:.*)>Class report<'
    rb'|\A<!doctype html>(?s:.{0,99})<meta name="generator" content="classbook">'
)


@dataclass(frozen=True)
class Outputs:
    """What the command is to write, under the names of its flags."""

    output: Path | None = None
    json: bool = False
    blank_marks: Path | None = None
    feedback: Path | None = None
    report: Path | None = None
    upload: Path | None = None
    site_column: str | None = None

    def __post_init__(self) -> None:
        if self.site_column and not self.upload:
            raise InputError("--site-column is for --upload, which is missing.")
        if self.json and self.output and is_workbook(self.output):
            raise InputError(f"--json cannot go in a workbook, such as {self.output}.")
        if self.json and self.earlier_gradebook():
            raise InputError(f"{self.output} is a gradebook, and --json would replace it.")
        for folder in (self.feedback, self.upload, self.to_mark):
            if folder and folder.exists() and not folder.is_dir():
                raise InputError(f"{folder} is a file: name a folder to write in.")

    @property
    def to_mark(self) -> Path | None:
        """The folder of write-ups, which lies beside the markers' blank sheet."""
        sheet = self.blank_marks
        return sheet.with_name(f"{sheet.stem}-write-ups") if sheet and sheet.name else None

    @property
    def paths(self) -> list[Path]:
        paths = [self.output, self.blank_marks, self.feedback, self.report, self.upload]
        paths.append(self.to_mark)
        if self.output and self.output.name:
            paths.append(path_beside(self.output))
        return [path for path in paths if path]

    def earlier_gradebook(self) -> Path | None:
        return self.output if self.output and is_gradebook(self.output) else None

    def written_before(self) -> list[Path]:
        """Return what an earlier run wrote, which is nobody's work even in a download."""
        paths = [path for path in (self.output, self.report) if path]
        if self.feedback:
            paths += [*self.feedback.glob("*.txt"), *self.feedback.glob("*.html")]
        paths = list(filter(_is_earlier_output, paths))
        if gradebook := self.earlier_gradebook():
            paths.append(path_beside(gradebook))
        if self.to_mark and self.to_mark.is_dir():
            paths += self.to_mark.iterdir()
        if self.upload and (self.upload / CHANGES).exists():
            paths += [self.upload / name for name in FILES]
        return paths


def is_gradebook(path: Path) -> bool:
    """Say whether a file is a gradebook that classbook wrote."""
    if path.is_file() and is_workbook(path):
        with suppress(InputError):
            return "max_score" in open_sheet(path, Reading()).names
    first, *others = _top_lines(path)
    return "max_score" in first or any("max_score" in e and "submission" in e for e in others)


def _top_lines(path: Path) -> list[str]:
    """Return the lines among which a table's header is, as someone may have typed a title above."""
    if not path.is_file():
        return [""]
    with path.open("rb") as file:
        return decode(file.read(2**16), errors="replace").split("\n")[:MAX_HEADER_LINE]


def _is_earlier_output(path: Path) -> bool:
    return is_gradebook(path) or (path.is_file() and bool(EARLIER_OUTPUT.search(path.read_bytes())))


def refuse_to_replace_work(path: Path, expected: ExpectedFiles) -> None:
    """A file that this run does not read can still be a key, a submission or a list of students."""
    if path.is_file() and not _is_earlier_output(path):
        is_named = expected.may_be_marked(path.name) or path.name in (key.NAME, rubric.NAME)
        is_packed = ARCHIVE.search(path.name) or is_zipfile(path)
        if is_named or is_packed or any(map(LIST_OF_STUDENTS.search, _top_lines(path))):
            raise InputError(f"{path} may be a key, work, a roster or marks: name another file.")


def refuse_to_replace_marks(path: Path, names: Sequence[str], rows: Sequence[Row]) -> None:
    """A blank sheet may replace only one that is the same."""
    if not path.is_file():
        return
    blank = [[spelt(row.get(name)) for name in names] for row in rows]
    with suppress(InputError):
        sheet = Sheet(path, Reading(), ID_COLUMNS)
        if [[sheet.cell(row, name) for name in sheet.names] for row in sheet.rows] == blank:
            return
    raise InputError(f"{path} is there already, and may hold marks: name a new file.")
