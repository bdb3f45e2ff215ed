"""What the checks returned on the solution, and on each version of it with known mistakes.

A module's recordings are a list of `[causes, {check: place in "results"}]`, the solution's first.
Versions with equal results share a place. `recording/results.py` says what else is recorded.
"""

from typing import NamedTuple

from .declaring import Check


class Version(NamedTuple):
    """The solution with some mistakes made in it."""

    causes: list[str]  # Each mistake has its advice.
    places: dict[str, int]  # Each check has the place of its results.


class RecordedResults:
    """A view of an assignment's recordings, which are kept as JSON."""

    def __init__(self, recordings: dict) -> None:
        self._recordings = recordings

    def solution(self, module: str) -> Version:
        return Version(*self._recordings["modules"][module][0])

    def mistaken(self, module: str) -> list[Version]:
        return [Version(*each) for each in self._recordings["modules"][module][1:]]

    def at(self, place: int) -> list:
        """Return one check's result in each run."""
        return self._recordings["results"][place]

    def expected(self, check: Check) -> list:
        """Return the solution's result in each run."""
        return self.at(self.solution(check.module).places[check.name])

    def imports_of(self, module: str) -> list[str]:
        """Return the assignment's other modules that this one imports, directly or not."""
        return self._recordings["uses"].get(module, [])  # One with only properties has no entry.
