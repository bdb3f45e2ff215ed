"""How a check ended on a student's code."""

from dataclasses import dataclass, field
from enum import Enum

from .failures import causes_in


class Status(str, Enum):  # noqa: UP042 (StrEnum is not in the students' Python 3.10)
    PASSED = "passed"
    FAILED = "failed"  # The code gave a wrong result, or raised an exception.
    NOT_GRADED = "not graded"  # The check cannot judge this kind of solution.
    MISSING = "missing"  # The file was not handed in.
    BROKEN = "broken"  # The file cannot be imported.
    TIMED_OUT = "timed out"
    CRASHED = "crashed"  # The process died, or was stopped for using too much.
    KILLED = "killed"  # The process was killed from outside, which says nothing of the code.


@dataclass
class Verdict:
    """One check's status, with what to tell the student."""

    status: Status
    output: str = ""
    error: str = ""  # the exception in a line, if the student's code raised one
    results: list = field(default_factory=list)  # of each run, until `judged` has compared them
    inputs: list[str] = field(default_factory=list)  # of each run, in words

    def __post_init__(self) -> None:
        self.status = Status(self.status)  # JSON and SQL hold it as text.

    @property
    def passed(self) -> bool:
        """Whether the check found no fault."""
        return self.status in (Status.PASSED, Status.NOT_GRADED)

    @property
    def graded(self) -> bool:
        return self.status is not Status.NOT_GRADED

    @property
    def causes(self) -> list[str]:
        """The likely mistakes that the output names."""
        return causes_in(self.output)

    @property
    def summary(self) -> str:
        """Why the check failed, in a line."""
        if self.causes:
            return self.causes[0]
        if self.status is Status.FAILED:
            return self.error or "its results are wrong."
        return self.output.partition("\n")[0]
