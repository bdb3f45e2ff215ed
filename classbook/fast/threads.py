"""Using Numba's threads only while they help.

They wait for each other at every level of a tree. If another process holds a core, each wait
lasts until the system takes that core back, and one thread alone is several times quicker.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from time import perf_counter

RETRIALS = 0.03  # the share of the time that goes to seeing if the slower choice is still slower

_IN_USE = Lock()


@contextmanager
def claimed(threads: int) -> Iterator[int]:
    """Yield that many threads, or 1 if another fit is using them.

    Without TBB or OpenMP, Numba aborts the process when two callers want its threads at once.
    """
    ours = threads > 1 and _IN_USE.acquire(blocking=False)
    try:
        yield threads if ours else 1
    finally:
        if ours:
            _IN_USE.release()


def thread_counts(most: int) -> Iterator[int]:
    """Yield the threads for each of many like steps: one or all, whichever was last quicker."""
    latest = dict.fromkeys((1, most), 0.0)
    credit = 0.0
    while True:
        quicker, slower = min(latest, key=latest.__getitem__), max(latest, key=latest.__getitem__)
        retry = credit > latest[slower] - latest[quicker]
        threads, start = slower if retry else quicker, perf_counter()
        yield threads
        latest[threads] = perf_counter() - start
        credit = 0.0 if retry else credit + RETRIALS * latest[threads]
