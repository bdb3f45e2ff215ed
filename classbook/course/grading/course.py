"""What a run grades by: the assignments, the rubric, and the key if there is one."""

from collections.abc import Sequence
from dataclasses import dataclass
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

    @property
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
    """`folder` may hold a rubric. An assignment that the key lacks comes from its own folder."""
    held = list(key.assignments) if key else []
    names = [each.name for each in held if named and each.name == Path(named).name]
    if not held or (named and not names):
        # An autograder has neither module, and needs neither.
        from classbook.course.authoring.recording import record
        from classbook.course.authoring.source import sources

        asked = sources(named) if named else []
        names = [source.name for source in asked]
        for source in (sources(BOTH) if not held and (key or not named) else []) + asked:
            if source.name not in [each.name for each in held]:
                source.assignment.recordings = record(source, key.seed if key else KEYLESS_SEED)
                held.append(source.assignment)
    return Course(held, load_rubric(folder, held, bool(key and key.sheets)), key, names)
