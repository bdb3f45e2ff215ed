"""Sources of random numbers, and files in memory: objects whose state is no item or attribute.

Each is copied as its class's name and its state. Only these classes are, because a student's
process chooses the state, and another class might trust it with addresses in memory.
"""

from collections.abc import Callable
from io import BytesIO, StringIO
from random import Random
from typing import Any

from numpy.random import BitGenerator, Generator, RandomState

STATEFUL = {kind.__name__: kind for kind in (Generator, RandomState, Random, StringIO, BytesIO)}
MERSENNE_WORDS = 624  # The state of MT19937 has this many numbers, and a position among them.


def is_stateful(value: Any) -> bool:
    """Say whether this is such an object. A subclass has methods of its own, and so is not."""
    return type(value) in STATEFUL.values()


def state_of(value: Any) -> Any:
    """Return such an object's state, as plain values. That of a closed file is None."""
    if isinstance(value, Generator):
        return value.bit_generator.state
    if isinstance(value, RandomState):
        return value.get_state(legacy=False)
    if isinstance(value, Random):
        return value.getstate()
    if value.closed:
        return None
    return value.__getstate__()[:-1]  # The last part would be any attributes that were set on it.


def set_state(value: Any, state: Any) -> None:
    """Give such an object the state that `state_of` returned for another of its class."""
    if isinstance(value, Generator):
        value.bit_generator.state = _with_safe_positions(state)
    elif isinstance(value, RandomState):
        value.set_state(_with_safe_positions(state))
    elif isinstance(value, Random):
        value.setstate(state)
    elif state is None:
        value.close()
    elif not value.closed:
        value.__setstate__((*state, None))


def with_state(name: str, state: Any) -> Any:
    """Return a new object of the class that has this name."""
    kind: Callable = STATEFUL[name]
    if kind in (Generator, RandomState):
        sources = {source.__name__: source for source in BitGenerator.__subclasses__()}
        value = kind(sources[state["bit_generator"]](0))
    else:
        value = kind()
    set_state(value, state)
    return value


def _with_safe_positions(state: dict) -> dict:
    """Return a bit generator's state, unless NumPy would read outside its buffers with it."""
    positions = state["state"].get("pos", 0), state.get("buffer_pos", 0)
    if not all(type(place) is int and 0 <= place <= MERSENNE_WORDS for place in positions):
        raise ValueError("this is no state of a generator")
    return state
