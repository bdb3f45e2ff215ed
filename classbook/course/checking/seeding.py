"""Seeding the global generators, so that code which draws from them gives the same each time."""

import random
import re
import sys
from contextlib import suppress
from importlib import import_module
from types import ModuleType

import numpy as np

from .declaring import inside

IMPORTS_TORCH = re.compile(rb"(?m)^\s*(from|import) torch\b")


def seed_here(seed: int) -> None:
    """Seed this process's global generators: Python's, NumPy's, and PyTorch's if it is in use."""
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


@inside
def seed_inside(_: ModuleType, seed: int) -> None:
    """Do the same in the student's process."""
    seed_here(seed)


def seed_import(source: bytes) -> None:
    """PyTorch can be seeded only once it is loaded, so that is done first for code that uses it."""
    if IMPORTS_TORCH.search(source):
        with suppress(ImportError):
            import_module("torch")
    seed_here(0)
