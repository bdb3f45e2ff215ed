"""The --group and --time columns, as the number per row that folds are made from."""

import numpy as np
import pandas as pd

from classbook.errors import InputError
from classbook.reading.cells import as_text
from classbook.reading.columns import guess_kind
from classbook.reading.frames import Table
from classbook.reading.messages import rows_named, some
from classbook.reading.numbers import is_blank
from classbook.reading.options import Reading
from classbook.reading.values import cells_of, convert


def read_groups(column: pd.Series, options: Reading) -> np.ndarray:
    """Return a number for each subject, however it is spelt. A blank is a subject of its own."""
    cells = cells_of(column, options)
    codes = pd.factorize(cells.str.casefold())[0]
    blank = is_blank(cells).to_numpy()
    codes[blank] = codes.max() + 1 + np.arange(blank.sum())
    return pd.factorize(codes)[0]


def read_times(column: pd.Series, table: Table, options: Reading) -> np.ndarray:
    kind = guess_kind(column, table, options, alone=True)
    if kind not in ("number", "dates", "duration"):
        raise InputError(
            f"--time needs dates or numbers, and column {column.name!r} holds "
            f"{some(as_text(column).unique(), 3)}."
        )
    times = convert(column, kind.replace("dates", "date"), table, options)
    if times.isna().any():
        blank = rows_named(times.index[times.isna()].tolist())
        raise InputError(f"{table.source}, {blank}: the time ({column.name!r}) is blank.")
    return times.to_numpy()
