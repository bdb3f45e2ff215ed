"""Progress bars, which show on a terminal and nowhere else."""

from collections.abc import Iterable
from typing import Any

QUIET_SECONDS = 1  # work that ends sooner shows no bar


def progress(steps: Iterable | None, doing: str, total: float | None = None) -> Any:
    """Return a bar to iterate over or, with no steps, to `update` inside a `with` block."""
    from tqdm import tqdm

    return tqdm(steps, doing, total, leave=False, disable=None, delay=QUIET_SECONDS)
