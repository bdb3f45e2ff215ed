"""The lines of JSON that tell a worker what to run, and that bring its verdicts back."""

from dataclasses import dataclass

# If a signal ends its work, a worker or bubblewrap exits with this plus the signal's number.
SIGNAL_EXITS = 128


@dataclass
class Request:
    """A job whose files lie ready in a scratch folder."""

    folder: str
    assignments: list[str]  # Each assignment is given by its folder.
    checks: list[str]  # Checks and pictures are given by their names.
    inside: list[str]  # The checks with these names must run in the student's process.
    order: dict  # These are the fields of an Order.
    libraries: list[str]  # The code mentions these, which are slow to import.
    limits: dict[str, float]
    stops_at_failure: bool  # A module's first failure stands for its further checks too.
    confinement: str  # The code is confined by this method, or not at all if it is "".
    rules: list[tuple[str, int]]  # For Landlock, each path has the kinds of access to it.
    sealed: list[str]  # If there are any, each assignment has its whole folder here.
    checkers_rules: list[tuple[str, int]]  # These take in the sealed folders too.


@dataclass
class Reply:
    """What a worker sends back. Each verdict is given by its fields, under its check's name."""

    verdicts: dict[str, dict]
    traced: dict[str, dict]
    notes: list[str]
