"""Changing one student's row of a gradebook. Other rows, and columns that were added, stay."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from classbook.course.grading.course import Course
from classbook.course.grading.grader import Mark, Result
from classbook.course.grading.rubric import SHEET
from classbook.course.grading.submission import Submission, bare_name
from classbook.course.marks.gradebook import as_row
from classbook.course.marks.markers import Entries, read_entries
from classbook.course.students.roster import NOTHING, Person, whose
from classbook.course.students.sheets import Sheet, as_csv
from classbook.course.students.sites import TEAM, as_team
from classbook.errors import InputError
from classbook.reading.options import Reading

EARLIER = "Earlier notes: "


class Gradebook:
    def __init__(self, path: Path, options: Reading, course: Course) -> None:
        self.sheet, self.course = Sheet(path, options, ["max_score"]), course
        if lost := {"submission", "student_id", "late", "notes"} - set(self.sheet.names):
            raise InputError(f"{path} has lost its column {min(lost)}, so no row can be changed.")
        self.people = list(map(self._person, self.sheet.rows))

    def _person(self, row: int) -> Person:
        name, team = self.sheet.cell(row, "submission"), TEAM.search(self.sheet.cell(row, "notes"))
        ids = [self.sheet.cell(row, "student_id"), bare_name(name, self.course.wanted)]
        return Person(name, ids, team[0] if team else "", bool(self.sheet.cell(row, "late")), row)

    @property
    def assignments(self) -> list[str]:
        held = self.course.assignments
        return [a.name for a in held if any(check.name in self.sheet.names for check in a.checks)]

    def _owner(self, work: Submission) -> Person | None:
        """A namesake's row is not theirs: the site gave it another number."""
        people = [p for p in self.people if not work.student_id or p.id in ("", work.student_id)]
        found = [person for person in people if person.name == work.name] or whose(work, people)
        return found[0] if len(found) == 1 else None

    def identify(self, students: list[Submission]) -> list[Submission]:
        """Return these submissions, and their teammates', under the names that their rows have."""
        work, first = students[0], self._owner(students[0])
        if not work.files:
            raise InputError(f"{' '.join(work.notes)} So {self.sheet.path} stays as it is.")
        if len(students) == 1 and first and first.group:
            return as_team([_as(work, p) for p in self.people if p.group == first.group])
        return [_as(each, self._owner(each)) for each in students]

    def entries(self, work: Submission) -> Entries:
        person = self._owner(work)
        return read_entries(self.sheet, person.row, self.course.rubric) if person else {}

    def complete(self, result: Result) -> None:
        """Where only some files were graded, take the other marks from the row."""
        if not (only := result.submission.only):
            return
        new, person = {mark.name: mark for mark in result.marks}, self._owner(result.submission)
        names = [name for name in self.sheet.names if name in self.course.rubric.points]
        result.marks = [new.pop(n) if n in new else self._kept(person, n) for n in names]
        result.marks += new.values()
        result.notes.append(f"Graded again: only {' and '.join(only)}.")
        if person and (notes := self.sheet.cell(person.row, "notes").removeprefix(NOTHING)):
            result.evidence.append(EARLIER + notes.rpartition(EARLIER)[2])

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
            new, person = as_row(result), self._owner(result.submission)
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


def _as(work: Submission, person: Person | None) -> Submission:
    if person is None:
        return work
    late = work.late or (person.late and not work.site)  # a folder says nothing of its time
    return replace(work, name=person.name, student_id=person.id or work.student_id, late=late)
