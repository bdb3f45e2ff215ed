"""Stand-ins for the exception classes of the process at the link's other end."""

import sys
from functools import cache
from typing import Any

from checking.failures import OutOfTime, Relayed


def lineage(kind: type[BaseException]) -> list[list[str]]:
    """Return the module and the name of an exception's class, and of each class above it."""
    return [[base.__module__, base.__name__] for base in kind.__mro__]


@cache
def exception_class(ancestors: tuple[tuple[str, str], ...]) -> type[Relayed]:
    """Return a class that an `except` takes for the one with this lineage.

    If this process has loaded that class, the new one inherits from it. Otherwise it inherits from
    a class that is made in the same way for the next ancestor. Of the classes in `checking`, only
    OutOfTime is inherited from, so that the student's code cannot raise the checks' `Mistake`.
    """
    bases: list[Any] = []
    for place, (module, name) in enumerate(ancestors):
        # The other process chose this name, so it must not set off an import, even a lazy one.
        known = vars(sys.modules[module]).get(name) if module in sys.modules else None
        is_error = isinstance(known, type) and issubclass(known, Exception | SystemExit)
        if known is OutOfTime or (is_error and not module.startswith("checking")):
            bases = [Relayed, known]
            break
        if place:
            bases = [exception_class(ancestors[place:])]
            break
    return type(ancestors[0][1], tuple(bases or [Relayed, Exception]), {})
