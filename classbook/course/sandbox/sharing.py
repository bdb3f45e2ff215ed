"""Keeping the two sides' copies of arrays and containers alike, as if they were one object.

Each such object gets a key when it first crosses the link, and a container holds its items' keys.
So an array that is in two containers is one array on both sides, and one that is passed back is the
owner's original again. With each message go the contents of all that is new or has changed.

A tree is a value as `values.py` encodes it for JSON. To send a message, the link calls
`note_changes`, then `encode` on each value, and then `take_news`. The other side calls `receive`.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import is_
from typing import Any, NamedTuple

from .in_place import is_synchronised, overwrite
from .in_use import is_in_use
from .values import SCALARS, Codec

# An object is watched while both sides use it. The latest arguments and results are watched in any
# case, so that a side gets its own object back if the other returns it.
N_ALWAYS_WATCHED = 24
SHARED = "shared"  # A tree of this word and a key stands for a shared object.


@dataclass
class Copy:
    """This side's copy of an object, and what it held when both sides last agreed on it."""

    value: Any
    tree: Any = None
    item_keys: Sequence[int] = ()
    contents: list | None = None  # A container held these objects.

    def holds_the_same(self) -> bool:
        """Say whether this is a container that is unchanged, which is quicker than encoding it."""
        now = _contents(self.value)
        if now is None or self.contents is None or len(now) != len(self.contents):
            return False
        return all(map(is_, now, self.contents))


class News(NamedTuple):
    """What the other side must learn before it can read a message."""

    contents: list[tuple[int, Any]]  # Each key has its tree. An item comes before its container.
    latest: list[int]  # These are the keys of the last arguments and results.
    kept: list[int]  # These are the keys of all that is still watched.
    refills: Sequence[Any] = ()  # Each is the tree of a change to an object that went as a pickle.
    first_pickle: int = 0  # Of those objects, the ones with lower keys are no longer watched.


class SharedObjects:
    """One side's table of them."""

    def __init__(self, codec: Codec) -> None:
        self.has_updated = False  # The other side has changed an object that this side holds.
        self._codec = codec
        self._copies: dict[int, Copy] = {}
        self._keys: dict[int, int] = {}  # Each object's key is under its `id`.
        self._latest: list[int] = []
        self._unsent: list[tuple[int, Any]] = []
        self._last_key = 0

    def __getitem__(self, key: int) -> Any:
        return self._copies[key].value

    def note_changes(self) -> None:
        """Find the objects that this side has changed in place."""
        for key, before in list(self._copies.items()):
            if before.holds_the_same():
                continue
            # An object that now holds a new cycle cannot be copied, and is left as it was.
            with suppress(RecursionError):
                now = self._copy_of(before.value)
                self._keep(key, now)
                # A container has changed even if its tree is equal, as 1 and 1.0 are.
                if now.contents is not None or now.tree != before.tree:
                    self._unsent.append((key, now.tree))

    def encode(self, value: Any) -> Any:
        """Return the tree of an argument or a result, and watch it from now on."""
        if not is_synchronised(value):
            return self._codec.encode(value)
        key = self._key_of(value)
        others = [other for other in self._latest if other != key]
        self._latest = [*others, key]
        return [SHARED, key]

    def take_news(self) -> News:
        """Return what has been noted and encoded since the last message."""
        latest = self._latest[-N_ALWAYS_WATCHED:]
        pickled = self._codec.pickled_objects
        refills = list(map(self._codec.encode, pickled.take_changes()))
        self._drop_unused(self._held_by(latest))
        news = News(self._unsent, latest, list(self._copies), refills, pickled.first_key)
        self._unsent = []
        self._keep_only(news)
        return news

    def receive(self, news: News, trees: list) -> list:
        """Make this side's copies as the other's are, and return the message's values."""
        for key, tree in news.contents:
            value = self._codec.decode(tree)
            if key in self._copies:
                self.has_updated = True
                overwrite(self[key], value)
            else:
                self._keep(key, Copy(value))
        # This side's trees are not the sender's, which has other words for the objects it lends.
        for key, _ in news.contents:
            self._keep(key, self._copy_of(self[key]))
        self._codec.pickled_objects.forget_before(news.first_pickle)
        for tree in news.refills:
            self.has_updated = True
            self._codec.pickled_objects.refill(*self._codec.decode(tree))
        values = list(map(self._codec.decode, trees))
        self._keep_only(news)
        return values

    def forget(self) -> None:
        """Stop watching the objects so far. The other side follows, with the next message."""
        self._keep_only(News([], [], []))
        self._codec.pickled_objects.forget()

    def _drop_unused(self, spared: set[int]) -> None:
        """Drop the objects that this side no longer uses, which may leave their items unused."""
        # A container's key is usually above its items' keys. If not, those go with a later message.
        for key in sorted(self._copies.keys() - spared, reverse=True):
            if not is_in_use(self._copies[key].value):
                del self._copies[key]

    def _held_by(self, keys: list[int]) -> set[int]:
        """Return these keys, with those of their items at any depth."""
        found = set()
        pending = list(keys)
        while pending:
            key = pending.pop()
            if key in self._copies and key not in found:
                found.add(key)
                pending += self._copies[key].item_keys
        return found

    def _keep_only(self, news: News) -> None:
        """Stop watching every object that the news does not list as kept."""
        self._copies = {key: self._copies[key] for key in news.kept}
        self._keys = {id(copy.value): key for key, copy in self._copies.items()}
        self._latest = [key for key in news.latest if key in self._copies]

    def _key_of(self, value: Any) -> int:
        """Return an object's key. A new object gets the next one, and goes into the next news."""
        if id(value) not in self._keys:
            copy = self._copy_of(value)
            key = self._last_key + 1  # Its new items have just taken the keys before this one.
            self._keep(key, copy)
            self._unsent.append((key, copy.tree))
        return self._keys[id(value)]

    def _keep(self, key: int, copy: Copy) -> None:
        self._copies[key] = copy
        self._keys[id(copy.value)] = key
        self._last_key = max(self._last_key, key)

    def _copy_of(self, value: Any) -> Copy:
        """Return a record of what an object holds now. Items that can change appear as keys."""
        item_keys = []

        def encode_item(item: Any) -> Any:
            if type(item) in SCALARS or not is_synchronised(item):
                return self._codec.encode(item)
            item_keys.append(self._key_of(item))
            return [SHARED, item_keys[-1]]

        tree = self._codec.encode(value, encode_item)
        return Copy(value, tree, item_keys, _contents(value))


def _contents(value: Any) -> list | None:
    """Return the objects that a container holds, or None if the value is no container."""
    if isinstance(value, dict):
        return [*value, *value.values()]
    return list(value) if isinstance(value, list | tuple | set | frozenset) else None
