"""Starting the two forks for a module, holding them to their limits, and taking the verdicts.

The worker forks a *supervisor* for each job, and this file runs there. For each module, the
supervisor forks the *student's process*, which runs the code, and pairs it with a *checker*, which
runs the checks and sends their verdicts here.
"""

import json
import os
import signal
import socket
import struct
import sys
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field
from multiprocessing import Pipe
from multiprocessing.connection import wait
from pathlib import Path

from . import student
from .checker import Checker
from .forks import MAX_WRITE_BYTES, Fork, Task
from .limits import GRACE_SECONDS, clock_limit, timed_out
from .process_pools import MESSAGE, SignalMessage
from .request import Request
from .usage import Usage
from checking.declaring import Check
from checking.published import Assignment
from checking.verdicts import Status, Verdict

# A shared checker is replaced after this many jobs, so that its memory cannot grow without end.
MAX_SHARED_JOBS = 50
SECONDS_BETWEEN_LOOKS = 0.05  # Code can fill about 100 MB in this time.
CRASHED = "Python itself crashed or exited, perhaps for lack of memory."
KILLED = "The process that ran this check was killed from outside."
# A person, a shutdown or the kernel's out-of-memory killer sends these. Faults raise others.
SIGNALS_FROM_OUTSIDE = {signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT}
PAUSING_SIGNALS = {signal.SIGSTOP, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU}
STALLED_LIMITS = 10  # A check that takes this many times its limits on the clock is given up.
STALLED = "The machine was too busy to run this check."
LAST_WORDS = Status.TIMED_OUT, Status.CRASHED, Status.KILLED  # After these, new forks are needed.


class Stopped(Exception):
    """The forks can give no more verdicts. This holds the one for the check that they were in."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


class Checkers:
    """Hands out checkers. A fork is costly, so a checker is kept where that is safe.

    It is safe if the assignment has a `before_grading` hook, as its checks then already share their
    state among all students.

    The worker calls `share` before each job. The job's supervisor is a fork of the worker, so it
    inherits this object with any kept checker. It calls `take` and `give_back` for each module.
    """

    def __init__(self) -> None:
        self.kept: Checker | None = None
        self._n_jobs = 0

    def share(self, request: Request, assignments: list[Assignment]) -> Checker | None:
        """Return a checker that will outlast this job's supervisor, if any may be kept."""
        self._n_jobs += 1
        has_ended = self.kept is not None and self.kept.fork.exit_code is not None
        if has_ended or self._n_jobs % MAX_SHARED_JOBS == 0:
            self.close()
        if not self.kept and any(each.has_before_grading for each in assignments):
            self.kept = Checker(request, assignments)
            if not self.kept.fork.is_confined:  # The supervisor tries again, and says why.
                self.close()
        return self.kept

    def take(self, task: Task) -> Checker:
        """Return a checker for one module."""
        if not task.assignment.has_before_grading:
            self.close()
        checker = self.kept or Checker(task.request, task.assignments)
        self.kept = None
        return checker

    def give_back(self, checker: Checker, task: Task, is_sound: bool) -> None:
        """Keep a checker for the next module, or else end it."""
        if is_sound and task.assignment.has_before_grading:
            self.kept = checker
        else:
            checker.close()

    def close(self) -> None:
        if self.kept:
            self.kept.close()
        self.kept = None


@dataclass
class Report:
    """What one student's process has given."""

    imported: Verdict
    # The list ends at any verdict that ended the process.
    verdicts: list[Verdict] = field(default_factory=list)
    # Each traced example is under its check's name.
    traced: dict[str, Verdict] = field(default_factory=dict)
    is_whole: bool = False  # The checker has sent all that it will.


def supervise(task: Task, checkers: Checkers) -> Report:
    """Run one module's checks in a pair of forks, under the limits, and return the verdicts."""
    checker = checkers.take(task)
    is_sound = False
    try:
        with closing(Supervisor(task, checker)) as supervisor:
            report = _collect(task, supervisor)
            is_sound = report.is_whole and not supervisor.is_checker_spoilt
    finally:
        checkers.give_back(checker, task, is_sound)
    return report


def _collect(task: Task, supervisor: "Supervisor") -> Report:
    # The import is no check, so it takes the first check's limit on the clock.
    report = Report(supervisor.verdict(task.checks[0], task.import_seconds))
    if not report.imported.passed:
        # If the import merely raised, the checker has said so and is fit for more work.
        report.is_whole = report.imported.status is Status.BROKEN
        return report
    for check in task.checks:
        verdict = supervisor.verdict(check, task.budget.cpu_seconds(check))
        report.verdicts.append(verdict)
        if verdict.status in LAST_WORDS or (task.request.stops_at_failure and not verdict.passed):
            return report
    # The checker now traces the worked example of each check that has plainly failed.
    for check in task.evident_traces(report.verdicts):
        report.traced[check.name] = supervisor.verdict(check, task.budget.cpu_seconds(check))
        if report.traced[check.name].status in LAST_WORDS:
            return report
    report.is_whole = True
    return report


class Supervisor:
    """Watches a student's process and its checker."""

    def __init__(self, task: Task, checker: Checker) -> None:
        self.budget = task.budget
        self.checker = checker.fork
        self.listener = checker.connection
        # This is set once the code changes one of the checks' values. The checker is then not kept.
        self.is_checker_spoilt = False
        # Each pair is a process ID and a signal that the student's code asked to have sent to it.
        self.own_signals: set[tuple[int, int]] = set()
        self.signals, requests = socket.socketpair()
        to_student, to_checker = Pipe()
        self.student = Fork(
            task.request,
            others=[self.signals, to_student, self.listener, *self.checker.channels],
            enter=lambda: student.enter(task, requests),
            work=lambda: student.Student(task, to_checker).serve(),
        )
        requests.close()
        to_checker.close()
        memory_mb = self.budget.limits["memory_mb"]
        self.usage = Usage(self.student.pid, self.checker.pid, Path(task.request.folder), memory_mb)
        for fork in (self.student, self.checker):
            if fork.is_confined:
                continue
            # This fork is dead. If it was killed from outside, the first verdict will say so.
            fatal_signal = -fork.wait()
            if fatal_signal not in SIGNALS_FROM_OUTSIDE:
                self.close()
                sys.exit("a process could not be confined, or given its limits")
        checker.give(task, to_student)
        to_student.close()

    def verdict(self, check: Check, cpu_seconds: float) -> Verdict:
        """Wait for the next verdict. If the forks can give none, return one that says why."""
        try:
            self._wait_within_limits(check, cpu_seconds)
            # Without a limit, half a message would be waited for without end.
            with clock_limit(self.budget.limits["clock_seconds"]):
                message = json.loads(self.listener.recv_bytes(MAX_WRITE_BYTES))
        except Stopped as stopped:
            return stopped.verdict
        except (EOFError, OSError, ValueError, RecursionError):
            return self._cause_of_death(cpu_seconds)
        fields, seconds, self.is_checker_spoilt = message
        self.budget.spend(seconds)
        return Verdict(**fields)

    def _wait_within_limits(self, check: Check, cpu_seconds: float) -> None:
        """Return once the checker has a message or has ended. Raise Stopped if a limit is passed.

        The limit on the clock counts only the time for which the code sleeps or blocks, so that a
        busy machine costs the student nothing.
        """
        clock_seconds = self.budget.clock_seconds(check)
        give_up = time.monotonic() + STALLED_LIMITS * (clock_seconds + cpu_seconds)
        waited = 0.0
        next_look = time.monotonic() + SECONDS_BETWEEN_LOOKS
        # The forks' own timers go off first. This limit is for the processes that the code starts.
        cpu_deadline = self.usage.cpu_seconds() + cpu_seconds + 2 * GRACE_SECONDS
        while True:
            ready = wait([self.listener, self.signals], SECONDS_BETWEEN_LOOKS)
            if self.listener in ready:
                return
            if self.signals in ready:
                self._answer_on_signal()
            if time.monotonic() < next_look:
                continue
            next_look = time.monotonic() + SECONDS_BETWEEN_LOOKS
            if self.usage.has_ended():  # Its children may still hold the link open.
                if self.listener.poll():
                    return
                raise Stopped(self._cause_of_death(cpu_seconds))
            if excess := self.usage.excess():
                raise Stopped(Verdict(Status.CRASHED, excess))
            if self.usage.cpu_seconds() > cpu_deadline:
                self.budget.spend(cpu_seconds)
                raise Stopped(timed_out(cpu_seconds))
            if self._is_waiting():
                waited += SECONDS_BETWEEN_LOOKS
            if waited > clock_seconds:
                # Code that blocks once is likely to again, so later checks get the least time.
                self.budget.spend(float("inf"))
                raise Stopped(timed_out(clock_seconds, "on the clock"))
            if time.monotonic() > give_up:
                raise Stopped(Verdict(Status.KILLED, STALLED))

    def _is_waiting(self) -> bool:
        """Say whether the code waits of its own accord, and not for a busy or paused machine."""
        states = self.usage.states()
        paused_itself = any(number in PAUSING_SIGNALS for _, number in self.own_signals)
        # In /proc, the state R means running or ready to run, and T means paused by a signal.
        return "R" not in states and ("T" not in states or paused_itself)

    def _answer_on_signal(self) -> None:
        """Act on one message from the student's process, which `process_pools.py` sends.

        Confined code cannot send a signal, so it asks for one here, and gets it if the target is
        one of its own processes. It also reports each child that a signal has killed. If the code
        did not ask for that signal, the machine is at fault and not the student.
        """
        with suppress(OSError, struct.error):
            pid, number, is_death = SignalMessage(*MESSAGE.unpack(self.signals.recv(MESSAGE.size)))
            if is_death and self._came_from_outside(pid, number):
                raise Stopped(Verdict(Status.KILLED, KILLED))
            if not is_death and pid > 0 and os.getpgid(pid) == self.student.pid:
                self.own_signals.add((pid, number))
                os.kill(pid, number)
        with suppress(OSError):  # The code waits for this byte before it goes on.
            self.signals.send(b"\0", socket.MSG_DONTWAIT)

    def _came_from_outside(self, pid: int, number: int) -> bool:
        return number in SIGNALS_FROM_OUTSIDE and (pid, number) not in self.own_signals

    def _cause_of_death(self, cpu_seconds: float) -> Verdict:
        """When either fork dies the other ends too, as it has lost the link."""
        with suppress(TimeoutError), clock_limit(GRACE_SECONDS):
            self.student.wait()
            self.student.kill()
            self.checker.wait()
        for fork in (self.student, self.checker):
            fatal_signal = -(fork.exit_code or 0)
            if fatal_signal == signal.SIGVTALRM:
                self.budget.spend(cpu_seconds)
                return timed_out(cpu_seconds)
            if self._came_from_outside(fork.pid, fatal_signal):
                return Verdict(Status.KILLED, KILLED)
        return Verdict(Status.CRASHED, CRASHED)

    def close(self) -> None:
        self.student.close()
        self.signals.close()
