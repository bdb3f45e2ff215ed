"""Reading the sheet that markers fill in."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

from classbook.course.assignment.rubric import MARKER_COLUMNS, Rubric, one_of
from classbook.course.marking.result import Entries
from classbook.course.submissions.matching import Directory
from classbook.course.submissions.roster import Person
from classbook.course.submissions.sheets import Sheet
from classbook.course.submissions.submission import Submission
from classbook.errors import InputError
from classbook.reading.options import Reading

ID_COLUMNS = ("student_id", "submission")
FOR_THE_EYE = ("name", "email", "group", "marker")  # These columns are allowed, and not read.
MAX_EXTENSION_DAYS = 1000


@dataclass
class SheetRow:
    """What the sheet says of one student."""

    entries: Entries  # In these, a blank has taken a teammate's value.
    # The sheet has a cell in each of these columns, in a row of the student's or a teammate's.
    # A blank in one of them may clear what an earlier gradebook holds there.
    columns: list[str]


def read_marks(
    path: Path, options: Reading, students: Sequence[Submission], known: Directory, rubric: Rubric
) -> list[SheetRow]:
    """Return what the sheet says of each student.

    A row may be about anyone who is `known` to be in the class, even if they are not graded now.
    """
    sheet = Sheet(path, options, ID_COLUMNS)
    _require_known_columns(sheet, [*rubric.manual, *MARKER_COLUMNS])
    graded = [Person(each.name, [each.student_id, *each.aliases]) for each in students]
    matched = {p for each in students if not each.is_stranger for p in known.whose(each)}
    not_graded = [person for person in known.people if person not in matched]
    rows = _rows_of(sheet, graded + not_graded)
    entries = {person: read_entries(sheet, row, rubric) for person, row in rows.items()}
    by_team = defaultdict(list)
    for student, person in zip(students, graded, strict=True):
        if person in entries:
            by_team[student.team_id].append(entries[person])
    columns = [name for name in (*rubric.manual, *MARKER_COLUMNS) if sheet.columns(name)]
    found = []
    for student, person in zip(students, graded, strict=True):
        team = by_team[student.team_id]
        own = _with_teammates(entries.get(person, Entries()), team)
        # A teammate's row speaks for the team's points, but clears none of this student's own.
        shared = [name for name in columns if team and name not in MARKER_COLUMNS]
        found.append(SheetRow(own, columns if person in entries else shared))
    return found


def _with_teammates(own: Entries, team: list[Entries]) -> Entries:
    """Fill a student's blanks from their teammates' entries.

    An adjustment, and the comment beside it, are one student's alone.
    """
    for other in team:
        shared = (
            other if other.adjustment is None else replace(other, adjustment=None, comment=None)
        )
        own = own.filled_from(shared)
    return own


def _require_known_columns(sheet: Sheet, known: list[str]) -> None:
    """A mistyped or repeated heading would lose all the marks below it."""
    if not sheet.columns(*ID_COLUMNS):
        raise InputError(f"{sheet.path} needs a column student_id, or submission.")
    allowed = {name for each in (*ID_COLUMNS, *known) for name in sheet.columns(each)[:1]}
    allowed |= set(sheet.columns(*FOR_THE_EYE))
    for row, cells in sheet.rows.items():
        for name in (name for name in sheet.names if cells[name] and name not in allowed):
            try:  # This raises, with the nearest of the known names.
                one_of(name, known, "[manual] item of the rubric, or other column of marks")
            except ValueError as error:
                raise sheet.fault(row, name, str(error)) from None


def _rows_of(sheet: Sheet, people: list[Person]) -> dict[Person, int]:
    """Return the row of each person who has one."""
    directory = Directory(people)
    as_written = defaultdict(list)  # This is how a blank sheet names them.
    for person in people:
        as_written[person.id, person.name].append(person)
    rows: dict[Person, int] = {}
    for row in sheet.rows:
        id, name = (sheet.cell(row, column) for column in ID_COLUMNS)
        found = as_written[id, name] or directory.whose(Submission(id or name, student_id=id))
        column = sheet.columns(*ID_COLUMNS)[-1 if name and not id else 0]
        if len(found) != 1:
            fault = "is no one student of the download, the roster or the gradebook"
            raise sheet.fault(row, column, f"{id or name!r} {fault}")
        if id and found[0].name != name and directory.whose(Submission(name)) not in ([], found):
            raise sheet.fault(row, column, f"{id!r} is not the ID of {name}")
        if (earlier := rows.setdefault(found[0], row)) != row:
            raise sheet.fault(row, column, f"{id or name!r} is in row {earlier} too")
    return rows


def read_entries(sheet: Sheet, row: int, rubric: Rubric, with_time: bool = True) -> Entries:
    """Return what a row of the markers' sheet, or of a gradebook, holds in the markers' columns.

    A gradebook's `submitted` may be the site's time and no marker's, so `with_time` can skip it.
    """

    def number(column: str, least: float = -inf, most: float = inf) -> float | None:
        return sheet.number(row, column, least, most) if sheet.cell(row, column) else None

    points = {name: number(name, 0, most) for name, most in rubric.manual.items()}
    extension_days = number("extension_days", 0)
    if extension_days and extension_days > MAX_EXTENSION_DAYS:
        raise sheet.fault(row, "extension_days", f"{extension_days:g} is too many days")
    has_time = with_time and sheet.cell(row, "submitted")
    return Entries(
        points={name: score for name, score in points.items() if score is not None},
        adjustment=number("adjustment"),
        submitted=sheet.time(row, "submitted") if has_time else None,
        extension_days=extension_days,
        comment=sheet.cell(row, "comment") or None,
    )
