"""Hashes by which a row, or a text in it, is known again. Model files hold them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.util import hash_array

IGNORED = r"^((re|fwd?|aw): *)+|[\pZ\pP\s]+|\d+(?:[-:/t]\d+){2,}(?:\.\d+)?z?"
BLANK = hash_array(np.array([""], object))[0]


def canonical(numbers: NDArray) -> NDArray:
    """Return the numbers with one spelling for zero and one for NaN, as their bits are hashed."""
    return np.where(np.isnan(numbers), np.nan, numbers + 0.0)


def text_keys(rows: pd.DataFrame, kinds: dict[str, str]) -> list[NDArray]:
    """Return each text column's keys, which ignore case, spaces, punctuation, timestamps, "Re:"."""
    texts = (pa.array(rows[name]) for name in kinds if kinds[name] == "text")
    bare = (pc.replace_substring_regex(pc.utf8_lower(each), IGNORED, "") for each in texts)
    return [hash_array(each.to_numpy(zero_copy_only=False), categorize=False) for each in bare]


def fingerprints(rows: pd.DataFrame, kinds: dict[str, str], texts: list[NDArray]) -> NDArray:
    """Return n x keys: each row's own and then, if it has several columns, each of its texts'."""
    numbers = canonical(rows[[name for name in kinds if kinds[name] == "number"]].to_numpy(float))
    categories = [hash_array(rows[name].array) for name in kinds if kinds[name] == "category"]
    cells = np.column_stack(
        [hash_array(numbers.ravel()).reshape(numbers.shape), *categories, *texts]
    )
    places = hash_array(np.arange(cells.shape[1])) | np.uint64(1)  # so that columns do not commute
    return np.column_stack([hash_array(cells @ places), *texts * (len(kinds) > 1)])
