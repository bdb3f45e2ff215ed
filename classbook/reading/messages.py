"""How warnings and errors list names and rows."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass

MOST_LISTED = 12


@dataclass(frozen=True)
class ColumnDoubt:
    """Some of a column's cells were read in a way that may not be what they mean."""

    column: str
    message: str
    is_gross: bool  # Their values are plainly wrong, as amounts in another currency are.


def warn(message: str) -> None:
    warnings.warn(message, stacklevel=3)


def some(values: Iterable[object], most: int = MOST_LISTED) -> str:
    """Return the first few values, with texts quoted and cut short."""
    values = list(values)
    shown = [repr(value[:40]) if isinstance(value, str) else str(value) for value in values[:most]]
    return ", ".join(shown) + f" and {len(values) - most:,} more" * (len(values) > most)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def rows_named(rows: list) -> str:
    return f"row{'s' * (len(rows) > 1)} {some(rows)}"
