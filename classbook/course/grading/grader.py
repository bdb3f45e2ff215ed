"""Grading submissions: from files to verdicts, and from verdicts to marks."""

import os
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from classbook.course.checks import ASSIGNMENTS
from classbook.course.checks.core import Check, fault
from classbook.course.checks.predictions import check_form
from classbook.course.checks.running import Verdict
from classbook.course.grading.key import Key
from classbook.course.grading.pool import Job, run_jobs
from classbook.course.grading.rubric import ACCURACY, EITHER, Rubric, covered
from classbook.course.grading.submission import (
    FILES,
    Submission,
    is_skeleton,
    missing_file,
    one_student,
)
from classbook.errors import InputError

KEYLESS_SEED = 1  # not the seed of the students' copy


@dataclass
class Mark:
    name: str
    points: float  # that could be earned
    share: float  # of them that was
    output: str
    visibility: str
    graded: bool = True
    accuracy: float | None = None  # of a predictions file

    @property
    def score(self) -> float:
        return round(self.points * self.share, 2)

    def as_test(self) -> dict:
        return {
            "name": self.name,
            "score": self.score,
            "max_score": self.points,
            "status": "passed" if self.share == 1 else "failed",
            "output": self.output,
            "visibility": self.visibility,
        }


@dataclass
class Result:
    submission: Submission
    marks: list[Mark]
    notes: list[str]

    @property
    def score(self) -> float:
        return round(sum(mark.score for mark in self.marks), 2)

    @property
    def max_score(self) -> float:
        return round(sum(mark.points for mark in self.marks), 2)


def grade(
    paths: Sequence[Path],
    key: Key | None,
    assignment: str | None = None,
    rubric: Rubric | None = None,
) -> Iterator[dict]:
    """Yield a result in the form of Gradescope's results.json for each path, one student's each."""
    rubric = rubric or Rubric()
    results = dict(grade_all(list(map(one_student, paths)), key, rubric, assignment))
    for place in range(len(paths)):
        yield for_gradescope(results[place], key, rubric)


def grade_all(
    submissions: Sequence[Submission],
    key: Key | None,
    rubric: Rubric,
    assignment: str | None = None,
    processes: int = 1,
) -> Generator[tuple[int, Result], None, None]:
    """Yield each submission's place and result, as they finish."""
    if os.name != "posix":
        raise InputError("Grading needs Linux or macOS. On Windows, use WSL.")
    assignments = _assignments(submissions, rubric, assignment)
    challenge = key if "hw3" in assignments else None
    if challenge and not challenge.labels:
        raise InputError("This key is for hw1 alone: it has no challenge to mark hw3 with.")
    checks = [c for hw in assignments for c in ASSIGNMENTS[hw] if not (key and c.only_without_key)]
    jobs = [
        Job(
            submission.files,
            [check.name for check in checks if f"{check.module}.py" in submission.files],
            rubric.limits,
            key.seed if key else KEYLESS_SEED,
        )
        for submission in submissions
    ]
    for place, outcome in run_jobs(jobs, processes):
        yield place, _result(submissions[place], checks, outcome, challenge, rubric)


def _assignments(submissions: Sequence[Submission], rubric: Rubric, named: str | None) -> list[str]:
    """Unless one is named, everyone is graded on each assignment that anyone has worked on."""
    if named or rubric.assignment != EITHER:
        return covered(named or rubric.assignment)
    files = [item for submission in submissions for item in submission.files.items()]
    worked = {name for name, content in set(files) if not is_skeleton(name, content)}
    present = worked & {name for names in FILES.values() for name in names} or dict(files).keys()
    return [hw for hw, names in FILES.items() if present & set(names)] or list(FILES)


def _result(
    submission: Submission, checks: list[Check], outcome: dict, key: Key | None, rubric: Rubric
) -> Result:
    files, marks, remarks = submission.files, [], []
    for check in checks:
        missing = {"passed": False, "output": missing_file(f"{check.module}.py", files)}
        verdict = Verdict(**outcome["verdicts"].get(check.name, missing))
        points, when = rubric.points[check.name] * verdict.graded, rubric.when_visible(check.name)
        marks.append(Mark(check.name, points, verdict.passed, verdict.output, when, verdict.graded))
        remarks += [verdict.output] if verdict.passed and verdict.output else []
    if key:
        marks += [_accuracy(column, files, key, rubric) for column in ACCURACY]
    wanted = [f"{check.module}.py" for check in checks] + list(ACCURACY.values()) * bool(key)
    notes = [
        *submission.notes,
        *(missing_file(name, files) for name in wanted if files and name not in files),
        *(f"{name} is the skeleton." for name in wanted if is_skeleton(name, files.get(name, b""))),
        *outcome["notes"],
        *remarks,
    ]
    return Result(submission, marks, list(dict.fromkeys(notes)))


def _accuracy(column: str, files: dict[str, bytes], key: Key, rubric: Rubric) -> Mark:
    name = ACCURACY[column]
    missing = 0.0, None, missing_file(name, files)
    share, accuracy, output = key.mark(name, files[name]) if name in files else missing
    when = rubric.when_visible(column)
    return Mark(column, rubric.points[column], share, output, when, accuracy=accuracy)


def for_gradescope(result: Result, key: Key | None, rubric: Rubric) -> dict:
    """Return results.json. While a file's accuracy is out of sight, its form is shown."""
    predictions = [mark for mark in result.marks if mark.name in ACCURACY]
    unseen = [ACCURACY[mark.name] for mark in predictions if mark.visibility != "visible"]
    forms = [_form(name, result.submission.files, key) for name in unseen if key]
    tests = [mark.as_test() for mark in result.marks + forms]
    fields = {"score": result.score, "output": "\n".join(result.notes), "tests": tests}
    if predictions and rubric.visibility["leaderboard"]:
        fields["leaderboard"] = [
            {"name": ACCURACY[mark.name], "value": round(100 * (mark.accuracy or 0), 2)}
            for mark in predictions
        ]
    return fields


def _form(name: str, files: dict[str, bytes], key: Key) -> Mark:
    problem: object = missing_file(name, files)
    if name in files:
        classes = max(len(key.class_names), *key.labels)
        problem = fault(check_form, name, files[name], len(key.labels), classes)
    return Mark(f"{name}: form", 0, not problem, str(problem or "Its form is right."), "visible")
