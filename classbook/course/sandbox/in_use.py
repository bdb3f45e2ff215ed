"""Whether any code still uses an object that the link watches.

Every message compares the watched objects with their last state, so there must not be many. But a
change matters only while both sides use their copies. Lists and dicts take no weak references, so
their references are counted instead.
"""

import sys
from typing import Any

import numpy as np


def is_in_use(value: Any) -> bool:
    """Say whether anything but the table that holds a value refers to it, or to its memory.

    Pass the value straight from that table, since a variable would be a reference too.
    """
    # Python's versions count a function's arguments differently, so a new object sets the bar.
    unused = [object()]
    if sys.getrefcount(value) > _references_to(unused[0]):
        return True
    if isinstance(value, np.ndarray):
        return value.base is not None and is_in_use(value.base)
    is_sparse = type(value).__module__.startswith("scipy.sparse")
    return is_sparse and hasattr(value, "data") and is_in_use(value.data)


def _references_to(value: Any) -> int:
    return sys.getrefcount(value)
