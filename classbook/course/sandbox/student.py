"""The student's process: it imports their module, and does what the checker asks of it."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from importlib.machinery import PathFinder
from multiprocessing.connection import Connection
from pathlib import Path
from socket import socket
from typing import Any
from unittest.mock import patch

from . import process_pools
from .confining import BUBBLEWRAP, confine, cover
from .forks import Task
from .importing import SubmissionOnly
from .limits import GRACE_SECONDS, cpu_limit
from .link import Link
from checking.declaring import INSIDE
from checking.failures import OutOfTime
from checking.given_classes import share_given_classes
from checking.running import import_problem, load, perform

UNTIMED = ("allow", "spent")  # These operations run none of the student's code.


def enter(task: Task, supervisor: socket) -> None:
    """Move into the submission's folder, and confine this process."""
    folder = task.request.folder
    os.chdir(folder)
    sys.path.insert(0, folder)
    process_pools.make_alike_everywhere()
    pairs = zip(task.request.sealed, task.request.assignments, strict=False)
    covers = {sealed: public for sealed, public in pairs if sealed != public}
    if covers and task.request.confinement == BUBBLEWRAP:
        cover(covers)
    if task.request.confinement:
        process_pools.adapt_to_confinement(Path(folder), supervisor)
        confine(task.request.confinement, task.request.rules, folder)


class Student:
    """The operations that the checker can ask for, besides those on the module's objects."""

    def __init__(self, task: Task, connection: Connection) -> None:
        self.task = task
        self.link = Link(connection, is_checker=False)
        self.start = time.process_time()
        self.seconds = task.import_seconds
        self.link.operations |= {
            "load": self.load,
            "allow": self.allow,
            "spent": self.spent,
            "inside": self.inside,
            "perform": self.perform,
        }

    def serve(self) -> None:
        self.link.serve(self._limit)

    @contextmanager
    def _limit(self, operation: str) -> Iterator[None]:
        """All the operations of a check share its time."""
        if operation in UNTIMED:
            yield
            return
        seconds_left = self.seconds - self.spent()
        try:
            if seconds_left <= 0:
                raise OutOfTime
            with cpu_limit(seconds_left):
                yield
        except OutOfTime:  # A check may catch this, and gets a moment to come to its verdict.
            self.seconds = self.spent() + GRACE_SECONDS / 4
            raise

    def load(self) -> tuple[Any, str]:
        """Return the module and any remark on its import, or None and why it cannot be imported."""
        task = self.task
        folder = Path(task.request.folder)
        files = [file for each in task.assignments for file in each.modules]
        finder = SubmissionOnly(task.request.folder, files, task.skip_scripts)
        if task.request.order["is_solution"]:
            finder.must_run = {file: each.texts for file, each in task.assignment.modules.items()}
        sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)
        if self._runs_code_of_the_checks():
            share_given_classes(task.assignment, folder)
        try:
            with patch("time.sleep", lambda _: None):
                module, remarks = load(
                    task.assignment, task.module, folder, None, self.seconds, task.skip_scripts
                )
        except BaseException as error:
            return None, import_problem(task.module, error)
        self.link.module = module
        self.link.given_files = task.assignment.given
        return module, " ".join([*finder.skipped[:1], *remarks])

    def _runs_code_of_the_checks(self) -> bool:
        """Say whether a whole check, or an `@inside` function of the assignment's, may run here."""
        task = self.task
        if any(check.name in task.request.inside for check in task.checks):
            return True
        return any(Path(each.file).is_relative_to(task.assignment.folder) for each in INSIDE)

    def allow(self, seconds: float) -> None:
        """Begin a check, which may use this much CPU time."""
        self.start = time.process_time()
        self.seconds = seconds

    def spent(self) -> float:
        return time.process_time() - self.start

    def inside(self, number: int, given: tuple[tuple, dict]) -> Any:
        arguments, keywords = given
        return INSIDE[number].function(self.link.module, *arguments, **keywords)

    def perform(self, number: int) -> dict:
        """Run a whole check here. Only its results can be trusted to be what the code gave."""
        return asdict(perform(self.task.checks[number], self.link.module, self.task.order))
