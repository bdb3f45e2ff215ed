"""Sparing scikit-learn a question about each array, which changes no result.

Since 1.9, it asks Narwhals whether each input is a data frame or a series. On the small arrays of a
check, that takes a quarter of the time, and the answer is always no.
"""

import sys
from collections.abc import Callable
from functools import wraps

import numpy as np

QUESTIONS = ("is_into_dataframe", "is_into_series")


def answer_at_once_for_arrays() -> None:
    """Change Narwhals in this process, if scikit-learn has loaded it."""
    module = sys.modules.get("narwhals.stable.v2.dependencies")
    for name in QUESTIONS:
        ask = getattr(module, name, None)
        if ask and not hasattr(ask, "__wrapped__"):
            setattr(module, name, _no_for_arrays(ask))


def _no_for_arrays(ask: Callable[[object], bool]) -> Callable[[object], bool]:
    @wraps(ask)
    def answer(value: object) -> bool:
        return type(value) is not np.ndarray and ask(value)

    return answer
