"""rubric.toml: the points, the limits, and what students see."""

import json
import sys
from dataclasses import dataclass, field
from difflib import get_close_matches
from math import inf
from pathlib import Path
from typing import Any

from classbook.course.checks import ASSIGNMENTS
from classbook.course.checks.core import SECONDS
from classbook.course.checks.predictions import PREDICTIONS
from classbook.errors import InputError

if sys.version_info >= (3, 11):  # noqa: UP036 (the autograder runs on Ubuntu 22.04's Python 3.10)
    import tomllib
else:
    import tomli as tomllib

FORMAT = 1
NAME = "rubric.toml"
PREDICTION_POINTS = 9
EITHER = "either"
ACCURACY = {f"{name}: accuracy": name for name in PREDICTIONS}  # a column -> its file
WHEN = ("visible", "after_due_date", "after_published", "hidden")  # Gradescope's words
TEMPLATE = """\
# `classbook grade --key` reads this file as it stands. After a change, run
# `classbook handout DIR --update` to carry it into autograder.zip and the students' folder.
format = {format}
assignment = "{assignment}"  # hw1, hw3, both, or either: whichever is handed in

[limits]
cpu_seconds = {cpu_seconds:g}  # for a check; the few long ones get up to four times as many
clock_seconds = {clock_seconds:g}  # the same on the clock, for code that waits and uses no CPU
memory_mb = {memory_mb:g}  # beyond what the libraries take

# When students see a result: visible, after_due_date, after_published or hidden.
# A line such as "crossval: returns the mean accuracy" = "hidden" sets one check.
[visibility]
checks = "{checks}"
accuracy = "{accuracy}"  # of the predictions files. Their form is always shown.
leaderboard = {leaderboard}  # it shows the test accuracies at once

# With a key, the two ".dat" lines take the place of the two "is accurate on unseen rows" lines.
[points]
"""


def covered(assignment: str) -> list[str]:
    return [assignment] if assignment in ASSIGNMENTS else list(ASSIGNMENTS)


def _handouts_points(assignment: str = EITHER) -> dict[str, float]:
    names = covered(assignment)
    points: dict[str, float] = {c.name: c.points for name in names for c in ASSIGNMENTS[name]}
    return points | dict.fromkeys(ACCURACY if "hw3" in names else (), PREDICTION_POINTS)


@dataclass
class Rubric:
    assignment: str = EITHER
    limits: dict[str, float] = field(
        # Gradescope's default container has 768 MB, of which the grader itself takes about 300.
        default_factory=lambda: {"cpu_seconds": SECONDS, "clock_seconds": 120, "memory_mb": 450}
    )
    visibility: dict[str, Any] = field(
        # Gradescope leaves the total in view beside a "hidden" test, which would give it away.
        default_factory=lambda: {
            "checks": "visible",
            "accuracy": "after_published",
            "leaderboard": False,
        }
    )
    points: dict[str, float] = field(default_factory=_handouts_points)

    def when_visible(self, column: str) -> str:
        usual = self.visibility["accuracy" if column in ACCURACY else "checks"]
        return self.visibility.get(column, usual)

    def to_toml(self) -> str:
        shown = self.visibility | {"leaderboard": json.dumps(self.visibility["leaderboard"])}
        head = TEMPLATE.format(format=FORMAT, assignment=self.assignment, **self.limits, **shown)
        names = _handouts_points(self.assignment)
        return head + "".join(f'"{name}" = {self.points[name]:g}\n' for name in names)


def load_rubric(folder: Path) -> Rubric:
    """Read the folder's rubric. What it leaves out, or all if there is none, is as by default."""
    file, rubric = folder / NAME, Rubric()
    if not file.exists():
        return rubric
    try:
        fields = tomllib.loads(file.read_text("utf-8-sig"))
        if fields.pop("format", FORMAT) != FORMAT:
            raise ValueError("it has another format: install a newer classbook")
        rubric.assignment = fields.pop("assignment", EITHER)
        _one_of(rubric.assignment, [*ASSIGNMENTS, "both", EITHER], "assignment")
        for section, settings in fields.items():
            _one_of(section, ["limits", "visibility", "points"], "section")
            if not isinstance(settings, dict):
                raise ValueError(f"{section} must be a section: [{section}]")
            for name, value in settings.items():
                _check_setting(rubric, section, name, value)
            getattr(rubric, section).update(settings)
    except ValueError as error:
        raise InputError(f"Cannot use {file}: {str(error).rstrip('.')}.") from None
    return rubric


def _check_setting(rubric: Rubric, section: str, name: str, value: Any) -> None:
    columns = rubric.points if section == "visibility" else ()
    _one_of(name, [*getattr(rubric, section), *columns], f"name in [{section}]")
    if name == "leaderboard":
        if not isinstance(value, bool):
            raise ValueError(f"leaderboard must be true or false, not {value!r}")
    elif section == "visibility":
        _one_of(value, list(WHEN), f"visibility for {name!r}")
    elif type(value) not in (int, float) or not 0 <= value < inf:
        raise ValueError(f"{name!r} must be a number, 0 or more, not {value!r}")
    elif section == "limits" and value == 0:
        raise ValueError(f"{name} must be above 0")


def _one_of(value: Any, known: list[str], what: str) -> None:
    if value not in known:
        hints = known if len(known) < 5 else get_close_matches(str(value), known, 1, 0)
        raise ValueError(f"{value!r} is no {what}. Try {' or '.join(map(repr, hints))}")
