"""Letting a check see what the student's code has changed in an object that went as a pickle.

Such an object is a deque, a tensor, an estimator or the like. The checker must never unpickle what
a student sends. So the student's process sends the changed object's *parts* as plain values: its
items, its numbers or its attributes. The checker puts those into the original.
"""

import pickle
from collections import deque
from collections.abc import MutableMapping, MutableSequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

MAX_WATCHED = 24  # Every message pickles the watched objects again, so only the latest are kept.


@dataclass
class Received:
    """The student's copy of an object, and its pickle when the checker last heard of it."""

    key: int
    value: Any
    pickled: bytes


class PickledObjects:
    """The checker's originals or, on the other side, the student's copies of them."""

    def __init__(self) -> None:
        self._originals: dict[int, Any] = {}
        self._received = deque[Received](maxlen=MAX_WATCHED)

    def note_sent(self, value: Any) -> int | None:
        """Return the object's key, or None if it cannot change, as a class or a date cannot."""
        if not _has_parts(value) or copy(value) is value:
            return None
        self._originals[id(value)] = value
        return id(value)

    def note_received(self, key: int, value: Any) -> None:
        """Watch the student's copy of the object that has this key."""
        self._received.append(Received(key, value, pickle.dumps(value)))

    def take_changes(self) -> list[tuple[int, Any]]:
        """Return the key and the parts of each copy that has changed since the last call."""
        changes = []
        for each in self._received:
            now = b""
            with suppress(Exception):  # The code may have given it a part that has no pickle.
                now = pickle.dumps(each.value)
            if now != each.pickled:
                each.pickled = now
                changes.append((each.key, _parts(each.value)))
        return changes

    def refill(self, key: int, parts: Any) -> None:
        """Give the checker's original the parts that the student's copy has now."""
        value = self._originals[key]
        if isinstance(value, MutableSequence):
            while value:  # An `array.array` has no `clear`.
                value.pop()
            value.extend(parts)
        elif isinstance(value, MutableMapping):
            value.clear()
            value.update(parts)
        elif (numbers := _numbers(value)) is not None:
            numbers[...] = np.resize(parts, numbers.shape)
        else:
            attributes = dict(parts)
            vars(value).clear()
            vars(value).update(attributes)


def _has_parts(value: Any) -> bool:
    return isinstance(value, MutableSequence | MutableMapping) or hasattr(value, "__dict__")


def _parts(value: Any) -> Any:
    if isinstance(value, MutableSequence):
        return list(value)
    if isinstance(value, MutableMapping):
        return dict(value)
    numbers = _numbers(value)
    return vars(value) if numbers is None else numbers


def _numbers(value: Any) -> np.ndarray | None:
    """Return an array over a tensor's own memory, or None if the value is no such tensor."""
    if hasattr(value, "detach"):
        with suppress(AttributeError, TypeError):  # NumPy lacks some of a tensor's types.
            return value.detach().numpy()
    return None
