"""Repeating on one side of the link a change that the other side has made to a value in place.

The new contents alone cannot tell `params["W"] -= step`, which changes an array, from
`params["W"] = params["W"] - step`, which leaves it as it was. So the side that made the change also
says which of the value's parts are other objects than before.
"""

from collections.abc import KeysView, Mapping
from typing import Any

import numpy as np

from .values import can_change

Place = tuple[int, ...]  # These positions lead down through containers. The whole value has none.
Parts = dict[Place, Any]
# Each part that was not in its place before has its earlier place, or None if it is new.
Moves = Mapping[Place, Place | None]
SCALARS = {bool, int, float, str}


def parts_of(value: Any, place: Place = ()) -> Parts:
    """Return the objects in a value that can change, itself among them."""
    parts = {place: value}
    for position, item in enumerate(_items(value)):
        if type(item) not in SCALARS and can_change(item):
            parts |= parts_of(item, (*place, position))
    return parts


def _items(value: Any) -> Any:
    if isinstance(value, dict):
        return value.values()
    return value if isinstance(value, list | tuple) else ()


def moves_between(before: Parts, after: Parts) -> Moves:
    """Return where each of a value's parts has come from, unless it has stayed in its place."""
    places = {id(part): place for place, part in before.items()}
    moved = {place: part for place, part in after.items() if before.get(place) is not part}
    return {place: places.get(id(part)) for place, part in moved.items()}


def update(before: Parts, new: Any, moves: Moves, place: Place = ()) -> Any:
    """Give the earlier parts of a value the contents of `new`. Return the object for this place."""
    if type(new) in SCALARS or not can_change(new):
        return new
    source = moves.get(place, place)
    old = None if source is None else before.get(source)
    items = [update(before, item, moves, (*place, n)) for n, item in enumerate(_items(new))]
    if isinstance(new, tuple):
        return tuple(items) if type(new) is tuple else new  # A named tuple keeps its kind.
    if isinstance(new, list):
        target: Any = old if isinstance(old, list) else new
        target[:] = items
        return target
    if isinstance(new, dict):
        entries = dict(zip(new, items, strict=True))
        target = old if isinstance(old, dict) else new
        target.clear()
        target.update(entries)
        return target
    return _overwritten(old, new)


def _overwritten(old: Any, new: Any) -> Any:
    """Return `old` with the contents of `new`, or else `new` if that cannot be done in place."""
    if isinstance(old, np.ndarray) and isinstance(new, np.ndarray):
        if old.shape != new.shape or old.dtype != new.dtype or not old.flags.writeable:
            return new
        old[...] = new
    elif type(old) is not type(new) or isinstance(old, frozenset | KeysView):
        return new
    elif isinstance(old, np.random.Generator):
        old.bit_generator.state = new.bit_generator.state
    else:  # A set, a table and a sparse matrix can each be made anew from another.
        old.__init__(new)
    return old
