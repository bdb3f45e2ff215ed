"""Typed rows as `group_copies` takes them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from classbook.search.folds import group_copies

GAPS = r"[\pZ\pP\s]+"


def find_copies(rows: pd.DataFrame, kinds: dict[str, str], y: NDArray) -> NDArray:
    """Number the rows. Texts are equal if they differ only in case, spaces and punctuation."""
    numbers = [name for name in kinds if kinds[name] == "number"]
    codes = [rows[numbers].to_numpy(float)]
    for name, kind in kinds.items():
        if kind == "category":
            codes.append(pd.factorize(rows[name])[0])
        elif kind == "text":  # a fraction, since texts do not repeat by the chance of their parts
            cells = pc.replace_substring_regex(pc.utf8_lower(pa.array(rows[name])), GAPS, "")
            codes.append(cells.to_pandas().factorize()[0] + 0.5)
    return group_copies(np.column_stack(codes), y)
