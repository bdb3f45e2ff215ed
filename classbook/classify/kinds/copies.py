"""Which typed rows must share a fold: copies of a row, and rows that share a text."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.fingerprints import BLANK, text_keys
from classbook.datasets.leaks import STOCK_TEXT
from classbook.search.folds import group_copies, join_groups


def find_copies(
    rows: pd.DataFrame, kinds: dict[str, str], y: NDArray, origins: NDArray | None = None
) -> NDArray:
    """Number the rows, with one number for those that are the same case, or repeat one origin."""
    if origins is not None:
        _, firsts, places = np.unique(origins, return_index=True, return_inverse=True)
        return find_copies(rows.iloc[firsts], kinds, y[firsts])[places]
    texts = text_keys(rows, kinds)
    copies = group_copies(as_codes(rows, kinds, texts), y)
    for keys in texts if len(kinds) > 1 else ():
        shared = group_copies(_fractions(keys)[:, None], y)
        stock = (np.bincount(shared)[shared] >= STOCK_TEXT) | (keys == BLANK)
        if np.bincount(shared[~stock], minlength=1).max() > 1:
            copies = join_groups(np.where(stock, len(y) + np.arange(len(y)), shared), copies)
    return copies


def as_codes(rows: pd.DataFrame, kinds: dict[str, str], texts: list[NDArray]) -> NDArray:
    """Return the rows as `group_copies` takes them, given the keys of their texts."""
    numbers = rows[[name for name in kinds if kinds[name] == "number"]].to_numpy(float)
    categories = [pd.factorize(rows[name])[0] for name in kinds if kinds[name] == "category"]
    return np.column_stack([numbers, *categories, *map(_fractions, texts)])


def _fractions(keys: NDArray) -> NDArray:
    """Unlike whole numbers, fractions are not taken to repeat by chance, and nor do texts."""
    return pd.factorize(keys)[0] + 0.5
