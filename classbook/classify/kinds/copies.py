"""Finding the typed rows that are copies of each other, and so must share a fold."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.kinds.encoding import Encoding
from classbook.search.folds import group_copies


def find_copies(rows: pd.DataFrame, kinds: dict[str, str], y: NDArray) -> NDArray:
    """Number the rows as `group_copies` does. Texts are copies if they have the same words."""
    if "text" in kinds.values():
        return group_copies(Encoding.learn(rows, kinds)[1], y)
    codes = [c if kinds[name] == "number" else pd.factorize(c)[0] for name, c in rows.items()]
    return group_copies(np.column_stack(codes).astype(float), y)
