"""Fitting on one thread, so that a model does not depend on the number of workers."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import scipy.linalg  # noqa: F401
import sklearn  # noqa: F401
from threadpoolctl import ThreadpoolController

# Finding the libraries' thread pools takes longer than a small fit, so it is done once. The
# imports above make sure that they have been loaded by then.
THREAD_POOLS = ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """Work quietly on one thread, where sums keep their order whatever the number of workers."""
    with warnings.catch_warnings(), THREAD_POOLS.limit(limits=1):
        warnings.simplefilter("ignore")
        yield
