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


class _Latest:
    seed: int | None = None


def seed_here(seed: int) -> None:
    """Seed this process's global generators: Python's, NumPy's, and PyTorch's if it is in use."""
    _Latest.seed = seed
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


def seeding_lines() -> list[str]:
    """Return Python that seeds the generators which have been drawn from, as they last were."""
    seed = _Latest.seed
    if seed is None:
        return []
    lines = []
    if random.getstate() != random.Random(seed).getstate():
        lines += ["import random", f"random.seed({seed})"]
    # NumPy's state starts with its seed, and the first draw changes that.
    if np.random.get_state(legacy=False)["state"]["key"][0] != seed:
        lines.append(f"np.random.seed({seed})")
    if "torch" in sys.modules:
        lines += ["import torch", f"torch.manual_seed({seed})"]
    return lines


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
