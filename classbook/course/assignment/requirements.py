"""Making sure that this machine has the packages that an assignment lets students use."""

import re
from collections.abc import Iterable, Iterator
from importlib import metadata

from packaging.requirements import InvalidRequirement, Requirement

from classbook.course.checking.published import Assignment
from classbook.errors import InputError
from classbook.text import decode

NAME = "requirements.txt"


def require_installed(assignments: Iterable[Assignment]) -> None:
    """Stop if a package is missing. Right code that imports it would lose its points."""
    for assignment in assignments:
        missing = [name for name in _packages(assignment) if not _is_installed(name)]
        if missing:
            raise InputError(
                f"{assignment.name}'s {NAME} lists packages that this machine lacks. Nothing is "
                f"graded until they are installed: python -m pip install {' '.join(missing)}"
            )


def _packages(assignment: Assignment) -> Iterator[str]:
    for line in decode(assignment.read(NAME), errors="replace").splitlines():
        try:
            # A comment, one of pip's options or a backslash may follow the requirement.
            requirement = Requirement(re.split(r"\s(?:#|--|\\$)", line)[0].strip())
        except InvalidRequirement:
            continue  # Blank lines, options and bare addresses name no package.
        if requirement.marker is None or requirement.marker.evaluate():
            yield requirement.name


def _is_installed(package: str) -> bool:
    return any(metadata.distributions(name=package))
