"""The sheet that markers fill in: writing a blank one, and reading each student's entries."""

from collections.abc import Sequence
from math import inf
from typing import Any

from classbook.course.grading.rubric import SHEET, Rubric, one_of
from classbook.course.grading.submission import Submission
from classbook.course.students.roster import Person, whose
from classbook.course.students.sheets import Sheet, as_csv
from classbook.errors import InputError

WHO = ("student_id", "submission")
FOR_THE_EYE = ("name", "email", "group", "marker")  # columns that are allowed, and not read
MOST_DAYS = 1000

Entries = dict[str, Any]  # a student's filled cells, by the rubric's names for their columns


def blank_sheet(students: Sequence[Submission], rubric: Rubric) -> str:
    who = WHO if any(each.student_id for each in students) else WHO[1:]
    names = [*who, *rubric.manual, *SHEET]
    return as_csv(names, [{"student_id": s.student_id, "submission": s.name} for s in students])


def read_marks(
    sheet: Sheet, students: Sequence[Submission], others: Sequence[Person], rubric: Rubric
) -> list[Entries]:
    """Return each student's entries. A row may also be about one of the `others` in the class, who
    are not graded now. Teammates share all but an adjustment and the comment beside it."""
    _require_known_columns(sheet, [*rubric.manual, *SHEET])
    graded = [Person(each.name, [each.student_id, *each.aliases]) for each in students]
    among_them = {person for each in students for person in whose(each, others)}
    rows = _rows_of(sheet, graded + [person for person in others if person not in among_them])
    entries = {person: read_entries(sheet, row, rubric) for person, row in rows.items()}
    pairs = [(work.team, entries.get(p, {})) for work, p in zip(students, graded, strict=True)]
    shared = {team: Entries() for team, _ in pairs}
    for team, own in reversed(pairs):
        personal = ("adjustment", "comment") if "adjustment" in own else ()
        shared[team] |= {name: own[name] for name in own if team and name not in personal}
    return [shared[team] | own for team, own in pairs]


def _require_known_columns(sheet: Sheet, known: list[str]) -> None:
    """A mistyped heading would lose all the marks below it."""
    if not sheet.columns(*WHO):
        raise InputError(f"{sheet.path} needs a column student_id, or submission.")
    allowed = sheet.columns(*WHO, *known, *FOR_THE_EYE)
    for row, cells in sheet.rows.items():
        for name in (name for name in sheet.names if cells[name] and name not in allowed):
            try:
                one_of(name, known, "[manual] item of the rubric, or other column of marks")
            except ValueError as error:
                raise sheet.fault(row, name, str(error)) from None


def _rows_of(sheet: Sheet, people: list[Person]) -> dict[Person, int]:
    rows: dict[Person, int] = {}
    for row in sheet.rows:
        id, name = (sheet.cell(row, column) for column in WHO)
        found = [person for person in people if (person.id, person.name) == (id, name)]
        found = found or whose(Submission(id or name, student_id=id), people)
        column = sheet.columns(*WHO)[-1 if name and not id else 0]
        if len(found) != 1:
            fault = "is no one student of the download, the roster or the gradebook"
            raise sheet.fault(row, column, f"{id or name!r} {fault}")
        if id and found[0].name != name and whose(Submission(name), people) not in ([], found):
            raise sheet.fault(row, column, f"{id!r} is not the ID of {name}")
        if (earlier := rows.setdefault(found[0], row)) != row:
            raise sheet.fault(row, column, f"{id or name!r} is in row {earlier} too")
    return rows


def read_entries(sheet: Sheet, row: int, rubric: Rubric) -> Entries:
    ranges = {"adjustment": (-inf, inf), "extension_days": (0, MOST_DAYS)}
    ranges |= {name: (0, most) for name, most in rubric.manual.items()}
    entries: Entries = {}
    for name in (name for name in (*rubric.manual, *SHEET) if sheet.cell(row, name)):
        if name in ranges:
            entries[name] = sheet.number(row, name, *ranges[name])
        else:
            entries[name] = sheet.time(row, name) if name == "submitted" else sheet.cell(row, name)
    return entries
