"""What a run grades by: the assignments, the rubric, and the key if there is one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from classbook.course.checking.published import Assignment
from classbook.course.grading.key import Key
from classbook.course.grading.rubric import BOTH, EITHER, Rubric, load_rubric
from classbook.course.grading.submission import Submission
from classbook.course.grading.wanted import Wanted
from classbook.errors import InputError

KEYLESS_SEED = 1  # not the seed of the students' copy


@dataclass
class Course:
    assignments: list[Assignment]
    rubric: Rubric
    key: Key | None = None
    named: Sequence[str] = ()  # the assignments to grade, whatever is handed in

    @cached_property
    def wanted(self) -> Wanted:
        return Wanted(self.assignments, bool(self.key and self.key.sheets))

    @property
    def published(self) -> list[Assignment]:
        names = self.named or [self.rubric.assignment]
        return [each for each in self.assignments if each.name in names] or self.assignments

    def graded(self, submissions: Sequence[Submission]) -> list[Assignment]:
        """Unless some are named, everyone is graded on each one that anyone has worked on."""
        if self.named or self.rubric.assignment != EITHER:
            return self.published
        works = [each.files for each in submissions]
        worked = [each for each in self.assignments if any(map(each.is_worked_on, works))]
        present = [a for a in self.assignments if any(a.modules.keys() & own for own in works)]
        return worked or present or self.assignments

    def marker(self, assignment: Assignment) -> Any:
        """Return what marks the files of an assignment that are not code."""
        try:
            return assignment.code["marking"].Marker(**self.key.secrets if self.key else {})
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"This key cannot mark {assignment.name}: {error}.") from None


def open_course(key: Key | None, folder: Path | None, named: str | None = None) -> Course:
    """`folder` may hold a rubric. A named folder, and what the key lacks, is recorded now."""
    held = {each.name: each for each in key.assignments} if key else {}
    names = [named] if named else []
    is_folder = bool(named) and Path(str(named), "assignment.toml").exists()
    if not held or is_folder or (named and named not in held):
        # An autograder has neither module, and needs neither.
        from classbook.course.authoring.recording import record
        from classbook.course.authoring.source import sources

        asked = sources(named) if named else []
        names = [source.name for source in asked]
        for source in (sources(BOTH) if not held and (key or not named) else []) + asked:
            if is_folder or source.name not in held:
                source.assignment.recordings = record(source, key.seed if key else KEYLESS_SEED)
                same = [n for n, a in held.items() if a.modules.keys() & source.modules.keys()]
                held = {n: a for n, a in held.items() if n not in same}
                held[source.name] = source.assignment
    assignments = list(held.values())
    rubric = load_rubric(folder, assignments, bool(key and key.sheets))
    return Course(assignments, rubric, key, names)
