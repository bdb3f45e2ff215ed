"""The --group and --time columns, as the number per row that folds are made from."""

from dataclasses import replace

import numpy as np
import pandas as pd

from classbook.errors import InputError
from classbook.reading.columns import Column
from classbook.reading.kinds import Date, Duration, Kind, Number, recognise
from classbook.reading.messages import rows_named, some


def read_groups(column: Column) -> np.ndarray:
    """Return a number for each subject, however it is spelt. A blank is a subject of its own."""
    places, cells = column.coded
    codes = pd.factorize(np.array([cell.casefold() for cell in cells], object))[0][places]
    blank = np.array([cell not in column.counts for cell in cells])[places]
    codes[blank] = codes.max() + 1 + np.arange(blank.sum())
    return pd.factorize(codes)[0]


def kind_of_times(column: Column) -> type[Kind]:
    kind = recognise(replace(column, alone=True))  # a count of the rows serves too
    if kind not in (Number, Date, Duration):
        raise InputError(
            f"--time needs dates or numbers, and column {column.name!r} holds "
            f"{some(column.coded[1], 3)}."
        )
    return kind


def read_times(column: Column, kind: Kind | None) -> np.ndarray:
    """The `kind` is the schema's, if that has one for the column."""
    if not isinstance(kind, Number | Date | Duration):
        kind = kind_of_times(column).learn(column)
    times = kind.parse(column)
    if np.isnan(times).any():
        blank = rows_named(column.chunk.index[np.isnan(times)].tolist())
        raise InputError(f"{column.source}, {blank}: the time ({column.name!r}) is blank.")
    return times
