"""The time that a check may take, and the timers that enforce it inside a process."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from checking.declaring import SECONDS, Check
from checking.failures import OutOfTime
from checking.verdicts import Status, Verdict

GRACE_SECONDS = 2  # Code that swallows the timer's exception is killed this much later.
CHECKS_TO_A_FILE = 4  # A file may use the time of this many, and more if it has long checks.


@dataclass
class Budget:
    """A file's time. Once most is spent, each check gets half of the rest, so none gets nothing."""

    limits: dict[str, float]
    checks: list[Check]
    spent: float = 0  # Time is counted in multiples of an ordinary check's limit.

    def share(self, check: Check) -> float:
        """Return how many times the limits for an ordinary check this one may use."""
        own = check.seconds / SECONDS
        # The file's whole budget grows by twice the extra time that each long check declares.
        # A check gets its own time, or half of what is left if that is less, but always at least
        # a twentieth of its own time.
        whole = CHECKS_TO_A_FILE + 2 * sum(each.seconds / SECONDS - 1 for each in self.checks)
        return min(own, max((whole - self.spent) / 2, own / 20))

    def cpu_seconds(self, check: Check) -> float:
        return self.limits["cpu_seconds"] * self.share(check)

    def clock_seconds(self, check: Check) -> float:
        return self.limits["clock_seconds"] * self.share(check)

    def spend(self, cpu_seconds: float) -> None:
        self.spent += cpu_seconds / self.limits["cpu_seconds"]


def timed_out(seconds: float, kind: str = "of CPU time") -> Verdict:
    """Return the verdict on a check that used up its time."""
    output = f"Timed out after {seconds:.3g} seconds {kind}: the code is too slow, or never ends."
    return Verdict(Status.TIMED_OUT, output)


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Raise OutOfTime in the block once it has used its time, and again until it ends."""

    def interrupt(*_: Any) -> None:
        raise OutOfTime

    signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds, GRACE_SECONDS / 4)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds + GRACE_SECONDS)  # Its signal kills.
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


@contextmanager
def clock_limit(seconds: float) -> Iterator[None]:
    """Raise TimeoutError in the block once this much time has passed."""

    def interrupt(*_: Any) -> None:
        raise TimeoutError

    signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
