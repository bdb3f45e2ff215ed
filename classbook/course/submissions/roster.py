"""Who is in the class, as a course site's export or a plain table says."""

import re
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path

from classbook.course.submissions.expected import letters
from classbook.course.submissions.sheets import Sheet
from classbook.course.submissions.sites import DEFAULT_GROUP, HIDDEN_USER, read_time, timing_from
from classbook.course.submissions.submission import CANVAS, MOODLE, Timing
from classbook.errors import InputError
from classbook.reading.options import Reading

# A person's first filled column is their ID. The site's own number comes before the school's.
IDS = (
    *("student_id", "student id", "canvas_user_id", "id", "identifier", "sid", "orgdefinedid"),
    *("id number", "username", "sis user id", "user_id", "sis login id", "login_id", "netid"),
    *("login", "github_username", "github username", "github"),
    *("email", "email address"),
)
NAMES = ("student", "full name", "name", "student name", "submission")
NAME_PARTS = ("first name", "last name", "surname")
# "Groups" is not among these. In Moodle's list of participants, it holds labs and sections.
TEAM_COLUMNS = ("group_name", "group", "team")
# These are Moodle's words.
NO_TEAM = re.compile(f"{DEFAULT_GROUP}|.* so unable to make submissions.?")
# Moodle and Gradescope head their times of submission so.
TIME_COLUMNS = ("last modified (submission)", "submission time")
NO_STUDENT = ("pointspossible", "studenttest", "teststudent")  # Canvas has such rows.
STUDENT_ROLE = re.compile("(?i)student|learner")  # "Audit Student" is one too, and "TA" is not.


@dataclass(eq=False)
class Person:
    """A student of the roster, or of an earlier gradebook."""

    name: str
    ids: list[str]
    group: str = ""
    rows: list[int] = field(default_factory=list)  # The person has these rows of the sheet.
    site: str = ""  # This site's downloads have this person's ID.
    timing: Timing = field(default_factory=Timing)
    has_submitted: bool = False  # The site says so.

    @property
    def id(self) -> str:
        return self.ids[0] if self.ids else ""


@dataclass
class Roster:
    """The people of a class, and the sheet that lists them."""

    sheet: Sheet
    people: list[Person]
    # The roster is an export of this site, whose downloads have the same IDs. Of Moodle's exports,
    # only the grading worksheet has them, so its gradebook has "" here.
    site: str


def without_decimals(id: str) -> str:
    """Return 4711 for 4711.0, which is how pandas saves a column of IDs that has a blank."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", id)


def read_id(cell: str) -> str:
    """Return 4711 for Moodle's "Participant 4711", and for Brightspace's "#4711"."""
    return without_decimals(re.sub(rf"^(?:#|{HIDDEN_USER} )", "", cell))


def read_roster(path: Path, options: Reading) -> Roster:
    """Read a roster: a course site's export, or any table with a column student_id."""
    sheet = Sheet(path, options, [*IDS, *NAMES, *NAME_PARTS])
    if not sheet.columns(*IDS):
        raise InputError(
            f"{path} needs a column student_id, or those of a course site's export in English. "
            f"It has {', '.join(sheet.names)}."
        )
    site = _site_of(sheet)
    date_order = sheet.date_order(*TIME_COLUMNS)
    rows_by_id: dict[str | int, list[Person]] = {}
    for row in sheet.rows:
        if person := _person(sheet, row, site, date_order):
            # A row with no ID goes under its own number, so that it joins no other.
            rows_by_id.setdefault(person.id.casefold() or row, []).append(person)
    if not rows_by_id:
        raise InputError(f"{path} lists no student.")
    return Roster(sheet, [_merged(sheet, rows) for rows in rows_by_id.values()], site)


def _site_of(sheet: Sheet) -> str:
    is_gradebook = "ID" in sheet.names and {"Student", "LastName"} & set(sheet.names)
    if is_gradebook or sheet.columns("canvas_user_id"):
        return CANVAS
    # GitHub Classroom's roster has a column "identifier" too.
    return MOODLE if sheet.columns("identifier") and not sheet.columns("github_username") else ""


def _person(sheet: Sheet, row: int, site: str, date_order: str | None) -> Person | None:
    """Return the student of a row, if it is a student's."""
    ids = [read_id(cell) for cell in sheet.cells(row, *IDS)]
    name = _name(sheet, row)
    role = sheet.cell(row, "role")
    is_staff = role and not STUDENT_ROLE.search(role)
    if not (ids or name) or letters(name) in NO_STUDENT or is_staff:
        return None
    group = sheet.cell(row, *TEAM_COLUMNS)
    status = sheet.cell(row, "status")
    return Person(
        name,
        ids,
        group="" if NO_TEAM.fullmatch(group) else group,
        rows=[row],
        site=site,
        timing=_timing(sheet, row, site, date_order),
        has_submitted=status.startswith(("Submitted", "Graded", "Ungraded")),
    )


def _name(sheet: Sheet, row: int) -> str:
    """Beside a column "Surname", a column "Name" may hold the whole name or only the first."""
    parts = sheet.cells(row, *NAME_PARTS)
    name = sheet.cell(row, *NAMES)
    if len(parts) > 1 or not name:
        return " ".join(parts)
    padded_name = f" {name} ".replace(",", " ")
    further_parts = [part for part in parts if f" {part} " not in padded_name]
    return " ".join([name, *further_parts])


def _timing(sheet: Sheet, row: int, site: str, date_order: str | None) -> Timing:
    """Read Moodle's time and status, or Gradescope's time and lateness."""
    timing = timing_from(sheet.cell(row, *TIME_COLUMNS), date_order)
    if counted := re.fullmatch(r"(\d+):(\d\d):(\d\d)", sheet.cell(row, "lateness (h:m:s)")):
        hours, minutes, seconds = map(int, counted.groups())
        lateness = timedelta(hours=hours, minutes=minutes, seconds=seconds)
        return replace(timing, late=bool(lateness), lateness=lateness)
    status = sheet.cell(row, "status")
    if extension := re.search(r"Extension granted until: (.*?)(?: -|$)", status):
        deadline = read_time(extension[1], date_order)
        timing = replace(timing, deadline=deadline) if deadline else Timing(unread=extension[0])
    late = None
    if re.search(r" late\b", status):
        late = True
    elif status and site == MOODLE:  # Another site's status may only say "Enrolled".
        late = False
    return replace(timing, late=late, is_draft=status.startswith(("Draft", "Reopened")))


def _merged(sheet: Sheet, entries: list[Person]) -> Person:
    """Return the one student of these entries. The sites write a row for each section."""
    first = entries[0]

    def fault(person: Person, message: str) -> InputError:
        column = next(name for name in sheet.columns(*IDS) if sheet.cell(person.rows[0], name))
        return sheet.fault(person.rows[0], column, message)

    if re.fullmatch(r"\d([.,]\d+)?[Ee]\+\d+", first.id):
        raise fault(first, f"{first.id} was rounded by a spreadsheet")
    for other in entries[1:]:
        if other.id != first.id:
            raise fault(other, f"the IDs {first.id!r} and {other.id!r} differ only in capitals")
        if other.name != first.name:
            raise fault(other, f"the ID {other.id!r} is there twice, for different students")
    groups = {person.group for person in entries} - {""}
    group = groups.pop() if len(groups) == 1 else ""  # Of several, none is surely this one's team.
    return replace(first, group=group, rows=[row for person in entries for row in person.rows])
