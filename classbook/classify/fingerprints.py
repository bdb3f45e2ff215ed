"""Hashes by which a row, or a text in it, is known again. Model files hold them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.util import hash_array

IGNORED = r"^((re|fwd?|aw): *)+|[\pZ\pP\s]+|\d+(?:[-:/t]\d+){2,}(?:\.\d+)?z?"
BLANK = hash_array(np.array([""], object))[0]


def text_keys(texts: pd.Series) -> NDArray:
    """Texts are equal if they differ only in case, spaces, punctuation, timestamps and "Re:"."""
    bare = pc.replace_substring_regex(pc.utf8_lower(pa.array(texts)), IGNORED, "")
    return hash_array(bare.to_numpy(zero_copy_only=False), categorize=False)


def fingerprints(rows: pd.DataFrame, kinds: dict[str, str]) -> NDArray:
    """Return n x keys: each row's own and then, if it has several columns, each of its texts'."""
    numbers = rows[[name for name in kinds if kinds[name] == "number"]].to_numpy(float)
    numbers = np.where(np.isnan(numbers), np.nan, numbers + 0.0)  # one zero, and one NaN
    texts = [text_keys(rows[name]) for name in kinds if kinds[name] == "text"]
    categories = [hash_array(rows[name].array) for name in kinds if kinds[name] == "category"]
    cells = np.column_stack(
        [hash_array(numbers.ravel()).reshape(numbers.shape), *categories, *texts]
    )
    places = hash_array(np.arange(cells.shape[1])) | np.uint64(1)  # so that columns do not commute
    return np.column_stack([hash_array(cells @ places), *texts * (len(kinds) > 1)])
