"""A test file that was cut from a table after that table was oversampled.

Its synthetic rows are close to their originals, most of which training saw. So they are not scored.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import bdtrc

from classbook.classify.validation.coded import code_columns
from classbook.classify.validation.interpolation import interpolated_rows
from classbook.classify.validation.originals import synthetic_rows
from classbook.errors import InputError
from classbook.reading.messages import format_list
from classbook.reading.schema import Schema

# A class is inflated if its count would be improbable even at this multiple of its true share.
MIN_INFLATION = 1.3
MAX_CHANCE = 0.001


def synthetic_test_rows(
    rows: pd.DataFrame,
    labels: NDArray,
    schema: Schema,
    true_shares: list[tuple[Any, float]],
    is_unseen: NDArray,
) -> NDArray:
    """Mark the unseen rows that were made from others. Refuse the file if those cannot be found."""
    is_synthetic = np.zeros(len(labels), bool)
    inflated = _inflated_classes(labels[is_unseen], true_shares)
    if not inflated:
        return is_synthetic
    y, classes = pd.factorize(labels)
    columns = code_columns(rows, schema)
    inflated_numbers = pd.Index(classes).get_indexer(inflated).tolist()
    is_synthetic[synthetic_rows(rows, columns, y, inflated_numbers)] = True
    is_synthetic[interpolated_rows(columns, y, np.flatnonzero(~is_synthetic))] = True
    if inflated := _inflated_classes(labels[is_unseen & ~is_synthetic], true_shares):
        raise InputError(
            f"The training data was oversampled, and the test file too has far more rows of "
            f"{format_list(inflated)} than real data would. If it was split off afterwards, its "
            "rows were made from training's, and any score would be too good. Evaluate the whole "
            "table with no --test, or split it before you oversample. If every test row is real, "
            "fit a model, and evaluate that with --test and --independent."
        )
    return is_synthetic & is_unseen


def _inflated_classes(labels: NDArray, true_shares: list[tuple[Any, float]]) -> list:
    inflated = []
    for label, share in true_shares:
        count = np.count_nonzero(labels == label)
        # This is the chance of as many rows, or more.
        chance = bdtrc(count - 1, len(labels), min(MIN_INFLATION * share, 1))
        if chance < MAX_CHANCE:
            inflated.append(label)
    return inflated
