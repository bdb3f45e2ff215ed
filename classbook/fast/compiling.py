"""How every kernel is compiled.

Numba renews a kernel's cache only when its own file changes. After editing a kernel that
another file calls, as grow.py calls split.py, delete the folder's __pycache__.
"""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(cache: bool = True, **options: Any) -> Callable[[Callable], Callable]:
    """Compile on first use, to run without Python's lock, and keep the code for the next run."""

    def decorate(function: Callable) -> Callable:
        try:
            return njit(cache=cache, nogil=True, **options)(function)
        except RuntimeError:  # No folder is writable, so each process compiles for itself.
            return njit(nogil=True, **options)(function)

    return decorate
