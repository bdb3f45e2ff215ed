"""Repeating on one side of the link a change that the other side has made to a value in place."""

from collections import defaultdict
from collections.abc import Callable, KeysView, Sequence
from typing import Any

import numpy as np

from .values import can_change

Encode = Callable[[Any], Any]  # Equal values give equal trees.


def update(old: Any, new: Any, encode: Encode) -> Any:
    """Give `old` the contents of `new`, in place where that can be done. Return what holds them."""
    if isinstance(old, np.ndarray) and isinstance(new, np.ndarray):
        if old.shape != new.shape or old.dtype != new.dtype or not old.flags.writeable:
            return new
        old[...] = new
    elif isinstance(old, dict) and isinstance(new, dict):
        entries = {key: update(old.get(key), value, encode) for key, value in new.items()}
        old.clear()
        old.update(entries)
    elif type(old) is not type(new) or not can_change(old) or isinstance(old, frozenset | KeysView):
        return new
    elif isinstance(old, list):
        old[:] = _updated_items(old, new, encode)
    elif isinstance(old, tuple):
        items = _updated_items(old, new, encode)
        return tuple(items) if type(new) is tuple else new  # A named tuple keeps its kind.
    elif isinstance(old, np.random.Generator):
        old.bit_generator.state = new.bit_generator.state
    else:  # A set, a table and a sparse matrix can each be made anew from another.
        old.__init__(new)
    return old


def _updated_items(old: Sequence, new: Sequence, encode: Encode) -> list:
    """An item that has only moved, as in a shuffle, is the same object in its new place."""
    if not any(map(can_change, old)):
        return list(new)
    old_texts = [repr(encode(item)) for item in old]
    new_texts = [repr(encode(item)) for item in new]
    # Each place of the new items has the place of the old item that it equals.
    sources = {n: n for n, text in enumerate(new_texts) if old_texts[n : n + 1] == [text]}
    displaced = defaultdict(list)
    for place, text in enumerate(old_texts):
        if place not in sources:
            displaced[text].append(place)
    for place, text in enumerate(new_texts):
        if place not in sources and displaced[text]:
            sources[place] = displaced[text].pop()

    unused = set(range(len(old))) - set(sources.values())
    items = []
    for place, item in enumerate(new):
        if place in sources:
            items.append(old[sources[place]])
        else:
            items.append(update(old[place], item, encode) if place in unused else item)
    return items
