"""The automatic points: from a team's files to a job, and from its outcome to marks."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from classbook.course.assignment.answers import is_blank, mark_problem, read_answers, whose_sheet
from classbook.course.assignment.course import Course
from classbook.course.assignment.hiding import public_assignment, with_inside_functions
from classbook.course.assignment.rubric import HIDDEN
from classbook.course.checking.findings import Mark, share_earned
from classbook.course.checking.published import ANSWERS, Assignment
from classbook.course.checking.verdicts import Status, Verdict
from classbook.course.examining import job_for
from classbook.course.marking.result import Note, Result
from classbook.course.sandbox.jobs import Job, Outcome
from classbook.course.submissions.submission import Submission, missing_file

NO_WRITE_UP = "No write-up was handed in, as a document or a notebook."

Part = tuple[list[Mark], list[Note]]  # One part of an assignment adds these to a result.


class Grader:
    """Marks work on some of a course's assignments."""

    def __init__(self, course: Course, assignments: Sequence[Assignment]) -> None:
        self.course = course
        self.rubric = course.rubric
        self.assignments = assignments
        self.file_markers: dict[Assignment, Any] = {
            each: course.marker(each) for each in assignments if course.key and each.files
        }

    def job(self, work: Submission, with_pictures: bool = True) -> Job:
        """Return the checks to run, which are those of the modules that were handed in."""
        course = self.course
        checks = [check for each in self.assignments for check in course.checks(each)]
        if with_pictures:
            checks += [picture for each in self.assignments for picture in each.pictures]
        checks = [check for check in checks if check.file in work.files]
        job = job_for(course.assignments, work.files, checks, self.rubric.limits, course.seed)
        hidden = [check for each in self.assignments for check in course.hidden(each)]
        if hidden:
            job.hidden = hidden
            job.public = self._public_assignments
            job.with_inside = self._assignments_with_inside
        return job

    @cached_property
    def _public_assignments(self) -> list[Assignment]:
        course = self.course
        return [public_assignment(each, course.hidden(each)) for each in course.assignments]

    @cached_property
    def _assignments_with_inside(self) -> list[Assignment]:
        course = self.course
        return [with_inside_functions(each, course.hidden(each)) for each in course.assignments]

    def results(self, team: Sequence[Submission], outcome: Outcome) -> list[Result]:
        """Return each member's result. Only the written problems can differ between them."""
        files = team[0].files
        shared = [self._code(each, files, outcome) for each in self.assignments]
        shared += [self._files(each, files) for each in self.file_markers]
        results = []
        for member in team:
            parts = [*shared, self._problems(member, team)]
            marks = [mark for own, _ in parts for mark in own]
            notes = self._notes(member, team, outcome, parts)
            if member.only:
                marks = [mark for mark in marks if mark.file in member.only]
                notes = [note for note in notes if note.file in ("", *member.only)]
            results.append(Result(member, marks, notes, drawings=outcome.drawings))
        return results

    def _notes(
        self, member: Submission, team: Sequence[Submission], outcome: Outcome, parts: list[Part]
    ) -> list[Note]:
        notes = [Note(text) for text in (*member.notes, *member.doubts, *outcome.notes)]
        if len(team) > 1:
            notes.append(Note(f"Handed in by {' and '.join(each.name for each in team)}."))
        if team[0].files:
            notes += [note for _, own in parts for note in own]
            if self.rubric.manual and not (member.documents or member.only):
                notes.append(Note(NO_WRITE_UP))
        return list(dict.fromkeys(notes))

    def _code(self, assignment: Assignment, files: dict[str, bytes], outcome: Outcome) -> Part:
        checks = self.course.checks(assignment)
        marks: dict[str, Mark] = {}
        for check in checks:
            file = check.file
            missing = Verdict(Status.MISSING, missing_file(assignment.modules[file].file, files))
            verdict = outcome.verdicts.get(check.name, missing)
            name = check.name
            if name not in self.rubric.points:  # A rubric of format 1 has it as part of another.
                name = f"{check.module}: {check.split_from}"
                # The two checks share one mark, which shows the first of them that fails.
                if verdict.passed or not marks[name].verdict.passed:
                    continue
            points = self.rubric.points[name] if verdict.graded else 0
            visibility = self.rubric.when_visible(name)
            share = share_earned(verdict, self.course.step_percent)
            marks[name] = Mark(name, file, points, share, verdict, visibility)
        notes = []
        for file, module in assignment.modules.items():
            if file not in files:
                notes.append(Note(missing_file(module.file, files), file))
            elif module.is_skeleton(files[file]):
                notes.append(Note(f"{module.file} is the skeleton.", file))
        remarks = [mark for mark in marks.values() if mark.verdict.passed and mark.verdict.output]
        notes += [Note(m.verdict.output, m.file, m.visibility == HIDDEN) for m in remarks]
        return list(marks.values()), notes

    def _files(self, assignment: Assignment, files: dict[str, bytes]) -> Part:
        """Mark the files that are not code, such as predictions."""
        marker = self.file_markers[assignment]
        marks = []
        notes = []
        for column, file in assignment.file_columns.items():
            points = self.rubric.points[column]
            visibility = self.rubric.when_visible(column, "accuracy")
            if file in files:
                share, accuracy, output = marker.mark(file, files[file])
                verdict = _verdict(share, output)
                form = assignment.code["marking"].form_problem(file, files[file], **marker.public)
            else:
                share = 0.0
                accuracy = None
                form = missing_file(file, files)
                verdict = Verdict(Status.MISSING, form)
                notes.append(Note(form, file))
            marks.append(
                Mark(column, file, points, share, verdict, visibility, accuracy or 0, form)
            )
        return marks, notes

    def _problems(self, work: Submission, team: Sequence[Submission]) -> Part:
        sheets = self.course.sheets
        columns = [problem.name for each in self.assignments if sheets for problem in each.problems]
        if not columns:
            return [], []
        answers = read_answers(work.files.get(ANSWERS, b""))
        known_as = [name for each in (work, *team) for name in (each.student_id, *each.aliases)]
        owner, note = whose_sheet(answers, known_as, sheets)
        if ANSWERS not in work.files:
            note = missing_file(ANSWERS, work.files)
        elif is_blank(work.files[ANSWERS]):
            note = f"{ANSWERS} holds no answer."
        marks = []
        for column in columns:
            share, output = mark_problem(sheets[owner][column], answers) if owner else (0.0, note)
            verdict = _verdict(share, output)
            if ANSWERS not in work.files:
                verdict.status = Status.MISSING
            visibility = self.rubric.when_visible(column, "problems")
            marks.append(
                Mark(column, ANSWERS, self.rubric.points[column], share, verdict, visibility)
            )
        return marks, [Note(note, ANSWERS)] if note else []


def _verdict(share: float, output: str) -> Verdict:
    return Verdict(Status.PASSED if share == 1 else Status.FAILED, output)
