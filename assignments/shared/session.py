"""One sitting of the checks: the seed of its inputs, and what it has already seen."""

import random
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, wraps
from typing import Any, TypeVar
from zlib import crc32

import numpy as np
from numpy.random import default_rng
from numpy.random.mtrand import get_bit_generator, set_bit_generator

# This lists every maker of inputs, so that a grader can run them in advance.
FAMILIES: list[Callable] = []
SPARE_GENERATORS: list = []  # `repeatable` keeps these, as making one is slow.
T = TypeVar("T")


@dataclass
class Session:
    """The seed of the inputs, and what has been worked out of the latest module."""

    seed: int
    seen: dict = field(default_factory=dict)
    module: object = None  # When another student's is checked, `seen` is emptied.


CURRENT: ContextVar[Session | None] = ContextVar("session", default=None)
LATEST = [Session(0)]  # Its one item is the latest session, which outlasts each check.


@contextmanager
def session(seed: int | Session | None = None) -> Iterator[Session]:
    """Start a session with this seed or, given none, join the one that is running."""
    current = CURRENT.get()
    if current is None or seed is not None:
        current = seed if isinstance(seed, Session) else Session(seed or 0)
    token = CURRENT.set(current)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield current
    finally:
        CURRENT.reset(token)


def resumed(rng: np.random.Generator | None = None) -> AbstractContextManager[Session]:
    """Go on with the latest session, or start a new one if `rng` gives another seed.

    All the checks get equal generators, and so share a session. An example or a picture passes no
    `rng`. It joins the checks' session, to reuse what they have found out about the student's code,
    such as whether its labels start at 0 or 1.
    """
    if rng is not None and (seed := int(rng.integers(2**48))) != LATEST[0].seed:
        LATEST[0] = Session(seed)
    return session(LATEST[0])


def seeded(make: Callable[[np.random.Generator], T]) -> Callable[[], T]:
    """Turn a maker of random inputs into a function that returns the session's inputs."""

    @cache
    def made(seed: int) -> T:
        return make(default_rng([seed, crc32(make.__name__.encode())]))

    @wraps(make)
    def inputs() -> T:
        with session() as current:
            return made(current.seed)

    FAMILIES.append(inputs)
    return inputs


def remembered(observe: Callable[..., T]) -> Callable[..., T]:
    """Run a function once a session for each set of arguments. A failed assertion is kept too."""

    @wraps(observe)
    def recall(*arguments: Any, **keywords: Any) -> T:
        current = CURRENT.get()
        seen = current.seen if current else {}
        key = (observe, *arguments, *keywords.items())
        if key not in seen:
            try:
                seen[key] = observe(*arguments, **keywords)
            except AssertionError as failure:
                seen[key] = failure
        if isinstance(seen[key], AssertionError):
            raise seen[key]
        return seen[key]

    return recall


@contextmanager
def replaced(owner: object, name: str, value: object) -> Iterator[None]:
    """Set an attribute of a class or a module during the block.

    This is `unittest.mock.patch.object`, which is too slow to call thousands of times a student.
    """
    # An inherited attribute is not put back, but uncovered again.
    is_own = name in vars(owner)
    before = vars(owner).get(name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        if is_own:
            setattr(owner, name, before)
        else:
            delattr(owner, name)


@contextmanager
def repeatable() -> Iterator[None]:
    """Seed the random numbers that the block draws, so that a mark does not depend on luck."""
    state = random.getstate()
    generator = get_bit_generator()  # Copying its state would take ten times as long.
    set_bit_generator(SPARE_GENERATORS.pop() if SPARE_GENERATORS else np.random.MT19937(0))
    random.seed(0)
    np.random.seed(0)
    try:
        # Any of NumPy's generators that is given no seed calls this function for one.
        with replaced(np.random.bit_generator, "randbits", lambda _: np.random.randint(2**31 - 1)):
            yield
    finally:
        random.setstate(state)
        SPARE_GENERATORS.append(get_bit_generator())
        set_bit_generator(generator)


def drawn_once(make: Callable[..., T]) -> Callable[..., T]:
    """Keep what `make(rng, ...)` returns. The same example is drawn for every student."""

    @cache
    def made(seed: int, *arguments: Any) -> T:
        return make(default_rng(seed), *arguments)

    @wraps(make)
    def draw(rng: np.random.Generator, *arguments: Any) -> T:
        return made(int(rng.integers(2**48)), *arguments)

    return draw
