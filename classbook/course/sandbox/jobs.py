"""What is asked of the sandbox, and what comes back."""

import hashlib
import json
import os
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path

from classbook.course.checking.declaring import Check
from classbook.course.checking.drawing import Drawing
from classbook.course.checking.published import Assignment
from classbook.course.checking.running import Order
from classbook.course.checking.verdicts import Status, Verdict
from classbook.course.sandbox import confining

GRADER_FOLDERS = Path(__file__).parent, Path(__file__).parents[1] / "checking"


@dataclass
class Job:
    """Checks to run on one piece of work. The key's labels and recordings are no part of it."""

    assignments: Sequence[Assignment]
    files: dict[str, bytes]
    checks: Sequence[Check]  # Pictures count among them.
    limits: dict[str, float]
    order: Order  # This gives the seed, and says which runs to trace.
    inside: Sequence[str] = ()  # The checks with these names must run in the student's process.
    stops_at_failure: bool = False  # A module's first failure stands for its further checks too.
    hidden: Sequence[Check] = ()  # Students may not see these checks.
    public: Sequence[Assignment] = ()  # These are the assignments without the hidden checks.
    # These are the public ones, with the `@inside` functions of the hidden checks.
    with_inside: Sequence[Assignment] = ()
    # The checker takes its checks from these, which the student's process cannot read.
    sealed: Sequence[Assignment] = ()
    left_out: Sequence[str] = ()  # These given files are not laid beside the code.

    @property
    def checked(self) -> list[Assignment]:
        """The assignments that the checks are of. The others only lend their given files."""
        files = {check.file for check in self.checks}
        return [each for each in self.assignments if not files.isdisjoint(each.modules)]


@dataclass
class Outcome:
    """A job's verdicts by the checks' names. The sandbox leaves recorded results to be judged."""

    verdicts: dict[str, Verdict] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    drawings: dict[str, Drawing] = field(default_factory=dict)
    # The worked examples that were traced are under their checks' names.
    traced: dict[str, Verdict] = field(default_factory=dict)
    # The code wrote over these files of the course's.
    overwritten: list[str] = field(default_factory=list)

    @property
    def was_killed(self) -> bool:
        every = [*self.verdicts.values(), *self.traced.values()]
        return any(verdict.status is Status.KILLED for verdict in every)


def fingerprints(jobs: Sequence[Job]) -> list[str]:
    """Return a digest of all that each job's outcome rests on, under which it can be kept."""
    packages = sorted(f"{each.name} {each.version}" for each in metadata.distributions())
    machine = [sys.version, packages, os.environ.get("PYTHONPATH"), confining.method()]
    digest_of = cache(_folder_digest)

    @cache
    def recordings_digest(assignment: Assignment) -> str:
        return hashlib.sha256(json.dumps(assignment.recordings).encode()).hexdigest()

    def fingerprint(job: Job) -> str:
        folders = [*GRADER_FOLDERS, *(assignment.folder for assignment in job.assignments)]
        names = [check.name for check in job.checks]
        recordings = list(map(recordings_digest, job.checked))
        hidden = [check.name for check in job.hidden]
        settings = [names, hidden, job.limits, asdict(job.order), job.stops_at_failure, recordings]
        basis = [machine, list(map(digest_of, folders)), _digest(job.files), settings]
        return hashlib.sha256(json.dumps(basis).encode()).hexdigest()

    return list(map(fingerprint, jobs))


def _folder_digest(folder: Path) -> list[tuple[str, str]]:
    paths = [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"]
    return _digest({str(path.relative_to(folder)): path.read_bytes() for path in paths})


def _digest(files: dict[str, bytes]) -> list[tuple[str, str]]:
    return sorted((name, hashlib.sha256(content).hexdigest()) for name, content in files.items())
