"""The global random generators, while a notebook runs.

A student's look at some random rows must not change what a given cell then draws. So the state is
saved before each statement, and can be put back. A statement that seeds a generator must count.
"""

import pickle
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from unittest.mock import patch

import numpy as np

States = tuple[tuple, dict]  # These are the states of `random` and of NumPy's generator.


def current_states() -> States:
    return random.getstate(), np.random.get_state(legacy=False)


def restore(states: States) -> None:
    random.setstate(states[0])
    np.random.set_state(states[1])


class Seedings:
    """Remembers the state that the last seeding left."""

    def __init__(self) -> None:
        self._seeded = b""

    @contextmanager
    def watched(self) -> Iterator[None]:
        with (
            patch("random.seed", self._noting(random.seed)),
            patch("numpy.random.seed", self._noting(np.random.seed)),
        ):
            yield

    def is_fresh(self) -> bool:
        """Say whether nothing has been drawn since a generator was seeded."""
        return self._seeded == pickle.dumps(current_states())

    def _noting(self, seed: Callable) -> Callable:
        @wraps(seed)
        def noting(*arguments: object, **keywords: object) -> None:
            seed(*arguments, **keywords)
            self._seeded = pickle.dumps(current_states())

        return noting
