"""Rows that are not data: empty ones, more of the header, the header again, and totals."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_list_like, is_numeric_dtype

from classbook.errors import InputError
from classbook.reading.cells import SAMPLE_ROWS, as_text
from classbook.reading.frames import Table
from classbook.reading.layout import empty_rows
from classbook.reading.numbers import is_blank, is_number, to_numbers

EMPTY = "an empty row"
TOTAL = re.compile(
    r"(?i)((\S+ ){0,2}(sub-?)?total(s|e|es)?( \S+)?|sum(me)?|gesamt|mean|average|合计|合計):?"
)
LEADING = 8  # columns that are looked at; the signs of such a row show early
MOSTLY = 0.7  # of a column's cells show what is usual in it
MOST_SUBHEADINGS = 3
UNLIKELY = 1e-3
QUALTRICS = '{"ImportId":'  # starts every cell in the last row of that service's header
FEWEST_SUMMED = 5  # with fewer rows, the last is their sum by chance too often


def mark_strays(table: Table) -> Iterator[tuple[pd.DataFrame, dict[str, list]]]:
    """Yield each chunk with its rows that are not data, by what they look like."""
    for number, (chunk, following) in enumerate(pairwise(chain(table.chunks, [None]))):
        assert chunk is not None
        yield chunk, _find(table, chunk, first=number == 0, last=following is None)


def _find(table: Table, chunk: pd.DataFrame, first: bool, last: bool) -> dict[str, list]:
    if table.documents or len(table.names) == 1:
        return {"the header again": _headers(table, chunk)}
    empty = empty_rows(chunk)
    leading = chunk.iloc[:, :LEADING]
    leading = leading.drop(empty) if len(empty) else leading
    found = {EMPTY: empty.tolist(), "the header again": _headers(table, chunk)}
    if len(leading) > 1:
        totals = _called_totals(chunk, leading, last)
        if first and last and not totals and _sums_the_rest(leading, table.decimal):
            totals = [leading.index[-1]]
        found["a row of totals"] = totals
    if first and table.header:
        found["a row of units, or more of the header"] = _subheadings(chunk, leading.index)
    return found


def _text_columns(frame: pd.DataFrame) -> list[pd.Series]:
    texts = (c for _, c in frame.items() if c.dtype == "str" or (c.dtype == "O" and not _lists(c)))
    return [column if column.dtype == "str" else as_text(column) for column in texts]


def _lists(column: pd.Series) -> bool:
    return any(map(is_list_like, column.head(SAMPLE_ROWS)))


def _headers(table: Table, chunk: pd.DataFrame) -> list:
    if not table.header or table.documents:
        return []
    spellings = [spell(name) for name in table.names for spell in (str, str.lower, str.upper)]
    texts = [pa.array(column.array) for column in _text_columns(chunk.iloc[:, :2])]
    suspects = [np.array(pc.is_in(cells, pa.array(spellings, cells.type))) for cells in texts]
    names, rows = [name.casefold() for name in table.names], []
    likely = chunk.index[np.any(suspects, axis=0)] if suspects else chunk.index[:0]
    for name in table.names[:LEADING] if len(likely) else ():  # a column may hold its own name
        cells = as_text(chunk.loc[likely, name]).str.casefold().str.split().str.join(" ")
        likely = likely[cells.isin([*names, ""])]
    for row in likely:
        cells = as_text(chunk.loc[row]).str.casefold()
        spelt = [" ".join(cell.split()) or name for cell, name in zip(cells, names, strict=True)]
        if spelt == names:
            rows.append(row)
        elif sorted(spelt) == sorted(names):
            raise InputError(
                f"{table.source}, row {row}: the header comes again, with the columns in another "
                "order. Put the columns of both parts in one order."
            )
    return rows


def _subheadings(chunk: pd.DataFrame, rows: pd.Index) -> list:
    """Return the first rows if they go on describing the columns, as units or questions do."""
    found: list = []
    for count, row in enumerate(rows[:MOST_SUBHEADINGS], 1):
        top = as_text(chunk.loc[row])
        if top.str.startswith(QUALTRICS).mean() > MOSTLY:
            return rows[:count].tolist()
        if _describes(top, chunk, rows[count:SAMPLE_ROWS]) and len(found) == count - 1:
            found.append(row)
    return found


def _describes(top: pd.Series, chunk: pd.DataFrame, later: pd.Index) -> bool:
    """Say whether a row has only words that no later row has, and those above numbers or above
    several columns of a few answers each."""
    if later.empty or is_number(top).any():
        return False
    words = top[~is_blank(top)]
    words = words if len(words) <= 2 * LEADING else pd.concat([words[:LEADING], words[-LEADING:]])
    below = [as_text(chunk.loc[later, name]) for name in words.index]
    if any((cells == word).any() for cells, word in zip(below, words, strict=True)):
        return False
    # By Good and Turing, a row has a new value as often as values have come only once.
    chance = np.prod(
        [(1 + (~cells.duplicated(keep=False)).sum()) / (1 + len(later)) for cells in below]
    )
    return chance < UNLIKELY or any(is_number(cells).mean() > MOSTLY for cells in below)


def _called_totals(chunk: pd.DataFrame, leading: pd.DataFrame, last: bool) -> list:
    """Return the rows that say "Total". Where it is an ordinary value, its rows are complete or
    hold other words."""
    for column in _text_columns(leading.iloc[:, :3]):
        values = column.array[column.array >= "A"].unique().tolist()  # letters sort after digits
        totals = [value for value in values if len(value) < 60 and TOTAL.fullmatch(value)]
        if not totals:
            continue
        rows = column.index[column.isin(totals)]
        if all(_is_bare(chunk, row) for row in rows):
            return rows.tolist()
        foot = last and rows.tolist() == [leading.index[-1]]
        if foot and column.iloc[-1].lower().rstrip("s:") in ("total", "grand total"):
            return rows.tolist()
    return []


def _is_bare(chunk: pd.DataFrame, row: int) -> bool:
    """Say whether a row has numbers and one word, and leaves blank what other rows fill."""
    cells = as_text(chunk.loc[row])
    numeric, blank = is_number(cells), is_blank(cells)
    if not numeric.any() or (~numeric & ~blank).sum() > 1:
        return False
    others = chunk.head(SAMPLE_ROWS).drop(row, errors="ignore")
    return any(is_blank(as_text(others[name])).mean() < 1 - MOSTLY for name in cells.index[blank])


def _sums_the_rest(leading: pd.DataFrame, decimal: str) -> bool:
    """Say whether most of the last row's numbers are the sums of their columns."""
    foot = to_numbers(as_text(leading.iloc[-1]), decimal).dropna()
    sums = 0
    for name, total in foot.items():
        column = leading[name].iloc[:-1]
        above = column if is_numeric_dtype(column) else to_numbers(as_text(column), decimal)
        above = above.dropna().to_numpy(float)
        enough = np.count_nonzero(above) >= FEWEST_SUMMED and total != 0
        sums += bool(enough and total not in above and np.isclose(above.sum(), total, rtol=1e-4))
    return sums > 0 and 2 * sums >= len(foot)
