"""What a run grades by: the assignments, the rubric, and the key if there is one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from classbook.course.assignment.key import Key
from classbook.course.assignment.rubric import EITHER, HIDDEN, Rubric
from classbook.course.checking.declaring import Check
from classbook.course.checking.published import Assignment
from classbook.errors import InputError

KEYLESS_SEED = 1  # It must not be the seed of the students' copy.


@dataclass
class Course:
    """Some assignments with their rubric, and the key if there is one."""

    assignments: list[Assignment]
    rubric: Rubric
    key: Key | None = None
    named: Sequence[str] = ()  # These assignments are graded, whatever is handed in.

    @property
    def sheets(self) -> dict[str, dict]:
        """Each student's written problems, by their ID."""
        return self.key.sheets if self.key else {}

    @property
    def seed(self) -> int:
        return self.key.seed if self.key else KEYLESS_SEED

    @property
    def step_percent(self) -> float:
        return 0 if self.key and not self.key.step_points else self.rubric.step_percent

    @property
    def published(self) -> list[Assignment]:
        names = self.named or [self.rubric.assignment]
        return [each for each in self.assignments if each.name in names] or self.assignments

    def graded(self, works: Sequence[dict[str, bytes]]) -> list[Assignment]:
        """Unless some are named, everyone is graded on each one that anyone has worked on."""
        if self.named or self.rubric.assignment != EITHER:
            return self.published
        worked = [each for each in self.assignments if any(map(each.is_worked_on, works))]
        present = [a for a in self.assignments if any(a.modules.keys() & own for own in works)]
        return worked or present or self.assignments

    def checks(self, assignment: Assignment) -> list[Check]:
        """Return the checks to run. With a key, other files take the place of the stand-ins."""
        return [check for check in assignment.checks if not (self.key and check.only_without_key)]

    def hidden(self, assignment: Assignment) -> list[Check]:
        """Return the checks and pictures of which the students' kit holds no code or result."""
        checks = [c for c in assignment.checks if self.rubric.when_visible(c.name) == HIDDEN]
        declared = [*assignment.checks, *assignment.pictures]
        return [check for check in declared if check.hidden or check in checks]

    def columns(self, assignments: Sequence[Assignment]) -> list[str]:
        """Return the names of the automatic marks for these assignments."""
        names = [check.name for each in assignments for check in self.checks(each)]
        if self.key:
            names += [column for each in assignments for column in each.file_columns]
        if self.sheets:
            names += [problem.name for each in assignments for problem in each.problems]
        return [name for name in names if name in self.rubric.points]

    def max_score(self, assignments: Sequence[Assignment]) -> float:
        automatic = sum(self.rubric.points[name] for name in self.columns(assignments))
        return round(automatic + sum(self.rubric.manual.values()), 2)

    def marker(self, assignment: Assignment) -> Any:
        """Return what marks the files of an assignment that are not code."""
        try:
            return assignment.code["marking"].Marker(**self.key.secrets if self.key else {})
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"This key cannot mark {assignment.name}: {error}.") from None
