"""rubric.toml: the points, the limits, what students see, and the late policy."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from math import inf
from pathlib import Path
from typing import Any

from classbook.course.assignment.late import LatePolicy, read_policy
from classbook.course.checking.declaring import SECONDS
from classbook.course.checking.findings import STEP_PERCENT
from classbook.course.checking.published import Assignment
from classbook.errors import InputError
from classbook.text import decode

if sys.version_info >= (3, 11):  # noqa: UP036 (the autograder runs on Ubuntu 22.04's Python 3.10)
    import tomllib
else:
    import tomli as tomllib

FORMAT = 2
NAME = "rubric.toml"
BOTH = "both"
EITHER = "either"
VISIBLE = "visible"
AFTER_PUBLISHED = "after_published"
HIDDEN = "hidden"
VISIBILITIES = (VISIBLE, "after_due_date", AFTER_PUBLISHED, HIDDEN)  # These are Gradescope's words.
# Gradescope's default container has 768 MB, of which the grader itself takes about 300.
LIMITS: dict[str, float] = {"cpu_seconds": SECONDS, "clock_seconds": 120, "memory_mb": 450}
DEFAULT_VISIBILITY = {
    "checks": VISIBLE,
    "accuracy": AFTER_PUBLISHED,
    "problems": AFTER_PUBLISHED,
    "leaderboard": False,
}
LATE_SETTINGS = ("deadline", "timezone", "percent_per_day", "max_percent")
# The columns of the markers' sheet, after the [manual] items.
MARKER_COLUMNS = ("adjustment", "submitted", "extension_days", "comment")
GRADERS_COLUMNS = ("submission", "score", "max_score", "student_id", "late", "notes")
TEMPLATE = """\
# `classbook grade --key` reads this file as it stands. After a change, run
# `classbook handout DIR --update` to carry it into autograder.zip and the students' folder.
format = {format}
# Name one of the key's assignments, or "both". "either" grades each one that anyone has worked on.
assignment = {assignment}
# A failed check earns up to this percentage of its points, for the steps that it got right.
step_percent = {step_percent:g}
# individual_marks = true  # if Canvas is set to grade the members of a group one by one

[limits]
cpu_seconds = {cpu_seconds:g}  # for a check; one that asks for more gets more, in proportion
clock_seconds = {clock_seconds:g}  # the same on the clock, for code that waits and uses no CPU
memory_mb = {memory_mb:g}  # beyond what the libraries take

# When students see a result: visible, after_due_date, after_published or hidden.
# A line such as {example} = "hidden" sets one check.
# Of a hidden check, the students' folder holds only the title and the points.
[visibility]
checks = {checks}
problems = {problems}  # any written problems. Their feedback gives the answers.
accuracy = {accuracy}  # of any predictions files. Their form is always shown.
leaderboard = {leaderboard}  # it shows those accuracies at once

# What markers give by hand, in the sheet for `grade --marks`. Each line is "name" = maximum.
# [manual]
# "write-up" = 10

# A share of the points earned comes off for each day or part of a day.
# [late]
# deadline = 2030-03-04T23:59:59
# timezone = "America/New_York"
# percent_per_day = 10
# max_percent = 50

# A check that is starred in the students' README is not run with a key. The lines for the
# predictions files count in its place.
[points]
"""


@dataclass
class Rubric:
    """What each check is worth, when students see it, and the limits. It is stored as TOML."""

    assignment: str
    limits: dict[str, float]
    visibility: dict[str, Any]
    points: dict[str, float]  # A check that has no line counts as part of another.
    manual: dict[str, float] = field(default_factory=dict)
    late: LatePolicy | None = None
    individual_marks: bool = False  # The site marks teammates one by one.
    step_percent: float = STEP_PERCENT

    def when_visible(self, column: str, kind: str = "checks") -> str:
        return self.visibility.get(column, self.visibility[kind])

    def to_toml(self) -> str:
        """Return the text of a new rubric.toml, in which [manual] and [late] are only examples."""
        settings = TEMPLATE.format(
            format=FORMAT,
            assignment=_as_toml(self.assignment),
            step_percent=self.step_percent,
            example=_as_toml(next(iter(self.points))),
            **self.limits,
            **{name: _as_toml(self.visibility[name]) for name in DEFAULT_VISIBILITY},
        )
        points = [f"{_as_toml(name)} = {amount:g}\n" for name, amount in self.points.items()]
        return settings + "".join(points)


def _as_toml(value: str | bool) -> str:
    """TOML writes a text, true and false just as JSON does."""
    return json.dumps(value, ensure_ascii=False)


def load_rubric(folder: Path | None, assignments: Sequence[Assignment], problems: bool) -> Rubric:
    """Read the folder's rubric. What it leaves out, or all if there is none, is as by default."""
    rubric = _default_rubric(assignments, problems)
    if folder is None or not (file := folder / NAME).exists():
        return rubric
    try:
        sections = tomllib.loads(decode(file.read_bytes()))
        version = sections.pop("format", 1)
        if version not in range(1, FORMAT + 1):
            raise ValueError("it has another format: install a newer classbook")
        _take_top_settings(rubric, sections, assignments)
        _check_sections(rubric, sections)
        if late := sections.pop("late", None):
            rubric.late = read_policy(late)
    except ValueError as error:
        raise InputError(f"Cannot use {file}: {str(error).rstrip('.')}.") from None
    if version == 1:
        _rejoin_split_checks(rubric, assignments, sections.get("points", {}))
    for section, settings in sections.items():
        getattr(rubric, section).update(settings)
    return rubric


def _default_rubric(assignments: Sequence[Assignment], problems: bool) -> Rubric:
    checks = [check for each in assignments for check in each.checks]
    points = {check.name: check.points for check in checks}
    for each in assignments:
        points |= {column: each.files[file]["points"] for column, file in each.file_columns.items()}
    if problems:
        points |= {
            problem.name: problem.points for each in assignments for problem in each.problems
        }
    visibility = DEFAULT_VISIBILITY | {check.name: HIDDEN for check in checks if check.hidden}
    return Rubric(EITHER, dict(LIMITS), visibility, points)


def _take_top_settings(rubric: Rubric, fields: dict, assignments: Sequence[Assignment]) -> None:
    """Move the settings that stand above any section from the file's fields to the rubric."""
    rubric.assignment = fields.pop("assignment", EITHER)
    one_of(rubric.assignment, [*(a.name for a in assignments), BOTH, EITHER], "assignment")
    rubric.individual_marks = fields.pop("individual_marks", False)
    _check_switch("individual_marks", rubric.individual_marks)
    rubric.step_percent = fields.pop("step_percent", STEP_PERCENT)
    if type(rubric.step_percent) not in (int, float) or not 0 <= rubric.step_percent <= 100:
        raise ValueError(f"step_percent must be from 0 to 100, not {rubric.step_percent!r}")


def _check_sections(rubric: Rubric, sections: dict) -> None:
    for section, settings in sections.items():
        one_of(section, ["limits", "visibility", "points", "manual", "late"], "section")
        if not isinstance(settings, dict):
            raise ValueError(f"{section} must be a section: [{section}]")
        for name, value in settings.items():
            _check_name(rubric, section, name)
            _check_value(section, name, value)


def _rejoin_split_checks(rubric: Rubric, assignments: Sequence[Assignment], stated: dict) -> None:
    """A check that a rubric of format 1 lacks counts as part of the one that it came from."""
    for check in (check for each in assignments for check in each.checks):
        if check.split_from and check.name not in stated:
            rubric.points[f"{check.module}: {check.split_from}"] += rubric.points.pop(check.name)


def _check_name(rubric: Rubric, section: str, name: str) -> None:
    if name in ("individual_marks", "step_percent"):
        raise ValueError(f"move {name} to the top of the file: here it is part of [{section}]")
    known = {
        "limits": [*LIMITS],
        "visibility": [*DEFAULT_VISIBILITY, *rubric.points],
        "points": [*rubric.points],
        "manual": [name],
        "late": [*LATE_SETTINGS],
    }
    one_of(name, known[section], f"name in [{section}]")
    is_taken = name.lower() in (*GRADERS_COLUMNS, *MARKER_COLUMNS) or name in rubric.points
    if section == "manual" and (is_taken or not name.strip()):
        raise ValueError(f"the gradebook has another use for {name!r}: rename it in [manual]")


def _check_value(section: str, name: str, value: Any) -> None:
    if name in ("deadline", "timezone") and section == "late":
        return
    if name == "leaderboard" and section == "visibility":
        _check_switch(name, value)
    elif section == "visibility":
        one_of(value, list(VISIBILITIES), f"visibility for {name!r}")
    elif type(value) not in (int, float) or not 0 <= value < inf:
        raise ValueError(f"{name!r} must be a number, 0 or more, not {value!r}")
    elif section == "limits" and value == 0:
        raise ValueError(f"{name} must be above 0")
    elif section == "late" and value > 100:
        raise ValueError(f"{name} is a percentage, and cannot be {value!r}")


def _check_switch(name: str, value: Any) -> None:
    if not isinstance(value, bool):
        raise ValueError(f"{name} must be true or false, not {value!r}")


def one_of(value: Any, known: list[str], what: str) -> None:
    """Raise a ValueError that suggests a known value, unless this is one."""
    if value not in known:
        hints = known if len(known) < 5 else get_close_matches(str(value), known, 1, 0)
        raise ValueError(f"{value!r} is no {what}. Try {' or '.join(map(repr, hints))}")
