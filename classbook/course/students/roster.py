"""Who is in the class, from a course site's export, and whose each submission is."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

from classbook.course.grading.submission import Submission, by_work
from classbook.course.grading.wanted import letters
from classbook.course.students.sheets import Sheet
from classbook.course.students.sites import BRIGHTSPACE, CANVAS, MOODLE, as_team
from classbook.errors import InputError
from classbook.reading.options import Reading

# A person's first filled column is their ID. The site's own number comes before the school's.
IDS = (
    *("student_id", "student id", "canvas_user_id", "id", "identifier", "sid", "orgdefinedid"),
    *("id number", "username", "sis user id", "user_id", "sis login id", "login_id", "netid"),
    *("email", "email address"),
)
NAMES = ("student", "full name", "name", "student name", "submission")
PARTS = ("first name", "last name", "surname")
GROUPS = ("group_name", "group", "groups", "team")
NO_STUDENT = ("pointspossible", "studenttest", "teststudent")  # rows of Canvas's
NOTHING, STRANGER = "Nothing was handed in.", "This is nobody on the roster."


def _plain(name: str) -> str:
    return letters(unicodedata.normalize("NFKD", name))  # which parts accents from their letters


def _bare(id: str) -> str:
    return id.casefold().lstrip("0")  # a spreadsheet drops the zeros


@dataclass(eq=False)
class Person:
    name: str
    ids: list[str]
    group: str = ""
    late: bool = False
    row: int = 0
    site: str = ""  # whose downloads have this person's ID

    @property
    def id(self) -> str:
        return "".join(self.ids[:1])

    def may_have(self, id: str) -> bool:
        return _bare(self.id) in ("", _bare(id))

    @cached_property
    def logins(self) -> set[str]:
        return {_bare(form) for id in self.ids for form in (id, id.partition("@")[0])} - {""}

    @cached_property
    def spellings(self) -> list[str]:
        """As the name is written, and then with other words first: "Jane Doe" is also doejane."""
        words = self.name.split()
        return [_plain("".join(words[n:] + words[:n])) for n in range(len(words))]


def _first(*tiers: list[Person]) -> list[Person]:
    return next(filter(None, tiers), [])


def _fitting(work: Submission, people: Sequence[Person]) -> tuple[list[Person], ...]:
    """Return who fits a submission by an ID, by name, and by their group's name."""
    said = [work.student_id, work.name, *work.aliases]
    numbered: list[Person] = []
    for id in filter(None, map(_bare, said)):  # the surest first
        own = [person for person in people if id in person.logins]
        numbered = _first(numbered, [person for person in own if _bare(person.id) == id], own)
    names = {_plain(name) for name in said[1:]} - {""}
    # Before 4.1, Moodle put a member's name after the group's.
    ends = {_plain(work.name[dash.end() :]) for dash in re.finditer("-", work.name)}
    named = _first(
        [p for p in numbered if names & {*p.spellings}],
        [p for p in people if names & {*p.spellings[:1]} and work.site != CANVAS],
        [p for p in people if names & {*p.spellings}],
        [p for p in people if ends & {*p.spellings} and work.site == MOODLE],
    )
    return numbered, named, [p for p in people if p.group and _plain(p.group) in names]


def suspects(work: Submission, people: Sequence[Person]) -> list[Person]:
    return list(dict.fromkeys(chain(*_fitting(work, people))))


def whose(work: Submission, people: Sequence[Person]) -> list[Person]:
    """Return the one person, or the whole group, that a submission is from. In doubt, nobody."""
    numbered, named, group = _fitting(work, people)
    found = [person for person in numbered if person in named]
    if not found and group and (work.site or not numbered):
        return group
    if not found and work.site:
        named = [p for p in named if p.site != work.site]  # they would have had this number
        if work.site in (MOODLE, BRIGHTSPACE) and not work.name.endswith("Participant"):
            # The number may be a group's, or of another series than the roster's.
            numbered = [p for p in numbered if not (p.name or any(p.group for p in people))]
        found = numbered + named
    found = _first(found, numbered, named)
    return found if len(found) == 1 else []


def _enrolled(students: list[Submission], people: list[Person]) -> dict[Person, list[Submission]]:
    """Return each person's submissions, which should be one. Teammates share theirs."""
    own: dict[Person, list[Submission]] = {person: [] for person in people}
    for work in students:
        for person in whose(work, people):
            own[person].append(work)
    for group in {person.group for person in people} - {""}:
        members = [person for person in people if person.group == group]
        works = [work for person in members for work in own[person]]
        if len(by_work(works)) == 1:
            for person in members:
                own[person] = own[person] or works[-1:]
    return own


def rows(students: list[Submission], people: list[Person], everyone: bool) -> list[Submission]:
    """Return the submissions under their owners' IDs. For `everyone`, the missing get a row too."""
    own, teams = _enrolled(students, people), defaultdict(list)
    claimed = {id(work) for works in own.values() for work in works}
    strangers = [work for work in students if id(work) not in claimed]
    doubts = {person: work.name for work in strangers for person in suspects(work, people)}
    for person, works in own.items():
        for work in works:
            teams[id(work)].append((work, person))
        if everyone and not works:
            note = f"{doubts[person]} may be this student's." if person in doubts else NOTHING
            missing = Submission(person.name or person.id, notes=[note], in_doubt=person in doubts)
            teams[id(person)] = [(missing, person)]
    found = []
    for team in teams.values():
        members = [_as_row(work, person, own) for work, person in team]
        for member, (_, person) in zip(members, team, strict=True):
            member.name = (person.name or person.id) if team[1:] else member.name
        found += as_team(members)
    for work in strangers:
        number = "" if any(work.student_id == person.id for person in people) else work.student_id
        found.append(replace(work, student_id=number, notes=[*work.notes, STRANGER], in_doubt=True))
    return found


def _as_row(work: Submission, person: Person, own: dict[Person, list[Submission]]) -> Submission:
    notes, (numbered, named, _) = list(work.notes), _fitting(work, [person])
    if len(own[person]) > 1:
        notes.append(f"This is one of {len(own[person])} submissions by the same student.")
    group = [other for other in own if other.group == person.group != ""]
    if any(other.files is not work.files for mate in group for other in own[mate]):
        notes.append(f"Others in {person.group} handed in work of their own.")
    if work.student_id and named and not numbered:
        notes.append(f"Found on the roster by name: the download's ID is {work.student_id}.")
    if work.site == CANVAS and person.name and not (named or group):
        notes.append(f"Found on the roster by ID, as {person.name}. Is this a group's work?")
    id, late = person.id or work.student_id, work.late or person.late
    return replace(work, student_id=id, aliases=[*person.ids, person.name], late=late, notes=notes)


def site_of(sheet: Sheet) -> str:
    """Return the site whose downloads have this roster's IDs."""
    if sheet.columns("canvas_user_id") or {"Student", "ID"} <= set(sheet.names):
        return CANVAS
    return MOODLE if sheet.columns("identifier") else ""


def read_roster(path: Path, options: Reading) -> tuple[Sheet, list[Person]]:
    sheet = Sheet(path, options, [*IDS, *NAMES, *PARTS])
    if not sheet.columns(*IDS):
        raise InputError(
            f"{path} needs a column student_id, or those of a course site's export in English. "
            f"It has {', '.join(sheet.names)}."
        )
    people, seen = list(people_in(sheet)), set()
    for person in (person for person in people if person.id):
        column = next(name for name in sheet.columns(*IDS) if sheet.rows[person.row][name])
        if person.id.casefold() in seen:
            raise sheet.fault(person.row, column, f"the ID {person.id!r} is there twice")
        if re.fullmatch(r"\d([.,]\d+)?E\+\d+", person.id):
            raise sheet.fault(person.row, column, f"{person.id} was rounded by a spreadsheet")
        seen.add(person.id.casefold())
    if not people:
        raise InputError(f"{path} lists no student.")
    return sheet, people


def people_in(sheet: Sheet) -> Iterator[Person]:
    for number in sheet.rows:
        cells = partial(sheet.cells, number)
        # Moodle writes "Participant 4711", and Brightspace "#4711".
        ids = [re.sub(r"^(#|Participant )", "", cell) for cell in cells(*IDS)]
        name = " ".join(cells(*PARTS) or cells(*NAMES)[:1])
        group = sheet.cell(number, *GROUPS).replace("Default group", "")
        late = any(cell.strip("0:") for cell in cells("lateness (h:m:s)"))  # Gradescope's
        late |= any(" late" in status for status in cells("status"))  # Moodle's
        is_staff = any(role.casefold() != "student" for role in cells("role"))
        if (ids or name) and letters(name) not in NO_STUDENT and not is_staff:
            yield Person(name, ids, group, late, number, site_of(sheet))
