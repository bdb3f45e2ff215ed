"""How warnings and errors list names and rows."""

import warnings
from collections.abc import Iterable

MOST_LISTED = 12


class UnlikeTraining(UserWarning):
    """New cells were read, but differ from training's: in currency or clock, for one."""


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    warnings.warn(message, category, stacklevel=3)


def some(values: Iterable[object], most: int = MOST_LISTED) -> str:
    """Return the first few values, with texts quoted and cut short."""
    values = list(values)
    shown = [repr(value[:40]) if isinstance(value, str) else str(value) for value in values[:most]]
    return ", ".join(shown) + f" and {len(values) - most:,} more" * (len(values) > most)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def rows_named(rows: list) -> str:
    return f"row{'s' * (len(rows) > 1)} {some(rows)}"
