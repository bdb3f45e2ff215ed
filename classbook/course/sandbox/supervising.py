"""Starting a student's fork, holding it to its limits, and collecting its verdicts."""

import os
import signal
import socket
import struct
import sys
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from multiprocessing import Pipe
from multiprocessing.connection import wait
from pathlib import Path

from .limits import GRACE_SECONDS, clock_limit, timed_out
from .process_pools import MESSAGE, SignalMessage
from .student import MAX_WRITE_BYTES, Task, enter, read_message, run_checks
from .usage import Usage
from checking.declaring import Check
from checking.verdicts import Status, Verdict

SECONDS_BETWEEN_LOOKS = 0.05  # Code can fill about 100 MB in this time.
CRASHED = "Python itself crashed or exited, perhaps for lack of memory."
KILLED = "The process that ran this check was killed from outside."
# A person, a shutdown or the kernel's out-of-memory killer sends these. Faults raise others.
SIGNALS_FROM_OUTSIDE = {signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT}
PAUSING_SIGNALS = {signal.SIGSTOP, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU}
STALLED_LIMITS = 10  # A check that takes this many times its limits on the clock is given up.
STALLED = "The machine was too busy to run this check."


class Stopped(Exception):
    """The fork can give no more verdicts. This holds the one for the check that it was in."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


def supervise(task: Task) -> Iterator[Verdict]:
    """Yield the import's verdict and then the checks', up to the one in which the fork dies."""
    with closing(Fork(task)) as fork:
        try:
            yield fork.verdict(task.checks[0], task.budget.limits["cpu_seconds"])
            for check in task.checks:
                verdict = fork.verdict(check, task.budget.cpu_seconds(check))
                yield verdict
                if task.request.hasty and not verdict.passed:
                    return
        except Stopped as stopped:
            yield stopped.verdict


class Fork:
    """A student's process, which leads a group of all that it starts."""

    def __init__(self, task: Task) -> None:
        self.budget = task.budget
        self.listener, channel = Pipe(duplex=False)
        self.signals, requests = socket.socketpair()
        self.own_signals: set[tuple[int, int]] = set()  # each with its target, as the code asked
        self.exit_code: int | None = None
        lifeline, self.lifeline = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                self.listener.close()
                self.signals.close()
                os.close(self.lifeline)
                enter(task, requests, lifeline)
                channel.send_bytes(b"")  # All is well, and none of the student's code has run.
                run_checks(task, channel)
            finally:
                os._exit(0)
        channel.close()
        requests.close()
        os.close(lifeline)
        self.usage = Usage(self.pid, Path(task.request.folder), self.budget.limits["memory_mb"])
        try:
            self.listener.recv_bytes()
        except EOFError:
            if -self.stop() not in SIGNALS_FROM_OUTSIDE:
                sys.exit("a process could not be confined, or given its limits")

    def verdict(self, check: Check, cpu_seconds: float) -> Verdict:
        """Wait for the next verdict, or raise Stopped."""
        self._wait_within_limits(check, cpu_seconds)
        try:
            # Without a limit, half a message would be waited for without end.
            with clock_limit(self.budget.limits["clock_seconds"]):
                verdict, seconds = read_message(self.listener.recv_bytes(MAX_WRITE_BYTES))
        except (EOFError, OSError, ValueError, RecursionError):
            raise Stopped(self._cause_of_death(cpu_seconds)) from None
        self.budget.spend(seconds)
        return verdict

    def _wait_within_limits(self, check: Check, cpu_seconds: float) -> None:
        """Return once there is a message, or none can come."""
        clock_seconds = self.budget.clock_seconds(check)
        give_up = time.monotonic() + STALLED_LIMITS * (clock_seconds + cpu_seconds)
        waited = 0.0
        next_look = time.monotonic() + SECONDS_BETWEEN_LOOKS
        # The fork's own timers go off first. This limit is for the processes that it starts.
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
            if self.usage.has_ended():  # Its children may still hold the pipe open.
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
                self.budget.spend(float("inf"))
                raise Stopped(timed_out(clock_seconds, "on the clock"))
            if time.monotonic() > give_up:
                raise Stopped(Verdict(Status.KILLED, STALLED))

    def _is_waiting(self) -> bool:
        """Say whether the code waits of its own accord, and not for a busy or paused machine."""
        states = self.usage.states()
        paused_itself = any(number in PAUSING_SIGNALS for _, number in self.own_signals)
        return "R" not in states and ("T" not in states or paused_itself)

    def _answer_on_signal(self) -> None:
        """Send the signal that is asked for, if its target is in the group, or weigh a death."""
        with suppress(OSError, struct.error):
            pid, number, is_death = SignalMessage(*MESSAGE.unpack(self.signals.recv(MESSAGE.size)))
            if is_death and self._came_from_outside(pid, number):
                raise Stopped(Verdict(Status.KILLED, KILLED))
            if not is_death and pid > 0 and os.getpgid(pid) == self.pid:
                self.own_signals.add((pid, number))
                os.kill(pid, number)
        with suppress(OSError):
            self.signals.send(b"\0", socket.MSG_DONTWAIT)

    def _came_from_outside(self, pid: int, number: int) -> bool:
        return number in SIGNALS_FROM_OUTSIDE and (pid, number) not in self.own_signals

    def _cause_of_death(self, cpu_seconds: float) -> Verdict:
        # A dying process closes its pipe a moment before it can be waited for.
        with suppress(TimeoutError), clock_limit(GRACE_SECONDS):
            self.exit_code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        fatal_signal = -(self.exit_code or 0)
        if fatal_signal == signal.SIGVTALRM:
            self.budget.spend(cpu_seconds)
            return timed_out(cpu_seconds)
        if self._came_from_outside(self.pid, fatal_signal):
            return Verdict(Status.KILLED, KILLED)
        return Verdict(Status.CRASHED, CRASHED)

    def stop(self) -> int:
        """Kill the whole group, and return the fork's exit code."""
        with suppress(OSError):
            os.killpg(self.pid, signal.SIGKILL)
        if self.exit_code is None:
            with suppress(OSError):  # It may not have made its group yet.
                os.kill(self.pid, signal.SIGKILL)
            self.exit_code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        return self.exit_code

    def close(self) -> None:
        self.stop()
        os.close(self.lifeline)
        self.listener.close()
        self.signals.close()
