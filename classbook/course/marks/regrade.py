"""Changing one student's row of a gradebook. Other rows, and columns that were added, stay."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from classbook.course.grading.course import Course
from classbook.course.grading.grader import Mark, Result
from classbook.course.grading.rubric import SHEET
from classbook.course.grading.submission import Submission, bare_name
from classbook.course.marks.final import FROM_DOWNLOAD
from classbook.course.marks.gradebook import as_row
from classbook.course.marks.markers import Entries, read_entries
from classbook.course.students.roster import NOTHING, Person, suspects, whose
from classbook.course.students.sheets import Sheet, as_csv
from classbook.course.students.sites import TEAM, as_team
from classbook.errors import InputError
from classbook.reading.options import Reading


class Gradebook:
    def __init__(self, path: Path, options: Reading, course: Course) -> None:
        self.sheet, self.course = Sheet(path, options, ["max_score"]), course
        self.people = list(map(self._person, self.sheet.rows))

    def _person(self, row: int) -> Person:
        name, team = self.sheet.cell(row, "submission"), TEAM.search(self.sheet.cell(row, "notes"))
        ids = [self.sheet.cell(row, "student_id"), bare_name(name, self.course.wanted)]
        return Person(name, ids, team[0] if team else "", bool(self.sheet.cell(row, "late")), row)

    @property
    def assignments(self) -> list[str]:
        held = self.course.assignments
        return [a.name for a in held if any(check.name in self.sheet.names for check in a.checks)]

    def owner(self, work: Submission) -> Person | None:
        """Return a submission's row, by its ID or name, or else by a folder that it lies in."""
        numbered = work.student_id not in ("", work.name)
        people = [p for p in self.people if not numbered or p.may_have(work.student_id)]
        found = [person for person in people if person.name == work.name] or whose(work, people)
        if not found and not numbered and work.entries:
            place = "/" + "/".join(work.entries[0].parts[-4:])  # and not your own home folder
            found = [person for person in people if f"/{person.name}/" in place]
        return found[0] if len(found) == 1 else None

    def separate(self, people: list[Person]) -> None:
        """Take out of the roster's groups those who handed in work of their own."""
        for person in people:
            row = self.owner(Submission(person.name, student_id=person.id))
            if row and not row.group and NOTHING not in self.sheet.cell(row.row, "notes"):
                person.group = ""

    def identify(self, students: list[Submission], enrolled: bool) -> list[Submission]:
        """Return these submissions, and their teammates', under the names that their rows have."""
        work, first = students[0], self.owner(students[0])
        if lost := {"submission", "student_id", "late", "notes"} - set(self.sheet.names):
            raise InputError(f"{self.sheet.path} has lost its column {min(lost)}: put it back.")
        if not work.files:
            raise InputError(f"{' '.join(work.notes)} So {self.sheet.path} stays as it is.")
        if not (first or enrolled):
            self._require_newcomer(work)
        if len(students) == 1 and first and first.group:
            return as_team([self._as(work, p) for p in self.people if p.group == first.group])
        return [self._as(each, self.owner(each)) for each in students]

    def _require_newcomer(self, work: Submission) -> None:
        """A second row for the same student would leave the first one stale."""
        names = [person.name for person in suspects(work, self.people)]
        by_folder = not work.only and not any(person.id for person in self.people)
        if names or not (work.student_id or by_folder):
            names = names or get_close_matches(work.name, [p.name for p in self.people], cutoff=0)
            raise InputError(
                f"Which row of {self.sheet.path} is {work.name}: {', '.join(names[:5])}, or a new "
                "one? Give --roster, name the work's folder as the row is, or grade the class."
            )

    def _as(self, work: Submission, person: Person | None) -> Submission:
        if person is None:
            return work
        work = replace(work, name=person.name, student_id=person.id or work.student_id)
        if not work.site:  # a folder says nothing of its time
            work.late |= person.late
            if self.sheet.cell(person.row, "submitted").endswith(FROM_DOWNLOAD):
                work.submitted = self.sheet.time(person.row, "submitted")
        return work

    def entries(self, work: Submission) -> Entries:
        if (person := self.owner(work)) is None:
            return {}
        entries = read_entries(self.sheet, person.row, self.course.rubric)
        if self.sheet.cell(person.row, "submitted").endswith(FROM_DOWNLOAD):
            del entries["submitted"]
        return entries

    def dropped(self, students: list[Submission]) -> list[Person]:
        """Return the rows with points that these submissions would not write again."""
        kept = {self.owner(work) for work in students if work.entries}
        scored = (p for p in self.people if self.sheet.cell(p.row, "score") not in ("", "0"))
        return [person for person in scored if person not in kept]

    def complete(self, result: Result) -> None:
        """Where only some files were graded, take the other marks from the row."""
        if not (only := result.submission.only):
            return
        new, person = {mark.name: mark for mark in result.marks}, self.owner(result.submission)
        names = [name for name in self.sheet.names if name in self.course.rubric.points]
        result.marks = [new.pop(n) if n in new else self._kept(person, n) for n in names]
        result.marks += new.values()
        result.notes.append(f"Graded again: only {' and '.join(only)}.")
        others = [name.partition(".")[0] for name in self.course.wanted.names if name not in only]
        notes = self.sheet.cell(person.row, "notes") if person else ""
        for note in re.split(r"(?<=\.) ", notes):
            result.evidence += [note] * note.startswith(tuple(others))

    def _kept(self, person: Person | None, name: str) -> Mark:
        points, when = self.course.rubric.points[name], self.course.rubric.when_visible(name)
        if person and not self.sheet.cell(person.row, name):
            return Mark(name, 0, 1, "", when, graded=False)
        score = self.sheet.number(person.row, name) if person else 0
        return Mark(name, points, score / points if points else 1, "", when)

    def updated(self, results: Sequence[Result]) -> tuple[str, str]:
        """Return the new text, and what has changed."""
        names, rows, changes = list(self.sheet.names), dict(self.sheet.rows), []
        for result in results:
            new, person = as_row(result), self.owner(result.submission)
            self._require_same_columns(new)
            names += [name for name in new if name not in names]
            for name in new.keys() & {"score", "max_score", *(line.name for line in result.lines)}:
                new[name] = new[name].replace(".", self.sheet.decimal)
            changes += self._changes(person, new)
            row = person.row if person else max(rows, default=1) + 1
            rows[row] = rows.get(row, {}) | new
        return as_csv(names, rows.values(), self.sheet.delimiter), "\n".join(changes)

    def _require_same_columns(self, new: dict[str, str]) -> None:
        names = self.sheet.names
        scored = {name for name in names if name in self.course.rubric.points}
        if SHEET[0] in names:  # the [manual] items stand before it
            scored |= set(names[names.index("notes") + 1 : names.index(SHEET[0])])
        if other := (scored - new.keys()) | (new.keys() - {*names, *SHEET}):
            raise InputError(
                f"{self.sheet.path} was made with another key or rubric, as {min(other)!r} shows. "
                "Name that key, or grade the whole class again."
            )

    def _changes(self, person: Person | None, new: dict[str, str]) -> list[str]:
        if person is None:
            return [
                f"{new['submission']} had no row, and now has one: the score is {new['score']}."
            ]
        old = {name: self.sheet.cell(person.row, name) for name in new}
        lines = [
            f"  {name}: {old[name] or '(blank)'} -> {new[name] or '(blank)'}"
            for name in new
            if old[name] != new[name] and name != "notes"
        ]
        return [f"{person.name}: {'changed' if lines else 'no mark has changed'}.", *lines]
