"""What goes to a terminal: results, messages, and progress bars, which show nowhere else."""

import logging
import sys
from collections.abc import Iterable
from typing import Any

from classbook.files import printable

QUIET_SECONDS = 1  # Work that ends sooner shows no bar.


def say(text: str) -> None:
    """Print words for a person to read."""
    print(printable(text))


def emit(data: str) -> None:
    """Write data to standard output: exactly as it is, unless that is a terminal."""
    sys.stdout.write(printable(data) if sys.stdout.isatty() else data)


def progress(steps: Iterable | None, doing: str, total: float | None = None) -> Any:
    """Return a bar to iterate over or, with no steps, to `update` inside a `with` block."""
    from tqdm import tqdm

    return tqdm(steps, doing, total, leave=False, disable=None, delay=QUIET_SECONDS)


class MessageHandler(logging.Handler):
    """Writes each message to stderr on a line of its own, above any bar."""

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        tqdm.write(printable(self.format(record)), file=sys.stderr)
