"""Declaring an assignment's checks, and running them. Students get a copy, and need no classbook.

Keys hold checks that import the names below, so none of them may go or change its meaning.
"""

from .declaring import Remark, check, inside, picture, problem
from .failures import (
    NO_RETURN,
    NOT_WRITTEN,
    Crash,
    Forbidden,
    Mistake,
    OutOfTime,
    crash,
    feedback,
    show,
)
from .scripts import literal

__all__ = [
    "NOT_WRITTEN",
    "NO_RETURN",
    "Crash",
    "Forbidden",
    "Mistake",
    "OutOfTime",
    "Remark",
    "check",
    "crash",
    "feedback",
    "inside",
    "literal",
    "picture",
    "problem",
    "show",
]
