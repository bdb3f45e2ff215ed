"""The error that the command line shows as one line, with no traceback."""

from collections.abc import Collection, Iterable


class InputError(ValueError):
    """A mistake in a user's file or arguments. The message names the cause, and any remedy."""


class UnknownKeyword(InputError, TypeError):
    """Python's own error for this is a TypeError."""


def require_known(keywords: Iterable[str], known: Collection[str]) -> None:
    for name in (name for name in keywords if name not in known):
        from difflib import get_close_matches

        [nearest] = get_close_matches(name, known, 1, cutoff=0)
        raise UnknownKeyword(f"There is no keyword {name!r}. Did you mean {nearest!r}?")
