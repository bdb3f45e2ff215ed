"""Grading submissions: from files to verdicts, and from verdicts to marks."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from classbook.course.checking.published import ANSWERS, Assignment
from classbook.course.checking.results import Verdict, judged
from classbook.course.grading.answers import is_blank, mark_problem, read_answers, whose_sheet
from classbook.course.grading.course import KEYLESS_SEED, Course
from classbook.course.grading.pool import Job, Outcome, run_jobs
from classbook.course.grading.submission import Submission, by_work, missing_file


@dataclass
class Mark:
    name: str
    points: float  # that could be earned
    share: float  # of them that was
    output: str
    visibility: str
    graded: bool = True

    @property
    def score(self) -> float:
        return round(self.points * self.share, 2)

    @property
    def file(self) -> str:
        part = self.name.partition(":")[0]
        return ANSWERS if part == "problem" else part if "." in part else f"{part}.py"

    def as_test(self) -> dict:
        return _as_test(self, self.share == 1) | {"visibility": self.visibility}


@dataclass
class Extra:
    """What a marker or the late policy adds to the automatic points."""

    name: str
    score: float
    points: float = 0  # that could be earned
    output: str = ""

    def as_test(self) -> dict:
        return _as_test(self, self.score >= self.points)


def _as_test(line: Mark | Extra, passed: bool) -> dict:
    return {
        "name": line.name,
        "score": line.score,
        "max_score": line.points,
        "status": "passed" if passed else "failed",
        "output": line.output,
    }


@dataclass
class Result:
    submission: Submission
    marks: list[Mark]
    notes: list[str]
    forms: list[Mark] = field(default_factory=list)  # shown while a file's accuracy is not
    accuracies: dict[str, float] = field(default_factory=dict)  # for a leaderboard
    extras: list[Extra] = field(default_factory=list)
    cells: dict[str, str] = field(default_factory=dict)  # the gradebook's, after the notes
    evidence: list[str] = field(default_factory=list)  # notes that the student is not shown
    matches: list = field(default_factory=list)  # with published solutions

    @property
    def lines(self) -> list[Mark | Extra]:
        return [*self.marks, *self.extras]

    @property
    def score(self) -> float:
        return round(sum(line.score for line in self.lines), 2)

    @property
    def max_score(self) -> float:
        return round(sum(line.points for line in self.lines), 2)


def grade_all(
    submissions: Sequence[Submission],
    course: Course,
    processes: int = 1,
    private: Sequence[Path] = (),
) -> Generator[tuple[int, Result], None, None]:
    """Yield each submission's place and result, as they finish. Teammates' work runs once."""
    teams = by_work(submissions)
    assignments, key = course.graded(submissions), course.key
    markers = {each: course.marker(each) for each in assignments if key and each.files}
    checks = [c for each in assignments for c in each.checks if not (key and c.only_without_key)]
    seed, jobs = key.seed if key else KEYLESS_SEED, []
    for work in (submissions[team[0]] for team in teams):
        own = [check for check in checks if f"{check.module}.py" in work.files]
        jobs.append(Job(course.assignments, work.files, own, course.rubric.limits, seed))
    for job, outcome in run_jobs(jobs, processes, private=private):
        team = [submissions[place] for place in teams[job]]
        for place, work in zip(teams[job], team, strict=True):
            result = Result(work, [], list(work.notes))
            for assignment in assignments:
                _mark_code(result, assignment, outcome, course)
            for assignment, marker in markers.items():
                _mark_files(result, assignment, marker, course)
            _mark_problems(result, assignments, team, course)
            if work.only:
                others = {mark.file for mark in result.marks} - set(work.only)
                result.marks = [mark for mark in result.marks if mark.file in work.only]
                result.notes = [note for note in result.notes if note.split(" ")[0] not in others]
            result.notes = list(dict.fromkeys(filter(None, result.notes)))
            yield place, result


def _mark_code(result: Result, assignment: Assignment, outcome: Outcome, course: Course) -> None:
    files, rubric = result.submission.files, course.rubric
    ran = {check: each for check, each in outcome.verdicts.items() if check in assignment.checks}
    ran, verdicts = judged(ran, assignment.recordings), dict[str, Verdict]()
    for check in assignment.checks:
        if not (course.key and check.only_without_key):
            verdict = ran.get(check) or Verdict(False, missing_file(f"{check.module}.py", files))
            if check.name in rubric.points:
                verdicts[check.name] = verdict
            elif verdicts[whole := f"{check.module}: {check.split_from}"].passed > verdict.passed:
                verdicts[whole] = verdict
    for name, verdict in verdicts.items():
        points, when = rubric.points[name] * verdict.graded, rubric.when_visible(name)
        result.marks.append(
            Mark(name, points, verdict.passed, verdict.output, when, verdict.graded)
        )
    for name, module in assignment.modules.items():
        result.notes += [missing_file(name, files)] * (bool(files) and name not in files)
        result.notes += [f"{name} is the skeleton."] * module.is_skeleton(files.get(name, b""))
    result.notes += outcome.notes + [each.output for each in verdicts.values() if each.passed]


def _mark_files(result: Result, assignment: Assignment, marker: Any, course: Course) -> None:
    files, rubric = result.submission.files, course.rubric
    for column, name in assignment.file_columns.items():
        share, accuracy, output = 0.0, None, missing_file(name, files)
        problem, when = output, rubric.when_visible(column, "accuracy")
        if name in files:
            share, accuracy, output = marker.mark(name, files[name])
            problem = assignment.code["marking"].form_problem(name, files[name], **marker.public)
        elif files:
            result.notes.append(output)
        result.marks.append(Mark(column, rubric.points[column], share, output, when))
        if when != "visible":
            told = problem or "Its form is right."
            result.forms.append(Mark(f"{name}: form", 0, not problem, told, "visible"))
        if rubric.visibility["leaderboard"]:
            result.accuracies[name] = round(100 * (accuracy or 0), 2)


def _mark_problems(
    result: Result, assignments: list[Assignment], team: list[Submission], course: Course
) -> None:
    sheets, work, rubric = course.key.sheets if course.key else {}, result.submission, course.rubric
    columns = [problem.name for each in assignments if sheets for problem in each.problems]
    if not columns:
        return
    answers = read_answers(work.files.get(ANSWERS, b""))
    known_as = [name for each in (work, *team) for name in (each.student_id, *each.aliases)]
    owner, note = whose_sheet(answers, known_as, sheets)
    if ANSWERS not in work.files:
        note = missing_file(ANSWERS, work.files)
    elif is_blank(work.files[ANSWERS]):
        note = f"{ANSWERS} holds no answer, or is not saved as UTF-8."
    result.notes.append(note)
    for column in columns:
        share, output = mark_problem(sheets[owner][column], answers) if owner else (0, note)
        when = rubric.when_visible(column, "problems")
        result.marks.append(Mark(column, rubric.points[column], share, output, when))


def for_gradescope(result: Result) -> dict:
    """Return results.json. Gradescope reads the output as HTML, unless it is told otherwise."""
    fields = {"score": result.score, "output": "\n".join(result.notes + result.evidence)}
    fields |= dict.fromkeys(["output_format", "test_output_format", "test_name_format"], "text")
    fields["tests"] = [line.as_test() for line in (*result.lines, *result.forms)]
    entries = [{"name": name, "value": value} for name, value in result.accuracies.items()]
    return fields | {"leaderboard": entries} if entries else fields
