"""A student's marks, arranged so that each cause of failure is told once, and told first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from textwrap import indent

from .declaring import module_name
from .failures import NOT_WRITTEN
from .verdicts import Status, Verdict
from .worked import StudentValue, WorkedExample

# A failed check's steps earn at most this percentage of its points, unless the rubric differs.
STEP_PERCENT = 50
PASTE = "To see it yourself, paste this into Python:"


@dataclass
class Mark:
    """The automatic points for one check, file of predictions or written problem."""

    name: str
    file: str  # The mark is for this file.
    points: float  # This many could be earned.
    share: float  # This share of them was earned.
    verdict: Verdict
    visibility: str = "visible"
    accuracy: float | None = None  # Only a file of predictions has one.
    # A fault in the form of such a file is shown even while its accuracy is not.
    form_problem: str = ""

    @property
    def score(self) -> float:
        """Full marks are not rounded, or three checks of 10/3 points would add up to 9.99."""
        return self.points if self.share == 1 else round(self.points * self.share, 2)

    @property
    def title(self) -> str:
        return self.name.partition(": ")[2]

    @property
    def status(self) -> str:
        if not self.verdict.graded:
            return "-"
        return "passed" if self.verdict.passed else "failed"


def share_earned(verdict: Verdict, step_percent: float) -> float:
    """Return the share of its points that a check earns.

    A failed check earns for its right dict entries or for its steps, whichever gives more.
    """
    return 1.0 if verdict.passed else max(verdict.share, step_percent / 100 * verdict.reached)


@dataclass
class Diagnosis:
    """Checks of one file that fail for one cause. The first one tells it. A pass stands alone."""

    marks: list[Mark]
    example: WorkedExample | None = None
    # Each sign is a "cause", "output", "crash" or step that one of the failures showed.
    signs: set[tuple] = field(default_factory=set)

    @property
    def verdict(self) -> Verdict:
        return self.marks[0].verdict

    @property
    def is_undone(self) -> bool:
        """Whether the work is missing or unwritten, which takes one line to say."""
        return _is_undone(self.verdict)

    @property
    def score(self) -> float:
        return round(sum(mark.score for mark in self.marks), 2)

    @property
    def points(self) -> float:
        return sum(mark.points for mark in self.marks)

    def undone_line(self, is_whole_file: bool) -> str:
        if self.verdict.status is Status.MISSING:
            return self.verdict.output
        line = f"{module_name(self.marks[0].file)}: not written yet"
        if self.verdict.file not in ("", self.marks[0].file):
            return f"{line}, in {self.verdict.file}, which this needs"
        if is_whole_file and self.verdict.line:  # It is the skeleton, whose tasks are plain to see.
            return line
        message = self.verdict.error.partition(": ")[2]
        return f"{line}: {message}" if message else line

    @property
    def script(self) -> str:
        """The worked example is the smaller input, if it shows a fault."""
        if self.example and (self.example.wrong_step or self.example.crash):
            return self.example.script or self.verdict.script
        return self.verdict.script

    @property
    def pointed_at(self) -> StudentValue | None:
        """The place in the student's code to look at first."""
        if self.example and self.example.pointed_at:
            return self.example.pointed_at
        verdict = self.verdict
        return StudentValue(verdict.file, verdict.line, verdict.error) if verdict.line else None

    @property
    def has_own_input(self) -> bool:
        """Whether the worked example's input is another than the one that the check shows."""
        return bool(self.example and self.example.given not in self.verdict.output)

    def text(self) -> str:
        if self.is_undone:
            return self.undone_line(is_whole_file=False)
        parts = [self.verdict.output]
        if self.example:
            parts.append(self.example.text(self.has_own_input))
        if self.script:
            parts.append(f"{PASTE}\n{indent(self.script, '    ')}")
        return "\n".join(parts)

    def text_of(self, mark: Mark) -> str:
        """Return what to say of one of the checks, where each is shown by itself."""
        if mark is self.marks[0]:
            return self.text()
        if mark.verdict.status is not Status.FAILED:  # Its own words are as short.
            return mark.verdict.output
        return f'The same cause as in "{self.marks[0].title}".'


def _is_undone(verdict: Verdict) -> bool:
    return verdict.status is Status.MISSING or verdict.causes == [NOT_WRITTEN]


def _example_sign(example: WorkedExample) -> tuple:
    if example.wrong_step:
        return "step", example.wrong_step.title
    return ("stop", example.crash.file, example.crash.line) if example.crash else ("right",)


def _signs(verdict: Verdict) -> set[tuple]:
    """Return what two failures may have in common, if they have one cause."""
    signs: set[tuple] = {("cause", cause) for cause in verdict.causes}
    if verdict.output:  # A mark that was read from a gradebook's cell has none.
        signs.add(("output", verdict.output))
    if verdict.line:
        signs.add(("crash", verdict.file, verdict.line))
    if verdict.example and (verdict.example.wrong_step or verdict.example.crash):
        signs.add(_example_sign(verdict.example))
    return signs


def _tells(finding: Diagnosis, verdict: Verdict) -> bool:
    """Say whether a finding already says all that is known of this failure.

    It must have all the failure's named causes or, if none is named, its crash. A failure with
    neither need only share one sign with it.
    """
    if finding.is_undone or _is_undone(verdict):
        return finding.is_undone and _is_undone(verdict)
    facts = {sign for sign in _signs(verdict) if sign[0] in ("cause", "crash")}
    named = {sign for sign in facts if sign[0] == "cause"}
    if facts:  # One named cause may crash at several lines.
        return (named or facts) <= finding.signs
    return not finding.signs.isdisjoint(_signs(verdict))


def _how_little_is_known(mark: Mark) -> tuple:
    verdict = mark.verdict
    has_wrong_step = bool(verdict.example and verdict.example.wrong_step)
    return _is_undone(verdict), -len(verdict.causes), not has_wrong_step


def _of_one_file(marks: list[Mark]) -> list[Diagnosis]:
    found: list[Diagnosis] = []
    for mark in sorted((m for m in marks if not m.verdict.passed), key=_how_little_is_known):
        alike = (f for f in found if f.marks[0].visibility == mark.visibility)
        finding = next((each for each in alike if _tells(each, mark.verdict)), None)
        if finding is None:
            finding = Diagnosis([])
            found.append(finding)
        finding.marks.append(mark)
        finding.signs |= _signs(mark.verdict)
    # The cause that fails the most checks comes first, as mending it may mend the others.
    found.sort(key=lambda each: (each.is_undone, -len(each.marks)))
    told = set()
    for finding in found:
        examples = [mark.verdict.example for mark in finding.marks if mark.verdict.example]
        fresh = [each for each in examples if _example_sign(each) not in told]
        if fresh:
            finding.example = min(fresh, key=lambda each: each.pointed_at is None)
            told.add(_example_sign(finding.example))
    return found + [Diagnosis([mark]) for mark in marks if mark.verdict.passed]


def findings(marks: Sequence[Mark]) -> list[list[Diagnosis]]:
    """Return each file's failures by their causes, and then its passes."""
    return [_of_one_file(list(own)) for _, own in groupby(marks, lambda mark: mark.file)]


def report_lines(
    marks: Sequence[Mark], line: Callable[[str, float, float, str], str], margin: str
) -> list[str]:
    """Lay marks out as text. `line` is given a status, a score, its maximum and a name."""
    lines = []
    for of_file in findings(marks):
        for finding in of_file:
            if finding.is_undone:
                name = finding.undone_line(is_whole_file=len(of_file) == 1)
                lines.append(line("failed", finding.score, finding.points, name))
                continue
            lines += [line(m.status, m.score, m.points, m.name) for m in finding.marks]
            if len(finding.marks) > 1:
                lines.append(f"{margin}These {len(finding.marks)} checks fail for one cause.")
            if finding.verdict.output:
                lines.append(indent(finding.text(), margin))
    return lines
