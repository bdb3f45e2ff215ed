"""The --group, --time and --weight columns, as a number for each row."""

from dataclasses import replace

import numpy as np
import pandas as pd

from classbook.errors import InputError
from classbook.reading.columns import Column
from classbook.reading.kinds import Date, Duration, Kind, Number, recognise
from classbook.reading.messages import format_list, rows_named


def read_cells(column: Column) -> np.ndarray:
    """Return the cells as text, with "" for any blank."""
    places, cells = column.coded
    # `counts` has only the cells that are not blank.
    return np.array([cell if cell in column.counts else "" for cell in cells], object)[places]


def number_subjects(cells: np.ndarray) -> np.ndarray:
    """Return each row's subject number, ignoring case. Each blank is a subject of its own."""
    places, names = pd.factorize(cells)
    codes = pd.factorize(np.array([n.casefold() for n in names], object))[0][places]
    blank = cells == ""
    codes[blank] = codes.max() + 1 + np.arange(blank.sum())
    return pd.factorize(codes)[0]


def kind_of_times(column: Column) -> type[Kind]:
    """Return the kind of the --time column, which must be one that has an order."""
    # `is_only_input` keeps the numbers 1, 2, 3, ... from being taken for an ID.
    kind = recognise(replace(column, is_only_input=True))
    if kind not in (Number, Date, Duration):
        raise InputError(
            f"--time needs dates or numbers, and column {column.name!r} holds "
            f"{format_list(column.coded[1], 3)}."
        )
    return kind


def read_times(column: Column, kind: Kind | None) -> np.ndarray:
    """Return each row's time. The `kind` is the schema's, if that has one for the column."""
    if not isinstance(kind, Number | Date | Duration):
        kind = kind_of_times(column).learn(column)
    times = kind.parse(column)
    if np.isnan(times).any():
        blank = rows_named(column.chunk.index[np.isnan(times)].tolist())
        raise InputError(f"{column.source}, {blank}: the time ({column.name!r}) is blank.")
    return times


def read_weights(column: Column) -> np.ndarray:
    """Return each row's weight. A blank or negative one is an error."""
    weights = Number.learn(column).parse(column)
    for fault, rows in (("blank", np.isnan(weights)), ("negative", weights < 0)):
        if rows.any():
            named = rows_named(column.chunk.index[rows].tolist())
            raise InputError(f"{column.source}, {named}: the weight ({column.name!r}) is {fault}.")
    return weights
