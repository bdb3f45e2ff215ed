"""One student's marks, as the store keeps them and every output shows them."""

from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from enum import Enum

from classbook.course.checking.drawing import Drawing
from classbook.course.checking.findings import Mark
from classbook.course.submissions.submission import Submission


class ExtraKind(str, Enum):  # noqa: UP042 (StrEnum is not in the autograder's Python 3.10)
    """What a part of a mark is, if no check gave it."""

    MANUAL = "manual"
    PENALTY = "late penalty"
    ADJUSTMENT = "adjustment"


@dataclass
class Extra:
    """What a marker or the late policy adds to the automatic points."""

    kind: ExtraKind
    name: str
    score: float
    points: float = 0  # This many could be earned.
    output: str = ""


@dataclass(frozen=True)
class Note:
    """A choice that the grader made, or something for a person to look at."""

    text: str
    file: str = ""  # A note may be about one file.
    private: bool = False  # It is kept from the student.


@dataclass(frozen=True)
class Entries:
    """What the markers have filled in for one student. None stands for a blank."""

    # Each [manual] item of the rubric has its points.
    points: dict[str, float] = field(default_factory=dict)
    adjustment: float | None = None
    submitted: datetime | None = None
    extension_days: float | None = None
    comment: str | None = None

    def filled_from(self, other: "Entries") -> "Entries":
        """Return these entries, with the other's in the blanks."""
        filled = {name: value for name, value in asdict(self).items() if value is not None}
        filled["points"] = other.points | self.points
        return replace(other, **filled)


@dataclass
class Result:
    """All that makes up one row of the gradebook."""

    submission: Submission
    marks: list[Mark]
    notes: list[Note] = field(default_factory=list)
    entries: Entries | None = None  # This is None where the whole mark is automatic.
    extras: list[Extra] = field(default_factory=list)
    late: bool = False
    # Each hold says why the mark is not finished, or not certain.
    holds: list[str] = field(default_factory=list)
    # Each drawing is under its picture's name.
    drawings: dict[str, Drawing] = field(default_factory=dict)

    @property
    def lines(self) -> list[Mark | Extra]:
        return [*self.marks, *self.extras]

    @property
    def score(self) -> float:
        return round(sum(line.score for line in self.lines), 2)

    @property
    def max_score(self) -> float:
        return round(sum(line.points for line in self.lines), 2)
