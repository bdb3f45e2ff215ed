"""A worked example: each step's right values, beside what the student's code held."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Any

import numpy as np

MAX_SHOWN_NUMBERS = 40
# A step in a loop has a value for each turn, and only the first few are shown.
MAX_SHOWN_VALUES = 4
MAX_NAMED_ELEMENTS = 6
# These three are the reasons for a `StepRow.doubt`.
RESCALED = "Your values differ only by a factor. If you meant that, your next step must undo it."
FOLLOWS = (
    "But {passing} passes its checks, and may only be given wrong values. Mend {failing} first."
)
REORDERED = "Your values differ only in their order. If you meant that, keep to it in every step."


class State(str, Enum):  # noqa: UP042 (StrEnum is not in the students' Python 3.10)
    """How a student's run stands at one step."""

    RIGHT = "right"
    EXCUSED = "fine"  # No value is plainly this one, but a later step is right.
    UNSEEN = "not seen"  # No value is like this one, but the next step is partly right.
    WRONG = "wrong"  # This is the first step that no value of the student's matches.
    TOO_FEW = "too few"  # Its values are right, but a loop or a recursion ends before the last.
    TOO_MANY = "too many"  # Its values are right, but a loop goes on after the last.
    STOPPED = "not reached"  # The code crashed before it had these values.
    LATER = "later"  # It comes after the first wrong step, so it says nothing more.


@dataclass
class StudentValue:
    """A variable or an expression of the student's, and how it compares with a step."""

    file: str
    line: int
    text: str
    form: str = ""  # For example, "as logarithms".
    values: Any = None  # If the student's values are wrong, they are here as nested lists.
    # The wrong elements are given by their positions in the flattened right value.
    differing: list[int] = field(default_factory=list)
    order: str = ""  # The values were arranged so to compare them, as in "transposed".
    line_name: str = ""  # For example, "cell 3, line 2".

    @property
    def whereabouts(self) -> str:
        line = self.line_name or f"line {self.line}"
        start = f" on {line}" if line.startswith("line") else f" in {line}"
        return ", ".join(filter(None, [start, self.form, self.order]))

    @property
    def where(self) -> str:
        return f"`{self.text}`{self.whereabouts}"


@dataclass
class StepRow:
    """One step of a worked example: its right values, and what the student's code held."""

    title: str
    state: State
    # The solution's values are nested lists. A wrong step's end at the first that was missed.
    values: list
    found: StudentValue | None = None
    hint: str = ""
    # The fault may lie elsewhere: in a later step that forgets this one's own scale or order, or in
    # another module that gives it wrong values. The step then counts as reached, and this says why.
    doubt: str = ""
    # If right code could skip this step, the mistake may be in the next, whose title this is.
    alternative: str = ""

    def __post_init__(self) -> None:
        self.state = State(self.state)

    @property
    def is_missed(self) -> bool:
        """Whether the last of `values` is the first that the code lacks."""
        return self.state is State.WRONG or (self.state is State.STOPPED and bool(self.found))

    @property
    def right_values(self) -> str:
        if self.is_missed and len(self.values) > MAX_SHOWN_VALUES:
            return f"..., then {numbers_text(self.values[-1])}"
        texts = list(map(numbers_text, self.values[:MAX_SHOWN_VALUES]))
        if len(self.values) > MAX_SHOWN_VALUES:
            texts.append("...")
        return ", then ".join(texts)

    @property
    def comparison(self) -> str:
        """What the student's code holds of this step, in a sentence."""
        found = self.found
        if self.state is State.RIGHT and found:
            return f"Yours: {found.where}."
        if self.state is State.TOO_FEW and found:
            return f"Yours: {found.where}, is not worked out for all of these. See what stops it."
        if self.state is State.TOO_MANY and found:
            return f"Yours: {found.where}, goes on after the last of these. See what ends the loop."
        if self.state is State.EXCUSED:
            return "No value of yours is plainly this one, and none need be."
        if self.state is State.UNSEEN:
            return "No value of yours is like this one. If you work without it, that is fine."
        if found is None:
            return "None of your values is near this." if self.state is State.WRONG else ""
        which = " the last of these" if len(self.values) > 1 else " it"
        return f"Your nearest to{which}: {found.where}, is {numbers_text(found.values)}."

    @property
    def differences(self) -> str:
        shape = np.shape(self.values[-1]) if self.values else ()
        if not (self.found and self.found.differing and shape):
            return ""
        if len(self.found.differing) == np.prod(shape):
            return "Every element differs."
        indexes = [np.unravel_index(place, shape) for place in self.found.differing]
        names = [str([int(each) for each in index]) for index in indexes[:MAX_NAMED_ELEMENTS]]
        more = " and more" if len(indexes) > MAX_NAMED_ELEMENTS else ""
        return f"These elements differ: {', '.join(names)}{more}."


@dataclass
class WorkedExample:
    """A small input, followed step by step through the solution and the student's code."""

    given: str  # This is the input, in words.
    rows: list[StepRow]
    script: str = ""  # These lines repeat the run.
    crash: StudentValue | None = None  # Its `text` is the exception.

    @classmethod
    def from_json(cls, fields: dict) -> "WorkedExample":
        def found(place: dict | None) -> StudentValue | None:
            return StudentValue(**place) if place else None

        rows = [StepRow(**row | {"found": found(row["found"])}) for row in fields["rows"]]
        return cls(fields["given"], rows, fields["script"], found(fields["crash"]))

    @property
    def reached(self) -> float:
        """The share of the steps that earn partial credit: those whose values are not at fault."""
        right = State.RIGHT, State.EXCUSED, State.UNSEEN, State.TOO_FEW, State.TOO_MANY
        return sum(row.state in right or bool(row.doubt) for row in self.rows) / len(self.rows)

    @property
    def wrong_step(self) -> StepRow | None:
        faults = State.WRONG, State.TOO_FEW, State.TOO_MANY
        return next((row for row in self.rows if row.state in faults), None)

    @property
    def pointed_at(self) -> StudentValue | None:
        """The place in the student's code to look at first."""
        return self.wrong_step.found if self.wrong_step else self.crash

    @property
    def conclusion(self) -> str:
        if step := self.wrong_step:
            if step.state is State.TOO_FEW:
                return f"A loop or a recursion stops working out {step.title} too soon."
            if step.state is State.TOO_MANY:
                return f"A loop works out {step.title} too many times."
            sentences = [f"The first wrong step: {step.title}.", step.doubt]
            if step.alternative:
                sentences.append(f"If your code works without it, look at {step.alternative}.")
            for row in self.rows:
                if row.state is State.UNSEEN:
                    sentences.append(f"If your code needs {row.title}, look there first.")
            return " ".join(filter(None, sentences))
        right = [row for row in self.rows if row.state is State.RIGHT]
        if not self.crash:
            return (
                "Every step of this example is right. The fault comes later, or needs other input."
            )
        start = f"The run is right up to {right[-1].title}. Then it" if right else "The run"
        return f"{start} stops with {self.crash.text}"

    def text(self, with_input: bool = True) -> str:
        lines = [self.conclusion]
        lines.append(f"A worked example: {self.given}" if with_input else "That input, worked:")
        for number, row in enumerate(self.rows, 1):
            title = capitalised(row.title)
            lines.append(f"  {number}. [{row.state.value}] {title}: {row.right_values}")
            details = [row.comparison, row.differences, row.hint]
            lines += [f"       {detail}" for detail in details if detail]
        return "\n".join(lines)


def capitalised(text: str) -> str:
    """Return the text with a capital first letter, and the rest as it was."""
    return text[:1].upper() + text[1:]


def number_text(number: float) -> str:
    """Large numbers keep two decimals, since what tells log scores apart is their difference."""
    if 100 <= abs(number) < 1e7:
        return f"{number:.2f}".rstrip("0").rstrip(".")
    return f"{number + 0.0:.4g}"


def numbers_text(values: Any) -> str:
    """Write nested lists of numbers. Those past the first few dozen are left out."""
    room = iter(range(MAX_SHOWN_NUMBERS))

    def text(value: Any) -> str:
        if not isinstance(value, list):
            return "..." if next(room, None) is None else number_text(value)
        parts = []
        for item in value:
            parts.append(text(item))
            if parts[-1].rstrip("]").endswith("..."):
                break
        return f"[{', '.join(parts)}]"

    return text(values)
