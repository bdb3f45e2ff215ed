"""A gradebook that an earlier run wrote, read together with its store.

People edit gradebooks, and release 0.1.0 kept no store. So a row's result is the stored one only
while the row still shows it. Otherwise it is rebuilt from the cells.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from classbook.course.assignment.course import Course
from classbook.course.checking.declaring import module_file
from classbook.course.checking.findings import Mark
from classbook.course.checking.published import ANSWERS
from classbook.course.checking.verdicts import Status, Verdict
from classbook.course.export.gradebook import FROM_DOWNLOAD, as_row
from classbook.course.export.tables import TAB, Cell, spelt
from classbook.course.marking.markers import read_entries
from classbook.course.marking.result import Entries, Note, Result
from classbook.course.submissions.expected import ExpectedFiles
from classbook.course.submissions.matching import Directory, plain_id
from classbook.course.submissions.roster import Person
from classbook.course.submissions.sheets import Sheet, read_number
from classbook.course.submissions.sites import read_name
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
    """Finds a submission's row in an earlier gradebook, and says what that row holds.

    Each row is a Person, and may have a result in the store. The methods that take a `person`
    ask about that row.
    """

    def __init__(
        self, sheet: Sheet, stored: Sequence[Result], course: Course, expected: ExpectedFiles
    ) -> None:
        self.sheet = sheet
        self.course = course
        by_name = {(r.submission.name, plain_id(r.submission.student_id)): r for r in stored}
        self.people: list[Person] = []
        self._stored: dict[Person, Result] = {}
        self._team_ids: dict[Person, str] = {}
        self._by_name: dict[str, list[Person]] = defaultdict(list)
        self._by_site_name: dict[str, list[Person]] = defaultdict(list)
        for row in sheet.rows:
            name = sheet.cell(row, "submission")
            student_id = sheet.cell(row, "student_id")
            person = Person(name, [student_id, bare_name(name, expected)], rows=[row])
            self.people.append(person)
            self._by_name[name].append(person)
            if result := by_name.get((name, plain_id(student_id))):
                self._stored[person] = result
                self._team_ids[person] = result.submission.team_id
                self._by_site_name[_site_name(result.submission)].append(person)
            elif team_note := TEAM_NOTE.search(sheet.cell(row, "notes")):
                self._team_ids[person] = team_note[0]
        self.directory = Directory(self.people)
        self._taken_names: set[str] = set()

    def reserve_rows(self, students: Sequence[Submission]) -> None:
        """Keep each row that has one of these students' exact names from going to a namesake."""
        self._taken_names = {student.name for student in students}

    @property
    def columns(self) -> list[str]:
        """The automatic marks' columns that the rubric knows."""
        return [name for name in self.sheet.names if name in self.course.rubric.points]

    @property
    def assignments(self) -> list[str]:
        columns = set(self.columns)
        return [a.name for a in self.course.assignments if columns & {c.name for c in a.checks}]

    def is_for(self, columns: Sequence[str]) -> bool:
        """Say whether this is a gradebook of the assignment that has these automatic marks."""
        return bool(self.columns) and set(self.columns) <= set(columns)

    def cell(self, person: Person, column: str) -> str:
        return self.sheet.cell(person.rows[0], column)

    def owner(self, work: Submission) -> Person | None:
        """Return a submission's row: the one that fits, or None if none or several do.

        Four tests are tried in turn, until one finds any row: the exact name, the looser match by
        ID or name that a roster gets, the site's name for the upload, and a folder above the files.
        """
        has_id = work.student_id not in ("", work.name)  # A folder's name may stand in for an ID.

        def possible(people: Sequence[Person]) -> list[Person]:
            """Leave out the rows whose ID contradicts the work's."""
            own_ids = ("", plain_id(work.student_id))
            return [person for person in people if not has_id or plain_id(person.id) in own_ids]

        found = possible(self._by_name.get(work.name, []))
        if not found:
            alike = possible(self.directory.whose(work))
            found = [row for row in alike if has_id or row.name not in self._taken_names]
        if not found and work.uploads:
            # A team's upload has one name, which fits every member's row, so the first is taken.
            # But a student who was matched to the roster may take only a row of their own name.
            # Such a student is known by having their ID among their aliases.
            is_from_roster = work.student_id in work.aliases and has_id
            rows = self._by_site_name.get(_site_name(work), [])
            found = [row for row in rows if row.name == work.name or not is_from_roster][:1]
        if not found and not has_id and work.paths:
            place = "/" + "/".join(work.paths[0].parts[-OWN_FOLDERS:])
            found = [person for person in self.people if f"/{person.name}/" in place]
        return found[0] if len(found) == 1 else None

    def team(self, person: Person) -> list[Person]:
        """Return the rows that share this one's work, itself among them."""
        if person not in self._team_ids:
            return [person]
        return [
            each for each, team_id in self._team_ids.items() if team_id == self._team_ids[person]
        ]

    def stored_work(self, person: Person) -> Submission | None:
        return self._stored[person].submission if person in self._stored else None

    def has_work(self, person: Person) -> bool:
        if work := self.stored_work(person):
            return work.has_work
        return not ABSENCE_NOTE.search(self.cell(person, "notes"))

    def had_work(self, person: Person) -> bool:
        """Say whether a run before the last had work of this student's, which the last lacked."""
        work = self.stored_work(person)
        return work is not None and work.had_work

    def is_added_by_hand(self, column: str) -> bool:
        """Say whether a column has cells of which the store knows nothing."""
        return any(
            self.cell(person, column) and column not in as_row(result)
            for person, result in self._stored.items()
        )

    def was_certain(self, person: Person) -> bool:
        """Say whether the last run had work of this student's, and no doubt on whose it was."""
        work = self.stored_work(person)
        return work is not None and work.has_work and not work.doubts

    def edited_columns(self, person: Person) -> list[str]:
        """Return the columns in which a row no longer shows what the store has for it."""
        exported = as_row(self._stored[person]) if person in self._stored else {}
        names = exported.keys() - {"submission", "student_id"}
        return [name for name in names if not is_shown_by(self.cell(person, name), exported[name])]

    def timing(self, person: Person) -> Timing:
        """Return what the site said of a row's work."""
        if work := self.stored_work(person):
            return work.timing
        is_late = bool(self.cell(person, "late"))
        if not self.cell(person, "submitted").endswith(FROM_DOWNLOAD):
            return Timing(late=True) if is_late else Timing()
        submitted = self.sheet.time(person.rows[0], "submitted")
        # A row that is not late may have had an extension on the site.
        return Timing(is_late, submitted, lateness=None if is_late else timedelta())

    def entries(self, person: Person) -> Entries:
        """Return the markers' entries, which people may have changed in the cells."""
        is_sites_time = self.cell(person, "submitted").endswith(FROM_DOWNLOAD)
        return read_entries(self.sheet, person.rows[0], self.course.rubric, not is_sites_time)

    def _unchanged(self, person: Person) -> Result | None:
        """Return a row's stored result, unless its automatic marks have been edited."""
        is_edited = set(self.edited_columns(person)) & set(self.columns)
        return None if is_edited else self._stored.get(person)

    def marks(self, person: Person) -> list[Mark]:
        """Return a row's automatic marks: the stored ones, or else ones rebuilt from its cells."""
        if result := self._unchanged(person):
            return result.marks
        return [self._mark_from_cell(person, name) for name in self.columns]

    def _mark_from_cell(self, person: Person, name: str) -> Mark:
        rubric = self.course.rubric
        # Before its colon, a column's name has a module, the word "problem", or another file.
        part = name.partition(":")[0]
        is_module = any(module_file(part) in each.modules for each in self.course.assignments)
        file = module_file(part) if is_module else ANSWERS if part == "problem" else part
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


def _site_name(work: Submission) -> str:
    """Return what a site calls the owner of a piece of work, whatever a roster calls them."""
    said = read_name(work.uploads[0], work.site) if work.uploads else None
    return said.owner if said else ""


def is_shown_by(text: str, value: Cell) -> bool:
    """Say whether a cell's text is this value, however a spreadsheet has spelt the number."""
    if value is None or isinstance(value, str):
        return text == spelt(value).strip()
    return read_number(text) == float(spelt(value))
