"""What is asked of the sandbox, and what comes back."""

import hashlib
import json
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path

from classbook.course.checking.declaring import Check
from classbook.course.checking.published import Assignment
from classbook.course.checking.verdicts import Status, Verdict
from classbook.course.sandbox import confining

GRADER_FOLDERS = Path(__file__).parent, Path(__file__).parents[1] / "checking"


@dataclass
class Job:
    """Checks to run on one piece of work. The key's labels and recordings are no part of it."""

    assignments: Sequence[Assignment]
    files: dict[str, bytes]
    checks: Sequence[Check]
    limits: dict[str, float]
    seed: int
    hasty: bool = False  # whether a module's first failure stands for its further checks too


@dataclass
class Outcome:
    """A job's verdicts by the checks' names. Recorded checks' results are still to be judged."""

    verdicts: dict[str, Verdict] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def was_killed(self) -> bool:
        return any(verdict.status is Status.KILLED for verdict in self.verdicts.values())


def fingerprints(jobs: Sequence[Job]) -> list[str]:
    """Return a digest of all that each job's outcome rests on, under which it can be kept."""
    packages = sorted(f"{each.name} {each.version}" for each in metadata.distributions())
    machine = [sys.version, packages, os.environ.get("PYTHONPATH"), confining.method()]
    digest_of = cache(_folder_digest)

    def fingerprint(job: Job) -> str:
        folders = [*GRADER_FOLDERS, *(assignment.folder for assignment in job.assignments)]
        names = [check.name for check in job.checks]
        settings = [names, job.limits, job.seed, job.hasty]
        basis = [machine, list(map(digest_of, folders)), _digest(job.files), settings]
        return hashlib.sha256(json.dumps(basis).encode()).hexdigest()

    return list(map(fingerprint, jobs))


def _folder_digest(folder: Path) -> list[tuple[str, str]]:
    paths = [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"]
    return _digest({str(path.relative_to(folder)): path.read_bytes() for path in paths})


def _digest(files: dict[str, bytes]) -> list[tuple[str, str]]:
    return sorted((name, hashlib.sha256(content).hexdigest()) for name, content in files.items())
