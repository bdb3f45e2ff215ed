"""Hidden checks, which the checker loads once it has parted from the student's process.

The worker forks both, so all that it holds is the student's to read. It has only the public copy
of each assignment. The whole copy, which has the hidden checks too, is called sealed.

A check can have an `@inside` function run in the student's process, and names it by its index in
the list `INSIDE`. The sealed copy's functions have other indexes, which `public_index` translates.
"""

from pathlib import Path

from numpy.random import default_rng

from .request import Request
from checking.declaring import INSIDE, InsideFunction
from checking.published import Assignment


class Unsealable(BaseException):
    """A check needs code of its own to run in the student's process, which has none of it.

    `examining.py` then runs that check again, with its `@inside` functions. This is no `Exception`,
    so that a check's own `except` cannot swallow it.
    """


class Sealed:
    """The whole assignments, as the checker alone has them."""

    def __init__(self, request: Request) -> None:
        self.n_public_functions = len(INSIDE)  # Importing the sealed checks adds to that list.
        self.public_folders = dict(zip(request.sealed, request.assignments, strict=True))
        self.assignments = [Assignment(Path(folder)) for folder in request.sealed]
        for assignment in self.assignments:
            if assignment.has_before_grading:
                rng = default_rng([request.order["seed"], 0])  # The worker's copy drew from this.
                assignment.code["checks"].before_grading(request.checks, rng)

    def public_index(self, index: int) -> int:
        """Return the index in the student's `INSIDE` of the function that has this index here."""
        if index < self.n_public_functions:  # It is one of classbook's own.
            return index
        wanted = self._identity(INSIDE[index])
        alike = [other for other, each in enumerate(INSIDE) if self._identity(each) == wanted]
        public = [other for other in alike if other < self.n_public_functions]
        sealed = alike[len(public) :]
        # Several may be alike, as those of one loop are. Then only their order tells them apart.
        if len(public) != len(sealed):
            raise Unsealable
        return public[sealed.index(index)]

    def _identity(self, marked: InsideFunction) -> tuple[Path, str, str]:
        """A line's number changes when hidden checks are cut out, but its code does not."""
        file = Path(marked.file)
        for sealed, public in self.public_folders.items():
            if file.is_relative_to(sealed):
                file = public / file.relative_to(sealed)
        return file, marked.code, marked.function.__qualname__
