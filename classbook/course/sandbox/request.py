"""The line of JSON that tells a worker what to run."""

from dataclasses import dataclass


@dataclass
class Request:
    """A job whose files lie ready in a scratch folder."""

    folder: str
    assignments: list[str]  # their folders
    checks: list[str]  # their names, and those of any pictures
    inside: list[str]  # the names of those that must run in the student's process
    order: dict  # the fields of an Order
    limits: dict[str, float]
    hasty: bool
    method: str  # of confinement, or "" for none
    rules: list[tuple[str, int]]  # for Landlock: each path, and the kinds of access to it
