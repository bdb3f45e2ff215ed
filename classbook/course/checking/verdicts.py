"""How a check ended on a student's code."""

from dataclasses import dataclass, field
from enum import Enum

from .failures import causes_in
from .worked import WorkedExample


class Status(str, Enum):  # noqa: UP042 (StrEnum is not in the students' Python 3.10)
    """How a check ended."""

    PASSED = "passed"
    FAILED = "failed"  # The code gave a wrong result, or raised an exception.
    NOT_GRADED = "not graded"  # The check cannot judge this kind of solution.
    MISSING = "missing"  # The file was not handed in.
    BROKEN = "broken"  # The file cannot be imported.
    TIMED_OUT = "timed out"
    CRASHED = "crashed"  # The process died, or was stopped for using too much.
    KILLED = "killed"  # The process was killed from outside, which says nothing of the code.
    # This hidden check needs code that the student's process lacks, so it is run again with that.
    UNSEALABLE = "unsealable"


@dataclass
class Verdict:
    """One check's status, with what to tell the student."""

    status: Status
    output: str = ""
    error: str = ""  # This is the exception in a line, if the student's code raised one.
    file: str = ""  # It did so in this file, at this line.
    line: int = 0
    script: str = ""  # These lines repeat the failure.
    example: WorkedExample | None = None
    share: float = 0.0  # If a failed check returns a dict, this share of its keys is right.
    # Until `judged` has compared them, each run has a result, its input in words, and a script.
    results: list = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    scripts: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.status = Status(self.status)  # JSON and SQL hold it as text.

    def add_run(self, result: object, given: str, script: str) -> None:
        self.results.append(result)
        self.inputs.append(given)
        self.scripts.append(script)

    @property
    def reached(self) -> float:
        """The share of the check's steps that the code got right."""
        return self.example.reached if self.example else 0.0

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
        if self.error:
            return self.error
        if self.example and self.example.wrong_step:
            return f"it first goes wrong at {self.example.wrong_step.title}."
        if self.status is Status.FAILED:
            return "its results are wrong."
        return self.output.partition("\n")[0]
