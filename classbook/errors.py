"""The error that the command line shows as one line, with no traceback."""

from collections.abc import Callable, Collection, Iterable
from functools import wraps
from typing import Any, TypeVar

# These are scikit-learn's names for some of our keywords.
ELSEWHERE = {"random_state": "seed", "pos_label": "positive", "scoring": "metric"}
F = TypeVar("F", bound=Callable)


class InputError(ValueError):
    """A mistake in a user's file or arguments. The message names the cause, and any remedy."""


class UnknownKeyword(InputError, TypeError):
    """Python's own error for this is a TypeError."""


def require_known(keywords: Iterable[str], known: Collection[str]) -> None:
    """Refuse a keyword that is not known, and suggest the nearest one that is."""
    for name in (name for name in keywords if name not in known):
        from difflib import get_close_matches

        [nearest] = get_close_matches(ELSEWHERE.get(name, name), known, 1, cutoff=0)
        raise UnknownKeyword(f"There is no keyword {name!r}. Did you mean {nearest!r}?")


def suggests_keywords(function: F) -> F:
    """Make a function answer a mistyped keyword with the nearest of those that it takes."""
    code = function.__code__
    known = set(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])

    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        require_known(keywords, known)
        return function(*arguments, **keywords)

    return checked  # type: ignore[return-value]
