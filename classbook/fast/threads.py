"""Using Numba's threads only while they help.

They wait for each other at every level of a tree. If another process holds a core, each wait
lasts until the system takes that core back, and one thread alone is several times quicker.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from time import perf_counter

# This share of the time goes to seeing whether the slower choice is still slower.
RETRIAL_SHARE = 0.03

_IN_USE = Lock()

# GNU OpenMP's threads do not survive a fork, and Numba ends a child that tries to use them. So a
# child, such as a web server's worker, takes them to be in use for good, and works on one thread.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _IN_USE.acquire(blocking=False))


@contextmanager
def claimed(threads: int) -> Iterator[int]:
    """Yield that many threads, or 1 if another fit is using them.

    Without TBB or OpenMP, Numba aborts the process when two callers want its threads at once.
    """
    is_ours = threads > 1 and _IN_USE.acquire(blocking=False)
    try:
        yield threads if is_ours else 1
    finally:
        if is_ours:
            _IN_USE.release()


def thread_counts(most: int) -> Iterator[int]:
    """Yield the threads for each of many like steps: one or all, whichever was last quicker."""
    last_seconds = dict.fromkeys((1, most), 0.0)
    spare_seconds = 0.0
    while True:
        quicker = min(last_seconds, key=last_seconds.__getitem__)
        slower = max(last_seconds, key=last_seconds.__getitem__)
        is_retrial = spare_seconds > last_seconds[slower] - last_seconds[quicker]
        threads = slower if is_retrial else quicker
        start = perf_counter()
        yield threads
        last_seconds[threads] = perf_counter() - start
        if is_retrial:
            spare_seconds = 0.0
        else:
            spare_seconds += RETRIAL_SHARE * last_seconds[threads]
