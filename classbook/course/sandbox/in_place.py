"""The copied values that code can change in place, and how to make one copy equal to another."""

from collections.abc import ItemsView, KeysView, ValuesView
from typing import Any

import numpy as np

from .stateful import is_stateful, set_state, state_of


class ContainerCopy:
    """The checker's copy of a student's special container, whose original has its methods."""

    original: Any

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "original":
            raise AttributeError(name)
        return getattr(self.original.reference, name)


def is_plain_container(value: Any) -> bool:
    """A student's own subclass of a list, a dict or a set is not copied, as it has methods."""
    if isinstance(value, tuple | ContainerCopy | KeysView | ValuesView | ItemsView):
        return True
    is_container = isinstance(value, list | dict | set | frozenset)
    return is_container and type(value).__module__ in ("builtins", "collections")


def is_synchronised(value: Any) -> bool:
    """Say whether `sharing.py` carries back what the other side changes in a copy of this value.

    Other objects, such as a deque, a tensor or an estimator, are watched by `pickled.py`.
    """
    if isinstance(value, np.ndarray) or is_stateful(value) or is_plain_container(value):
        return True
    return type(value).__module__.startswith(("scipy.sparse", "pandas"))


def overwrite(old: Any, new: Any) -> None:
    """Give `old` the contents of `new`, where that can be done in place."""
    if isinstance(old, np.ndarray) and isinstance(new, np.ndarray):
        if old.flags.writeable and old.size == new.size:
            if old.shape != new.shape and old.flags.forc:  # It was reshaped in place.
                old.resize(new.shape, refcheck=False)
            old[...] = new.reshape(old.shape)
    elif isinstance(old, dict) and isinstance(new, dict):
        old.clear()
        old.update(new)
    elif type(old) is not type(new) or isinstance(old, tuple | frozenset | KeysView):
        return
    elif is_stateful(old):
        set_state(old, state_of(new))
    else:  # A list, a set, a table and a sparse matrix can each be made anew from another.
        old.__init__(new)
