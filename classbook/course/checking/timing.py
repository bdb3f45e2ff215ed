"""How much CPU time each statement of a notebook gets, and how it is held to that."""

import ast
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from .failures import OutOfTime
from .statements import Statement

# These are shares of the time for an import. What the checks do not need, such as a plot or an
# experiment, gets little, so that it cannot starve what they do.
USABLE_SHARE = 0.9
SPARE_SHARE = 0.25
SPARE_SHARE_EACH = 0.1
NEEDED_SHARE_EACH = 0.8  # Each needed statement may take this share of what is left.
MIN_SECONDS = 0.02


class TimeBudget:
    """The CPU time for one run of a notebook.

    `is_wary` says that an earlier run hung or crashed. Imports and definitions then still run, but
    any other statement runs only if a check needs it and it has no `while` loop.
    """

    def __init__(self, seconds: float, is_wary: bool) -> None:
        self.seconds = seconds
        self.is_wary = is_wary
        self.deadline = time.process_time() + USABLE_SHARE * seconds
        self.spare_seconds = SPARE_SHARE * seconds  # All that is not needed shares this.

    def allowance(self, statement: Statement, is_needed: bool) -> float:
        """Return the CPU time that a statement may take, which is 0 if it is not to be begun."""
        left = self.deadline - time.process_time()
        if statement.is_import or statement.is_definition:
            return self.seconds
        if self.is_wary:
            has_loop = any(isinstance(node, ast.While) for node in ast.walk(statement.node))
            if has_loop or not is_needed:
                return 0
        if is_needed:
            return max(NEEDED_SHARE_EACH * left, MIN_SECONDS)
        seconds = min(self.spare_seconds, SPARE_SHARE_EACH * self.seconds)
        return max(seconds, MIN_SECONDS) if left > 0 else 0

    def spend(self, statement: Statement, is_needed: bool, seconds: float) -> None:
        """Note the time that a statement has taken."""
        if not (is_needed or statement.is_import):
            self.spare_seconds -= seconds


@contextmanager
def cpu_limit(seconds: float, caller: str) -> Iterator[None]:
    """Raise OutOfTime in the block, where the system has such a timer. An outer one is kept.

    An import that the block has begun is left to finish. `caller` is the file that has the block.
    """
    if not hasattr(signal, "setitimer"):
        yield
        return

    def interrupt(_: int, frame: FrameType | None) -> None:
        while frame and frame.f_code.co_filename != caller:
            if "importlib" in frame.f_code.co_filename:
                return  # A library that is cut short in its import would stay broken.
            frame = frame.f_back
        raise OutOfTime

    start = time.process_time()
    handler = signal.signal(signal.SIGPROF, interrupt)
    outer, interval = signal.setitimer(signal.ITIMER_PROF, seconds, MIN_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)
        if outer:
            left = max(outer - (time.process_time() - start), MIN_SECONDS)
            signal.setitimer(signal.ITIMER_PROF, left, interval)
