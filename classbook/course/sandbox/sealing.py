"""Hidden checks, which the checker loads once it has parted from the student's process.

The worker forks both, so all that it holds is the student's to read. It has only the public copy
of each assignment. The whole copy, which has the hidden checks too, is called sealed.

A check can have an `@inside` function run in the student's process, and names it by its place in
the list `INSIDE`. The sealed copy's functions have other places, which `public_number` translates.
"""

from collections.abc import Callable
from pathlib import Path

from numpy.random import default_rng

from .request import Request
from checking.declaring import INSIDE
from checking.published import Assignment


class Unsealable(BaseException):
    """A check needs code of its own to run in the student's process, which has none of it."""


class Sealed:
    """The whole assignments, as the checker alone has them."""

    def __init__(self, request: Request) -> None:
        self.n_public_functions = len(INSIDE)  # Importing the sealed checks adds to that list.
        self.public_folders = dict(zip(request.sealed, request.assignments, strict=True))
        self.assignments = [Assignment(Path(folder)) for folder in request.sealed]
        for assignment in self.assignments:
            if assignment.has_before_grading:
                rng = default_rng([request.order["seed"], 0])
                assignment.code["checks"].before_grading(request.checks, rng)

    def public_number(self, number: int) -> int:
        """Return the place in the student's `INSIDE` of the function that has this place here."""
        public = list(map(self._identity, INSIDE[: self.n_public_functions]))
        wanted = self._identity(INSIDE[number])
        if wanted not in public:
            raise Unsealable
        return public.index(wanted)

    def _identity(self, function: Callable) -> tuple[str, str]:
        file = function.__code__.co_filename
        for sealed, public in self.public_folders.items():
            file = file.replace(sealed, public)
        return file, function.__qualname__
