"""The last stage: a column's cells as numbers, categories or text."""

import unicodedata
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_numeric_dtype

from classbook.errors import InputError
from classbook.reading.cells import SPACES, as_text
from classbook.reading.frames import Table
from classbook.reading.messages import some, warn
from classbook.reading.numbers import is_blank, is_number, plain_numbers, to_numbers
from classbook.reading.options import DATE_ORDERS, Reading
from classbook.reading.times import choose_order, to_dates, to_durations


def convert(column: pd.Series, kind: str, table: Table, options: Reading) -> pd.Series:
    """Return categories and text as text, with "" for a blank. Return a "number" as floats with
    NaN for a blank, and likewise the seconds of a "date", "duration" or "stopwatch"."""
    if kind == "text":
        return as_text(column)
    if kind == "category":
        return _categories(column, options)
    if kind == "number" and is_numeric_dtype(column):
        values = pd.Series(column.to_numpy(float, na_value=np.nan), column.index)
        stray = column[np.isinf(values)].astype("str")
    else:
        if kind == "number" and column.dtype == "str":
            with suppress(ValueError):
                return plain_numbers(column, table.decimal, options.missing)
        cells = cells_of(column, options)
        values = _measure(cells, kind, table, options)
        unread = cells[~np.isfinite(values)]
        stray = unread[~is_blank(unread)]
    if len(stray):
        _report(stray, kind, table, mostly=len(stray) > values.count())
    return values


def cells_of(column: pd.Series, options: Reading) -> pd.Series:
    cells = as_text(column)
    return cells.mask(cells.isin(options.missing), "") if options.missing else cells


def category(cell: str, options: Reading) -> str:
    cell = cell.strip(SPACES)
    # Spreadsheets and programming languages each spell these two their own way.
    cell = cell.lower() if cell.lower() in ("true", "false") else cell
    return "" if cell in options.missing else unicodedata.normalize("NFC", cell)


def _categories(column: pd.Series, options: Reading) -> pd.Series:
    cells = pa.array(column if column.dtype == "str" else as_text(column))
    distinct = pc.unique(cells)
    spelt = pa.array([category(cell or "", options) for cell in distinct.to_pylist()], cells.type)
    if not spelt.equals(distinct):
        cells = spelt.take(pc.index_in(cells, distinct))
    return pd.Series(pd.array(cells, "str"), column.index, name=column.name, copy=False)


def _measure(cells: pd.Series, kind: str, table: Table, options: Reading) -> pd.Series:
    if kind == "number":
        return to_numbers(cells, table.decimal)
    if kind == "date":
        return to_dates(cells, options.date_order or choose_order(cells))
    return to_durations(cells, stopwatch=kind == "stopwatch")


def _report(stray: pd.Series, kind: str, table: Table, mostly: bool) -> None:
    """Name the cells that are not of their column's kind. Among dates and durations a few words,
    such as "never", are blanks. Among numbers they may be typing errors, so reading stops."""
    name, first = stray.name, stray.head(1)
    wanted = {"number": "finite number", "date": "date"}.get(kind, "duration, such as 0:45:00")
    where = f"{table.source}, row {stray.index[0]}: {some(first)}"
    fault = f"{where} is not a {wanted}, like the rest of column {name!r}."
    fault += f" Nor is {some(stray.unique()[1:])}." * (stray.nunique() > 1)
    if kind == "date" and any(to_dates(stray, order).count() for order in DATE_ORDERS):
        raise InputError(
            f"{where} does not fit column {name!r}, whose dates may have the day or the month "
            "first. Say which, with --date-order dmy or mdy."
        )
    if kind != "number" and not mostly:
        warn(f"{fault} Such a cell is read as a blank.")
        return
    remedy = f"Correct it, or pass --missing {some(first)} if it stands for a blank"
    if kind == "number" and is_number(first).all():
        remedy = f"The decimal mark in use is {table.decimal!r}; --decimal changes it"
    raise InputError(
        f"{fault} {remedy}. To train on the column as categories, pass --column '{name}=category'."
    )
