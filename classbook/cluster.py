"""Sending joblib's work to a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from classbook.errors import InputError

CONNECT_SECONDS = 5


def add_scheduler(parser: Any) -> None:
    """Add the --scheduler flag to a command."""
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run the searches on this Dask scheduler's workers"
    )


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Run the block's parallel work on the Dask scheduler at `address`, or here if it is None."""
    if address is None:
        yield
        return
    from joblib import parallel_config

    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: install classbook's `dask` extra.") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=2 * CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(f"The Dask scheduler at {address} has no workers.") from None
        with parallel_config(backend="dask"):
            yield
