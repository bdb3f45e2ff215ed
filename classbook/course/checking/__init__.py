"""Declaring an assignment's checks, and running them. Students get a copy, which needs only NumPy.

Keys hold checks that import the names below, so none of them may go or change its meaning.
"""

from .declaring import Remark, check, problem
from .failures import NO_RETURN, NOT_WRITTEN, Crash, Mistake, OutOfTime, crash, feedback, show

__all__ = [
    "NOT_WRITTEN",
    "NO_RETURN",
    "Crash",
    "Mistake",
    "OutOfTime",
    "Remark",
    "check",
    "crash",
    "feedback",
    "problem",
    "show",
]
