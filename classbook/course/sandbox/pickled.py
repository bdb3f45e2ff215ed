"""Letting a check see what the student's code has changed in an object that went as a pickle.

Such an object is a deque, a tensor, an estimator or the like. Its *parts* are its items, its
attributes or its numbers. A *node* is the object itself, or any part of it at any depth, and is
known on both sides by its path from the object.

The checker must never unpickle what a student sends. So for each node that has changed, the
student's process sends its parts as plain values, and the checker puts those into the original.
A node that `values.py` can copy, such as an array or a table, is sent whole.
"""

import pickle
from collections import deque
from collections.abc import Callable, Collection, MutableMapping, MutableSequence
from contextlib import suppress
from copy import copy
from dataclasses import is_dataclass
from io import BytesIO
from types import MemberDescriptorType, WrapperDescriptorType
from typing import Any

import numpy as np

from .in_place import ContainerCopy, is_synchronised, overwrite
from .in_use import is_in_use
from .references import Reference
from .stateful import is_stateful
from .tensors import is_parameter, new_tensor, set_tensor_state, state_of_tensor

PLAIN_TYPES = (type(None), bool, int, float, complex, str, bytes)
# A part is sent as one of these words, with its content.
NODE = "node"  # The content is the node's path.
NEW = "new"  # The content is a value that can be copied.
NEW_TENSOR = "new tensor"
CONTAINER = "container"  # The content is a list, a tuple or a dict of parts.
LENT = "lent"  # The content is an encoded reference, and the check gets a proxy.

Change = tuple[int, str, Any]  # It has an object's key, a node's path, and that node's parts.


class _Pickler(pickle.Pickler):
    def persistent_id(self, part: Any) -> int | None:
        """A proxy goes as its number, and so the student's process gets its own object back."""
        return part._number_ if isinstance(part, Reference) else None

    def reducer_override(self, part: Any) -> Any:
        # Only a type that is written in C has such a wrapper for its `__next__`.
        next_method = getattr(type(part), "__next__", None)
        if isinstance(next_method, WrapperDescriptorType) and not is_stateful(part):
            raise pickle.PicklingError("no part of a built-in iterator shows how far it has got")
        if isinstance(part, ContainerCopy):
            raise pickle.PicklingError("the student's code must get its own kind of container")
        return NotImplemented


def to_pickle(value: Any) -> bytes:
    """Pickle a value, unless it holds a built-in iterator. It must then be lent."""
    _Pickler(buffer := BytesIO()).dump(value)
    return buffer.getvalue()


class _Unpickler(pickle.Unpickler):
    def __init__(self, content: bytes, resolve: Callable[[list], Any]) -> None:
        super().__init__(BytesIO(content))
        self.resolve = resolve
        self.returned: set[int] = set()  # Proxies stood for the objects that have these `id`s.

    def persistent_load(self, number: int) -> Any:
        value = self.resolve(["yours", number])
        self.returned.add(id(value))
        return value


class Received:
    """The student's copy of an object, with what each node held when the checker last heard."""

    def __init__(self, key: int, nodes: dict[str, Any], refer_to: Callable[[object], list]) -> None:
        self.key = key
        self.refer_to = refer_to
        self.nodes = nodes
        self.paths = {id(node): path for path, node in self.nodes.items()}
        self.states: dict[str, bytes] = {}
        self.take_changes()  # This records the states that later ones are compared with.

    @property
    def has_refillable_nodes(self) -> bool:
        """Whether any node is left whose changes the checker could take over."""
        return any(map(_can_be_refilled, self.nodes.values()))

    def drop_unused(self) -> None:
        """Stop watching the nodes that the student's code has let go of."""
        for path in list(self.nodes):  # A node comes before its parts, and holds them in use.
            if not is_in_use(self.nodes[path]):
                del self.paths[id(self.nodes.pop(path))]

    def take_changes(self) -> list[Change]:
        """Return the nodes that have changed since the last call."""
        changes = []
        for path, node in self.nodes.items():
            parts = self._sendable_parts(path, node)
            # Equal values may have different pickles, but then a node is only sent needlessly.
            if (state := _state(parts)) != self.states.get(path):
                self.states[path] = state
                changes.append((self.key, path, parts))
        return [change for change in changes if change[2] is not None]

    def _sendable_parts(self, path: str, node: Any) -> Any:
        if state := state_of_tensor(node):
            return state
        if _is_sent_whole(node):
            return node
        parts = _parts(node)
        if not _has_parts_to_set(node) or not all(map(_is_plain, parts.keys())):
            return None
        return {name: self._sendable(part) for name, part in parts.items()}

    def _sendable(self, part: Any) -> tuple[str, Any]:
        """Return a part's word and its content."""
        with suppress(RecursionError):  # A container that holds itself is lent.
            if id(part) in self.paths:
                return NODE, self.paths[id(part)]
            if state := state_of_tensor(part):
                return NEW_TENSOR, (state, is_parameter(part))
            if _is_plain(part):
                return NEW, part
            if type(part) in (list, tuple):
                return CONTAINER, type(part)(map(self._sendable, part))
            if type(part) is dict and _is_plain(list(part)):
                return CONTAINER, {key: self._sendable(item) for key, item in part.items()}
        return LENT, self.refer_to(part)


class PickledObjects:
    """The checker's originals or, on the other side, the student's copies of them.

    `refer_to` encodes a reference to an object, and `resolve` turns that into a proxy.
    """

    def __init__(self, refer_to: Callable[[object], list], resolve: Callable[[list], Any]) -> None:
        self._refer_to = refer_to
        self._resolve = resolve
        self._originals: list[dict[str, Any]] = []  # Each object's nodes are at its key.
        self._received: list[Received] = []
        self.first_key = 0  # The objects with lower keys are of earlier runs.

    def forget(self) -> None:
        """In the checker, end a run. The student's side follows, by `forget_before`."""
        self.first_key = len(self._originals)

    def forget_before(self, first_key: int) -> None:
        self._received = [each for each in self._received if each.key >= first_key]

    def note_sent(self, value: Any) -> int | None:
        """Return the object's key, or None if it cannot change, as a class or a date cannot."""
        if not _has_parts_to_set(value):
            return None
        self._originals.append(_nodes_of(value))
        return len(self._originals) - 1

    def load(self, content: bytes, key: int | None) -> Any:
        """Return the student's copy of an object, and watch it if it has a key."""
        unpickler = _Unpickler(content, self._resolve)
        value = unpickler.load()
        if key is not None:
            nodes = _nodes_of(value, unpickler.returned)
            self._received.append(Received(key, nodes, self._refer_to))
        return value

    def take_changes(self) -> list[Change]:
        """Return all that has changed in the student's copies since the last call."""
        changes = [change for each in self._received for change in each.take_changes()]
        for each in self._received:
            each.drop_unused()
        self._received = [each for each in self._received if each.has_refillable_nodes]
        return changes

    def refill(self, key: int, path: str, sent: Any) -> None:
        """Give a node of the checker's original the parts that the student's copy has now."""
        nodes = self._originals[key]
        node = nodes.get(path)  # A class may give its copies parts that the original lacks.
        if state_of_tensor(node):
            set_tensor_state(node, sent)
        elif _is_sent_whole(node):
            overwrite(node, sent)
        elif _has_parts_to_set(node):
            usable = {name: part for name, part in sent.items() if _is_usable(part, nodes)}
            parts = {name: self._rebuilt(part, nodes) for name, part in usable.items()}
            _set_parts(node, list(sent), parts)

    def _rebuilt(self, sent: tuple[str, Any], nodes: dict[str, Any]) -> Any:
        """Undo `Received._sendable`."""
        word, content = sent
        if word == NODE:
            return nodes.get(content)
        if word == NEW_TENSOR:
            return new_tensor(*content)
        if word == LENT:
            return self._resolve(content)
        if word == CONTAINER and isinstance(content, dict):
            return {key: self._rebuilt(item, nodes) for key, item in content.items()}
        if word == CONTAINER:
            items = [self._rebuilt(item, nodes) for item in content]
            return tuple(items) if isinstance(content, tuple) else items
        return content


def _is_usable(sent: tuple[str, Any], nodes: dict[str, Any]) -> bool:
    word, content = sent
    return word != NODE or content in nodes


def _set_parts(node: Any, names: list, parts: dict) -> None:
    """Give a node the parts of these `names`, and no others. Some may be missing from `parts`."""
    if isinstance(node, MutableSequence):
        while node:  # An `array.array` has no `clear`.
            node.pop()
        node.extend(map(parts.get, names))  # An item that could not be sent still takes its place.
        return
    for name, slot in _slots(node).items():
        if name in parts:
            slot.__set__(node, parts.pop(name))
        elif name not in names and hasattr(node, name):
            slot.__delete__(node)
    # An object's other attributes are set through its `__dict__`, just as a mapping's items are.
    mapping = node if isinstance(node, MutableMapping) else getattr(node, "__dict__", {})
    # The items are put in one by one, as their order may matter, and `Counter.update` would add.
    items = dict(mapping) | parts
    mapping.clear()
    for name in filter(items.__contains__, names):
        mapping[name] = items[name]


def _nodes_of(value: Any, lent: Collection[int] = ()) -> dict[str, Any]:
    """Return an object and all that it holds, by their paths.

    Numbers and texts are left out. So are proxies and, on their owner's side, the objects that they
    stand for, whose `id`s are `lent`.
    """
    found = {"": value}
    seen = {id(value), *lent}
    pending = deque([""])
    while pending:
        path = pending.popleft()
        for name, part in _parts(found[path]).items():
            is_node = type(part) not in PLAIN_TYPES and not isinstance(part, Reference)
            if is_node and id(part) not in seen:
                seen.add(id(part))
                found[f"{path}/{name!r}"] = part
                pending.append(f"{path}/{name!r}")
    return found


def _state(parts: Any) -> bytes:
    """Return bytes that differ if the parts do."""
    with suppress(Exception):  # A closed file cannot be pickled, nor a table of lambdas.
        return pickle.dumps(parts)
    return b""


def _can_be_refilled(node: Any) -> bool:
    return bool(state_of_tensor(node)) or _is_sent_whole(node) or _has_parts_to_set(node)


def _is_sent_whole(value: Any) -> bool:
    """An array, a table or a set is sent whole. A list, a dict or an object goes part by part."""
    has_parts = isinstance(value, MutableSequence | MutableMapping | tuple)
    return is_synchronised(value) and not has_parts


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

    A class with a hash of its own, such as Path, is immutable, and only caches things there. A
    dataclass may have a hash all the same.
    """
    kind = type(value)
    is_immutable = kind.__hash__ not in (None, object.__hash__) and not is_dataclass(kind)
    if is_immutable or isinstance(value, MutableMapping):
        return {}
    slots: dict[str, MemberDescriptorType] = {}
    for base in kind.__mro__:
        members = vars(base)
        if "__slots__" in members:
            slots |= {n: m for n, m in members.items() if isinstance(m, MemberDescriptorType)}
    return slots


def _parts(value: Any) -> dict:
    """Return a value's items or attributes, under their places or their names."""
    if isinstance(value, MutableSequence | tuple):
        return dict(enumerate(value))
    if isinstance(value, MutableMapping):
        return dict(value)
    # A tensor's state is sent in place of its attributes.
    if state_of_tensor(value) or not _has_parts_to_set(value):
        return {}
    in_slots = {name: getattr(value, name) for name in _slots(value) if hasattr(value, name)}
    return in_slots | getattr(value, "__dict__", {})


def _is_plain(value: Any) -> bool:
    """Say whether a value can be copied to the checker whole, with no proxy in it."""
    if type(value) in (list, tuple, set):
        return all(map(_is_plain, value))
    if type(value) is dict:
        return _is_plain(list(value.items()))
    if type(value) is np.ndarray and value.dtype.hasobject:
        return _is_plain(value.tolist())
    return type(value) in PLAIN_TYPES or isinstance(value, np.generic) or _is_sent_whole(value)
