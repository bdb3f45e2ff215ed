"""Letting a check see what the student's code has changed in an object that went as a pickle.

Such an object is a deque, a tensor, an estimator or the like. Its *parts* are its items, its
attributes or its numbers. A *node* is the object itself, or any part of it at any depth, and is
known on both sides by its path from the object.

The checker must never unpickle what a student sends. So for each node that has changed, the
student's process sends its parts as plain values, and the checker puts those into the original.
A node that `values.py` can copy, such as a set or a table, is sent whole.
"""

import pickle
from collections import deque
from collections.abc import MutableMapping, MutableSequence
from contextlib import suppress
from copy import copy
from io import BytesIO
from types import MemberDescriptorType, WrapperDescriptorType
from typing import Any

import numpy as np

from .in_place import can_change, overwrite
from .stateful import is_stateful

MAX_WATCHED = 24  # Every message compares the watched objects again, so only the latest are kept.
PLAIN_TYPES = (type(None), bool, int, float, complex, str, bytes)
# A part is sent as one of these words, with the path of a node, with a new value, or with None.
NODE = "node"
NEW = "new"
UNSENDABLE = "unsendable"  # A proxy in its place would spoil the check's object, so it is left out.

Change = tuple[int, str, Any]  # It has an object's key, a node's path, and that node's parts.


class _Pickler(pickle.Pickler):
    def reducer_override(self, part: Any) -> Any:
        is_iterator = isinstance(getattr(type(part), "__next__", None), WrapperDescriptorType)
        if is_iterator and not is_stateful(part):
            raise pickle.PicklingError("no part of a built-in iterator shows how far it has got")
        return NotImplemented


def to_pickle(value: Any) -> bytes:
    """Pickle a value, unless it holds a built-in iterator. It must then be lent."""
    _Pickler(buffer := BytesIO()).dump(value)
    return buffer.getvalue()


class Received:
    """The student's copy of an object, with what each node held when the checker last heard."""

    def __init__(self, key: int, value: Any) -> None:
        self.key = key
        self.nodes = _nodes_of(value)
        self.paths = {id(node): path for path, node in self.nodes.items()}
        self.states: dict[str, bytes] = {}
        self.take_changes()

    def take_changes(self) -> list[Change]:
        """Return the nodes that have changed since the last call."""
        changes = []
        for path, node in self.nodes.items():
            parts = self._sendable_parts(node)
            # Equal values may have different pickles, but then a node is only sent needlessly.
            if (state := _state(parts)) != self.states.get(path):
                self.states[path] = state
                changes.append((self.key, path, parts))
        return [change for change in changes if change[2] is not None]

    def _sendable_parts(self, node: Any) -> Any:
        if (numbers := _numbers(node)) is not None:
            return numbers
        if _is_sent_whole(node):
            return node
        parts = _parts(node)
        if not _has_parts_to_set(node) or not all(map(_is_plain, parts)):
            return None
        return {name: self._sendable(part) for name, part in parts.items()}

    def _sendable(self, part: Any) -> tuple[str, Any]:
        if id(part) in self.paths:
            return NODE, self.paths[id(part)]
        with suppress(RecursionError):
            if _is_plain(part):
                return NEW, part
        return UNSENDABLE, None


class PickledObjects:
    """The checker's originals or, on the other side, the student's copies of them."""

    def __init__(self) -> None:
        self._originals: list[dict[str, Any]] = []  # Each object's nodes are at its key.
        self._received = deque[Received](maxlen=MAX_WATCHED)

    def note_sent(self, value: Any) -> int | None:
        """Return the object's key, or None if it cannot change, as a class or a date cannot."""
        if not _has_parts_to_set(value):
            return None
        self._originals.append(_nodes_of(value))
        return len(self._originals) - 1

    def note_received(self, key: int, value: Any) -> None:
        """Watch the student's copy of the object that has this key."""
        self._received.append(Received(key, value))

    def take_changes(self) -> list[Change]:
        """Return all that has changed in the student's copies since the last call."""
        return [change for each in self._received for change in each.take_changes()]

    def refill(self, key: int, path: str, parts: Any) -> None:
        """Give a node of the checker's original the parts that the student's copy has now."""
        nodes = self._originals[key]
        node = nodes.get(path)  # A class may give its copies parts that the original lacks.
        if (numbers := _numbers(node)) is not None:
            if numbers.flags.writeable:
                numbers[...] = np.resize(parts, numbers.shape)
        elif _is_sent_whole(node):
            overwrite(node, parts)
        elif _has_parts_to_set(node):
            _set_parts(node, parts, nodes)


def _set_parts(node: Any, sent: dict, nodes: dict[str, Any]) -> None:
    parts = {}
    for name, (word, content) in sent.items():
        if word == NEW:
            parts[name] = content
        elif word == NODE and content in nodes:
            parts[name] = nodes[content]
    if isinstance(node, MutableSequence):
        while node:  # An `array.array` has no `clear`.
            node.pop()
        node.extend(map(parts.get, sent))  # An item that could not be sent still takes its place.
        return
    slots = _slots(node)
    for name, slot in slots.items():
        if name in parts:
            slot.__set__(node, parts.pop(name))
    # An object's other attributes are set through its `__dict__`, just as a mapping's items are.
    mapping = node if isinstance(node, MutableMapping) else getattr(node, "__dict__", {})
    for name in mapping.keys() - sent.keys():
        del mapping[name]
    mapping.update(parts)


def _nodes_of(value: Any) -> dict[str, Any]:
    """Return an object and all that it holds, by their paths. Numbers and texts are left out."""
    found = {"": value}
    seen = {id(value)}
    pending = deque([""])
    while pending:
        path = pending.popleft()
        for name, part in _parts(found[path]).items():
            if type(part) not in PLAIN_TYPES and id(part) not in seen:
                seen.add(id(part))
                found[f"{path}/{name!r}"] = part
                pending.append(f"{path}/{name!r}")
    return found


def _state(parts: Any) -> bytes:
    """Return bytes that differ if the parts do."""
    with suppress(Exception):  # A closed file cannot be pickled, nor a table of lambdas.
        return pickle.dumps(parts)
    return b""


def _is_sent_whole(value: Any) -> bool:
    return can_change(value) and not isinstance(value, MutableSequence | MutableMapping | tuple)


def _has_parts_to_set(value: Any) -> bool:
    """Say whether a value has items or attributes that may be set one by one."""
    if isinstance(value, MutableSequence | MutableMapping):
        return True
    if _is_sent_whole(value):
        return False
    if not hasattr(value, "__dict__") and not _slots(value):
        return False
    with suppress(Exception):
        return copy(value) is not value  # A class or a function is its own copy.
    return False


def _slots(value: Any) -> dict[str, MemberDescriptorType]:
    """Return the attributes that a value's class declares in `__slots__`.

    A class with a hash of its own, such as Path, is immutable, and only caches things there.
    """
    kind = type(value)
    if isinstance(value, MutableMapping) or kind.__hash__ not in (None, object.__hash__):
        return {}
    bases = [vars(base) for base in kind.__mro__ if "__slots__" in vars(base)]
    members = {name: member for base in bases for name, member in base.items()}
    return {name: m for name, m in members.items() if isinstance(m, MemberDescriptorType)}


def _parts(value: Any) -> dict:
    """Return a value's items or attributes, under their places or their names."""
    if isinstance(value, MutableSequence | tuple):
        return dict(enumerate(value))
    if isinstance(value, MutableMapping):
        return dict(value)
    is_tensor = _numbers(value) is not None  # Its numbers are sent in place of its attributes.
    if is_tensor or not _has_parts_to_set(value):
        return {}
    in_slots = {name: getattr(value, name) for name in _slots(value) if hasattr(value, name)}
    return in_slots | getattr(value, "__dict__", {})


def _numbers(value: Any) -> np.ndarray | None:
    """Return an array over an array's or a tensor's own memory. For other values return None."""
    if type(value) is np.ndarray:
        return None if value.dtype.hasobject else value
    with suppress(Exception):  # It is no tensor, or has a type that NumPy lacks.
        return value.detach().numpy()
    return None


def _is_plain(value: Any) -> bool:
    """Say whether a value can be copied to the checker whole, with no proxy in it."""
    if type(value) in (list, tuple, set):
        return all(map(_is_plain, value))
    if type(value) is dict:
        return _is_plain(list(value.items()))
    if type(value) is np.ndarray and value.dtype.hasobject:
        return _is_plain(value.tolist())
    return type(value) in PLAIN_TYPES or isinstance(value, np.ndarray | np.generic)
