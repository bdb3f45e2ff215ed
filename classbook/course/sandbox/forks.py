"""The two processes that check a module, and how each is cut off from the machine.

The student's process runs their code, and only ever sends values. The checker runs the checks on
those values, and sends the verdicts to the supervisor.
"""

import fcntl
import os
import resource
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from .limits import Budget
from .request import Request
from checking.declaring import SECONDS, Check
from checking.examining import evident_traces
from checking.published import Assignment
from checking.running import Order
from checking.verdicts import Verdict

MAX_WRITE_BYTES = 2**26  # This bounds a file that the code writes, and a verdict.
# The kernel counts all of a user's threads, so this limit is set above what runs now. It only
# holds back a fork bomb until the supervisor's next look.
SPARE_THREADS = 2000


@dataclass
class Task:
    """The checks of one module that a pair of forks is to run."""

    request: Request
    assignments: list[Assignment]
    checks: list[Check]
    budget: Budget
    skip_scripts: bool  # An earlier import never ended, so what looks like a script is not begun.

    @property
    def order(self) -> Order:
        return Order(**self.request.order)

    @property
    def module(self) -> str:
        return self.checks[0].module

    @property
    def assignment(self) -> Assignment:
        return next(each for each in self.assignments if self.checks[0].file in each.modules)

    def evident_traces(self, verdicts: list[Verdict]) -> dict[Check, list[int]]:
        """Return the runs to trace for each failed property, so that no second job is needed.

        A sealed job has none, as the supervisor cannot know the examples of hidden checks.
        """
        if self.request.sealed:
            return {}
        return evident_traces(zip(self.checks, verdicts, strict=True))

    @property
    def import_seconds(self) -> float:
        return (
            self.budget.limits["cpu_seconds"]
            * self.assignment.import_seconds(self.module)
            / SECONDS
        )


class Fork:
    """A child process, which leads a group of all that it starts.

    It closes the parent's `others`, calls `enter` to confine itself, and then calls `work`.

    Three pipes go with it. The kernel kills the child when the parent's end of the `lifeline`
    closes. On `_ready`, the child says that it is confined. The third carries its exit code.

    The third pipe is for a checker that the worker shares among jobs (`worker.py` draws the
    processes). Each job's supervisor is only the checker's sibling, and a process can wait only for
    its children. So the worker waits, and passes the exit code on with `note_end`.
    """

    def __init__(
        self,
        request: Request,
        others: Sequence[Any],
        enter: Callable[[], None],
        work: Callable[[], None],
    ) -> None:
        self.exit_code: int | None = None
        lifeline, write_end = os.pipe()
        self.lifeline = open(write_end, "wb")  # noqa: SIM115 (`close` closes it)
        self._ready, tell = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                for each in (self.lifeline, *others):
                    each.close()
                _leave_the_supervisor(request, lifeline)
                enter()
                os.write(tell, b"\0")
                os.close(tell)
                work()
            finally:
                os._exit(0)
        os.close(lifeline)
        os.close(tell)
        self._parent = os.getpid()
        self._end_reader, self._end_writer = Pipe(duplex=False)

    @property
    def channels(self) -> list[Any]:
        """What the parent holds of this child. No student's process may keep these open."""
        return [self.lifeline, self._end_reader, self._end_writer]

    @cached_property
    def is_confined(self) -> bool:
        """Whether the child is confined. This waits until it is, or has died in trying."""
        return bool(os.read(self._ready, 1))

    def wait(self) -> int:
        """Wait for the child's end, and return its exit code."""
        if self.exit_code is None:
            is_parent = os.getpid() == self._parent
            self.exit_code = self._code_from_kernel() if is_parent else self._code_from_parent()
        return self.exit_code

    def note_end(self, exit_code: int) -> None:
        """Record that the parent has seen the child end, and tell the fork that watches it."""
        self.exit_code = exit_code
        self._end_writer.send(exit_code)

    def _code_from_kernel(self) -> int:
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])

    def _code_from_parent(self) -> int:
        self._end_writer.close()  # The pipe then closes if the parent is killed.
        try:
            return self._end_reader.recv()
        except EOFError:
            return -signal.SIGKILL

    def kill(self) -> None:
        with suppress(OSError):
            os.killpg(self.pid, signal.SIGKILL)
        if self.exit_code is None:
            with suppress(OSError):  # It may not have made its group yet.
                os.kill(self.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        self.wait()
        for channel in self.channels:
            channel.close()
        os.close(self._ready)


def _leave_the_supervisor(request: Request, lifeline: int) -> None:
    os.setsid()
    os.environ.update(HOME=request.folder, TMPDIR=request.folder, USER="student")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):  # What is printed is dropped, however much it is.
        os.dup2(nowhere, stream)
    sys.stdin = open(os.devnull)  # noqa: SIM115
    sys.argv[1:] = []
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _die_with_supervisor(lifeline)
    _set_limits(request.limits["memory_mb"])


def _die_with_supervisor(lifeline: int) -> None:
    """Have the kernel kill this whole group when the pipe's other end closes."""
    if sys.platform == "linux":
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    else:  # Elsewhere the signal cannot be chosen, and only this process has a handler for it.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        signal.signal(signal.SIGIO, lambda *_: os.killpg(0, signal.SIGKILL))
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def _set_limits(memory_mb: float) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError, ValueError):  # macOS has no /proc, and no limit on memory.
        resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_WRITE_BYTES, MAX_WRITE_BYTES))
        # The code may use `memory_mb` on top of the data that this fork has inherited.
        data_pages = int(Path("/proc/self/statm").read_text().split()[5])
        memory = data_pages * resource.getpagesize() + int(memory_mb * 2**20)
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
        threads = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
        resource.setrlimit(resource.RLIMIT_NPROC, (threads + SPARE_THREADS,) * 2)
