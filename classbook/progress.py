"""Progress bars, which show on a terminal and nowhere else."""

import logging
import sys
from collections.abc import Iterable
from typing import Any

QUIET_SECONDS = 1  # work that ends sooner shows no bar


def progress(steps: Iterable | None, doing: str, total: float | None = None) -> Any:
    """Return a bar to iterate over or, with no steps, to `update` inside a `with` block."""
    from tqdm import tqdm

    return tqdm(steps, doing, total, leave=False, disable=None, delay=QUIET_SECONDS)


class MessageHandler(logging.Handler):
    """Writes each message to stderr on a line of its own, above any bar."""

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        tqdm.write(self.format(record), file=sys.stderr)
