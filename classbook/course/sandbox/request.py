"""The line of JSON that tells a worker what to run."""

from dataclasses import dataclass


@dataclass
class Request:
    """A job whose files lie ready in a scratch folder."""

    folder: str
    assignments: list[str]  # their folders
    checks: list[str]  # their names
    limits: dict[str, float]
    seed: int
    hasty: bool
    method: str  # of confinement, or "" for none
    rules: list[tuple[str, int]]  # for Landlock: each path, and the kinds of access to it
