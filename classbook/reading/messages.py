"""How warnings and errors list names and rows."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass

MAX_LISTED = 12  # A longer list would bury the rest of its message.


@dataclass(frozen=True)
class ColumnDoubt:
    """Some of a column's cells were read in a way that may not be what they mean."""

    column: str
    message: str
    is_gross: bool  # Their values are plainly wrong, as amounts in another currency are.


def warn(message: str) -> None:
    """Warn the user, in the name of the code that called the caller."""
    warnings.warn(message, stacklevel=3)


def format_list(values: Iterable[object], most: int = MAX_LISTED) -> str:
    """Return the first few values, with texts quoted and cut short."""
    values = list(values)
    shown = [repr(value[:40]) if isinstance(value, str) else str(value) for value in values[:most]]
    if len(values) > most:
        return f"{', '.join(shown)} and {len(values) - most:,} more"
    return ", ".join(shown)


def plural(noun: str, count: int) -> str:
    """Return a noun in the form that suits a count, as "row" or "rows"."""
    return noun if count == 1 else f"{noun}s"


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, as in "1,200 rows"."""
    return f"{count:,} {plural(noun, count)}"


def rows_named(rows: list) -> str:
    """Return the first few rows' numbers, as in "rows 3, 7"."""
    return f"{plural('row', len(rows))} {format_list(rows)}"
