"""A gradebook that an earlier run wrote, read together with its store.

People edit gradebooks, and release 0.1.0 kept no store. So a row's result is the stored one only
while the row still shows it. Otherwise it is rebuilt from the cells.
"""

import re
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path

from classbook.course.assignment.course import Course
from classbook.course.checking.published import ANSWERS
from classbook.course.checking.verdicts import Status, Verdict
from classbook.course.export.gradebook import FROM_DOWNLOAD, as_row
from classbook.course.export.tables import TAB, Cell, spelt
from classbook.course.marking.markers import read_entries
from classbook.course.marking.result import Entries, Mark, Note, Result
from classbook.course.submissions.expected import ExpectedFiles
from classbook.course.submissions.matching import Directory, plain_id
from classbook.course.submissions.roster import Person
from classbook.course.submissions.sheets import Sheet, read_number
from classbook.course.submissions.submission import Submission, Timing, bare_name
from classbook.reading.options import Reading

# Without a store, only these notes say who was in a team, and who had no work.
TEAM_NOTE = re.compile(r"Handed in by .+? and .+?\.(?= |$)")
ABSENCE_NOTE = re.compile(r"Nothing was handed in\.|may be this student's")
OWN_FOLDERS = 4  # A student's name is looked for in this many folders above their file.


def open_sheet(path: Path, options: Reading) -> Sheet:
    """Most reading flags are meant for the roster and the markers' sheet."""
    options = Reading(encoding=options.encoding, date_order=options.date_order)
    return Sheet(path, options, ["max_score"], TAB)


class EarlierGradebook:
    """Each row is a Person, whose `group` is the ID of their team's work."""

    def __init__(
        self, sheet: Sheet, stored: Sequence[Result], course: Course, expected: ExpectedFiles
    ) -> None:
        self.sheet = sheet
        self.course = course
        by_name = {(r.submission.name, plain_id(r.submission.student_id)): r for r in stored}
        self._stored: dict[Person, Result] = {}
        self.people = []
        for row in sheet.rows:
            name = sheet.cell(row, "submission")
            student_id = sheet.cell(row, "student_id")
            result = by_name.get((name, plain_id(student_id)))
            team_note = TEAM_NOTE.search(sheet.cell(row, "notes"))
            team = result.submission.team_id if result else team_note[0] if team_note else ""
            person = Person(name, [student_id, bare_name(name, expected)], team, [row])
            self.people.append(person)
            if result:
                self._stored[person] = result
        self.directory = Directory([replace(person, group="") for person in self.people])
        self._by_row = {person.rows[0]: person for person in self.people}
        self._by_name: dict[str, list[Person]] = {}
        for person in self.people:
            self._by_name.setdefault(person.name, []).append(person)

    @property
    def columns(self) -> list[str]:
        """The automatic marks' columns that the rubric knows."""
        return [name for name in self.sheet.names if name in self.course.rubric.points]

    @property
    def assignments(self) -> list[str]:
        columns = set(self.columns)
        return [a.name for a in self.course.assignments if columns & {c.name for c in a.checks}]

    def cell(self, person: Person, column: str) -> str:
        return self.sheet.cell(person.rows[0], column)

    def owner(self, work: Submission) -> Person | None:
        """Return a submission's row, by its ID or name, or else by a folder that it lies in."""
        has_id = work.student_id not in ("", work.name)

        def possible(people: Sequence[Person]) -> list[Person]:
            own_ids = ("", plain_id(work.student_id))
            return [person for person in people if not has_id or plain_id(person.id) in own_ids]

        found = possible(self._by_name.get(work.name, [])) or possible(self.directory.whose(work))
        if not found and not has_id and work.paths:
            place = "/" + "/".join(work.paths[0].parts[-OWN_FOLDERS:])
            found = [person for person in self.people if f"/{person.name}/" in place]
        return self._by_row[found[0].rows[0]] if len(found) == 1 else None

    def team(self, person: Person) -> list[Person]:
        """Return the rows that share this one's work, itself among them."""
        return [p for p in self.people if p is person or (p.group and p.group == person.group)]

    def has_work(self, person: Person) -> bool:
        if result := self._stored.get(person):
            return result.submission.has_work
        return not ABSENCE_NOTE.search(self.cell(person, "notes"))

    def is_edited(self, person: Person) -> bool:
        """Say whether a row's marks are no longer those that the store has for it."""
        exported = as_row(self._stored[person]) if person in self._stored else {}
        marks = exported.keys() - {"submission", "student_id", "notes"}
        return not all(is_shown_by(self.cell(person, name), exported[name]) for name in marks)

    def losses(self, students: Sequence[Submission], columns: Sequence[str]) -> list[str]:
        """Describe what a new gradebook, of these students and with these columns, would lose."""
        graded = {self.owner(work) for work in students if work.has_work}
        scored = [person for person in self.people if read_number(self.cell(person, "score"))]
        dropped = [p.name for p in scored if p not in graded and self.has_work(p)]
        edited = [person.name for person in self.people if self.is_edited(person)]
        others = [name for name in self.sheet.names if name not in columns]
        others = [name for name in others if any(self.cell(p, name) for p in self.people)]
        kinds = {
            "marks for {}, whose work is not here": dropped,
            "changes by hand for {}": edited,
            "the columns {}": others,
        }
        return [words.format("; ".join(names)) for words, names in kinds.items() if names]

    def _unchanged(self, person: Person) -> Result | None:
        return None if self.is_edited(person) else self._stored.get(person)

    def timing(self, person: Person) -> Timing:
        if result := self._unchanged(person):
            return result.submission.timing
        timing = Timing(late=True) if self.cell(person, "late") else Timing()
        if self.cell(person, "submitted").endswith(FROM_DOWNLOAD):
            return replace(timing, submitted=self.sheet.time(person.rows[0], "submitted"))
        return timing

    def entries(self, person: Person) -> Entries:
        """Return the markers' entries. The cells are read too, as the rubric may have changed."""
        sheet = copy(self.sheet)
        row = person.rows[0]
        result = self._unchanged(person)
        if result or self.cell(person, "submitted").endswith(FROM_DOWNLOAD):
            sheet.rows = {row: sheet.rows[row] | {"submitted": ""}}
        entries = read_entries(sheet, row, self.course.rubric)
        if result and result.entries:
            return replace(entries, submitted=result.entries.submitted)
        return entries

    def marks(self, person: Person) -> list[Mark]:
        if result := self._unchanged(person):
            return result.marks
        return [self._mark_from_cell(person, name) for name in self.columns]

    def _mark_from_cell(self, person: Person, name: str) -> Mark:
        rubric = self.course.rubric
        part = name.partition(":")[0]
        file = ANSWERS if part == "problem" else part if "." in part else f"{part}.py"
        if not self.cell(person, name):
            return Mark(name, file, 0, 1, Verdict(Status.NOT_GRADED), rubric.when_visible(name))
        points = rubric.points[name]
        share = self.sheet.number(person.rows[0], name) / points if points else 1
        verdict = Verdict(Status.PASSED if share >= 1 else Status.FAILED)
        return Mark(name, file, points, share, verdict, rubric.when_visible(name))

    def notes(self, person: Person, files: Sequence[str]) -> list[Note]:
        """Return a row's notes on these files."""
        if result := self._unchanged(person):
            return [note for note in result.notes if note.file in files]
        sentences = re.split(r"(?<=\.) ", self.cell(person, "notes"))
        return [
            Note(sentence, file, private=True)
            for sentence in sentences
            for file in files
            if sentence.startswith(file.partition(".")[0])
        ]


def is_shown_by(text: str, value: Cell) -> bool:
    """Say whether a cell's text is this value, however a spreadsheet has spelt the number."""
    if value is None or isinstance(value, str):
        return text == spelt(value).strip()
    return read_number(text) == float(spelt(value))
