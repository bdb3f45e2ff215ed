"""Rows that are not data: empty ones, more of the header, the header again, and totals."""

import math
import re
from collections import Counter
from collections.abc import Collection, Container, Iterator
from contextlib import suppress
from itertools import chain, pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_list_like, is_string_dtype

from classbook.errors import InputError
from classbook.reading.cells import SAMPLE_ROWS, as_text, spell
from classbook.reading.frames import Table
from classbook.reading.numbers import is_blank, is_number, plain_values, read_number

EMPTY = "an empty row"
TOTAL = re.compile(
    r"(?i)((\S+ ){0,2}(sub-?)?total(s|e|es)?( \S+)?|sum(me)?|gesamt|mean|average|合计|合計):?"
)
# These are grades and ratings too, so they mark totals only among a table's last few rows.
AVERAGE = re.compile(r"(?i)mean|average")
FOOT_ROWS = 5
QUALTRICS = '{"ImportId":'  # This starts every cell in the last row of that service's header.
SURVEY_MONKEY = ("Response", "Open-Ended Response")  # SurveyMonkey puts these under its questions.
LEADING_COLUMNS = 8  # Only this many are looked at, as the signs of such a row show early.
USUAL_SHARE = 0.7  # This share of a column's cells shows what is usual in it.
MAX_SUBHEADINGS = 3  # No export that we know has more rows under its header.
MAX_CHANCE = 1e-3  # A row of data must be less likely than this to hold only new words.
MIN_SUMMED_ROWS = 5  # With fewer rows, the last is too often their sum by chance.


def mark_non_data_rows(
    table: Table, has_all_columns: bool, categories: Collection[Container[str]] = ()
) -> Iterator[tuple[pd.DataFrame, dict[str, list]]]:
    """Yield each chunk, and a dict from each sort of row that is not data to those rows' numbers.

    `has_all_columns` says that the table has its label too. Only then is a row under the header
    taken for more of the header just because its words come nowhere else: even its label is new.
    A word among a model's known `categories`, such as a rating of "average", marks no totals.
    """
    for number, (chunk, following) in enumerate(pairwise(chain(table.chunks, [None]))):
        assert chunk is not None
        is_first = number == 0
        is_last = following is None
        found = {"the header again": _headers(table, chunk)}
        if not table.documents and len(table.names) > 1:
            found[EMPTY] = empty_rows(chunk).tolist()
            rest = chunk.drop(found[EMPTY]) if found[EMPTY] else chunk
            if len(rest) > 1:
                totals = _called_totals(rest, is_last, categories)
                is_summed = (
                    is_first and is_last and not totals and _sums_the_rest(rest, table.decimal)
                )
                found["a row of totals"] = [rest.index[-1]] if is_summed else totals
            # Rows of units may follow the header, and each repeat of it. These are their places.
            tops = [0] if is_first and table.header else []
            tops += [rest.index.get_loc(row) + 1 for row in found["the header again"]]
            more = (
                _subheadings(rest.iloc[top : top + SAMPLE_ROWS], has_all_columns) for top in tops
            )
            found["a row of units, or more of the header"] = list(chain(*more))
        yield chunk, found


def empty_rows(chunk: pd.DataFrame) -> pd.Index:
    """Return the index of the rows in which every cell is blank."""
    places = np.arange(len(chunk))
    for _, column in chunk.items():
        cells = column if len(places) == len(chunk) else column.iloc[places]
        worded = is_string_dtype(cells.dtype) or cells.dtype == "category"
        blank = cells.isna() | (cells.isin([""]) if worded else False)
        if not len(places := places[blank.to_numpy()]):
            break
    return chunk.index[places]


def _texts(cells: pd.Series) -> list[str]:
    return ["[]" if is_list_like(cell) else spell(cell) for cell in cells.tolist()]


def _word_columns(chunk: pd.DataFrame, count: int) -> Iterator[pd.Series]:
    """Yield those of the first columns that may hold words."""
    for _, column in chunk.iloc[:, :count].items():
        if column.dtype == "str":
            yield column
        elif column.dtype == "O" and "[]" not in _texts(column[:SAMPLE_ROWS]):
            yield as_text(column)


def _headers(table: Table, chunk: pd.DataFrame) -> list:
    """Return the rows that repeat the header. Refuse a repeat with its names in another order."""
    # Under pandas' default names, 0, 1, 2 is a row like any other.
    if not table.header or table.documents or all(map(str.isdigit, table.names)):
        return []
    names = [name.casefold() for name in table.names]
    rows = []
    blank_patterns = set()
    for row in _likely_headers(table, chunk):
        pairs = zip(_texts(chunk.loc[row]), names, strict=True)
        spelt = [" ".join(cell.casefold().split()) or name for cell, name in pairs]
        if spelt == names:
            rows.append(row)
            blank_patterns.add(tuple(map(bool, _texts(chunk.loc[row]))))
        elif sorted(spelt) == sorted(names):
            raise InputError(
                f"{table.source}, row {row}: the header comes again, with the columns in another "
                "order. Put the columns of both parts in one order."
            )
    # A header is the same each time. Tick boxes hold their columns' names too, but vary by row.
    return rows if len(blank_patterns) == 1 else []


def _likely_headers(table: Table, chunk: pd.DataFrame) -> pd.Index:
    """Return the rows whose first cells are all names of columns, without looking at each row."""
    spellings = [case(name) for name in table.names for case in (str, str.lower, str.upper)]
    texts = [pa.array(column.array) for column in _word_columns(chunk, 2)]
    suspects = [np.array(pc.is_in(cells, pa.array(spellings, cells.type))) for cells in texts]
    if not np.any(suspects):
        return chunk.index[:0]
    likely = chunk.index[np.any(suspects, axis=0)]
    names = [name.casefold() for name in table.names]
    for name in table.names[:LEADING_COLUMNS]:  # One column may hold its own name as data.
        cells = as_text(chunk.loc[likely, name]).str.casefold().str.split().str.join(" ")
        likely = likely[cells.isin([*names, ""])]
    return likely


def _subheadings(head: pd.DataFrame, has_all_columns: bool) -> list:
    """Return the first rows if they go on describing the columns, as units or questions do."""
    count = 0
    for place in range(min(len(head), MAX_SUBHEADINGS)):
        top = _texts(head.iloc[place])
        if sum(cell.startswith(QUALTRICS) for cell in top) > USUAL_SHARE * len(top):
            return head.index[: place + 1].tolist()
        if count == place and _describes(top, head[place + 1 :], has_all_columns):
            count += 1
    return head.index[:count].tolist()


def _describes(top: list[str], later: pd.DataFrame, has_all_columns: bool) -> bool:
    """Say whether a row has only words that no later row has.

    They must stand above numbers, or above several columns of a few answers each.
    """
    if any(map(is_number, top)):
        return False
    if marked := [j for j, cell in enumerate(top) if cell in SURVEY_MONKEY]:
        return not any(top[j] in _texts(later.iloc[:, j]) for j in marked)
    worded = [j for j, cell in enumerate(top) if not is_blank(cell)]
    below = {
        j: Counter(_texts(later.iloc[:, j]))
        for j in worded[:LEADING_COLUMNS] + worded[-LEADING_COLUMNS:]
    }
    if any(top[j] in cells for j, cells in below.items()):
        return False
    # A column's chance of a value never seen before is about the share of its rows whose value came
    # only once (Good and Turing). The product is the chance that a row of data is new in them all.
    new = ((1 + [*cells.values()].count(1)) / (1 + len(later)) for cells in below.values())
    numbers = (sum(map(is_number, cells.elements())) for cells in below.values())
    return (has_all_columns and math.prod(new) < MAX_CHANCE) or any(
        n > USUAL_SHARE * len(later) for n in numbers
    )


def _called_totals(
    chunk: pd.DataFrame, is_last: bool, categories: Collection[Container[str]]
) -> list:
    """Return the rows that say "Total".

    That may be an ordinary value too. So such a row must hold no other word, and must leave blank
    what other rows fill. A last row that says "Total" or "Grand total" need leave nothing blank.
    """
    for column in _word_columns(chunk, 3):
        values = column.array[column.array >= "A"].unique().tolist()  # Letters sort after digits.
        totals = [value for value in values if len(value) < 60 and TOTAL.fullmatch(value)]
        totals = [value for value in totals if not any(value in known for known in categories)]
        above_foot = column.iloc[:-FOOT_ROWS] if is_last else column
        totals = [v for v in totals if not (AVERAGE.fullmatch(v) and above_foot.eq(v).any())]
        rows = column.index[column.isin(totals)].tolist() if totals else []
        is_at_foot = is_last and rows == [chunk.index[-1]]
        is_named = is_at_foot and totals[0].lower().rstrip("s:") in ("total", "grand total")
        is_named = is_named and _count_words(_texts(chunk.loc[rows[0]])) == 1
        if is_named or (rows and all(_is_bare(chunk, row) for row in rows)):
            return rows
    return []


def _count_words(cells: list[str]) -> int:
    return sum(not (is_number(cell) or is_blank(cell)) for cell in cells)


def _is_bare(chunk: pd.DataFrame, row: int) -> bool:
    """Say whether a row has numbers and one word, and leaves blank what other rows fill."""
    cells = _texts(chunk.loc[row])
    blank = [j for j, c in enumerate(cells) if is_blank(c)]
    if not any(map(is_number, cells)) or _count_words(cells) > 1:
        return False
    others = chunk[:SAMPLE_ROWS].drop(row, errors="ignore")
    return any(
        np.mean([*map(is_blank, _texts(others.iloc[:, j]))]) < 1 - USUAL_SHARE for j in blank
    )


def _sums_the_rest(chunk: pd.DataFrame, decimal: str) -> bool:
    """Say whether most of the last row's numbers are the sums of their columns."""
    foot = _numbers(chunk.iloc[-1, :LEADING_COLUMNS], decimal)
    sums = 0
    for j in np.flatnonzero(np.abs(foot) > 0):
        above = np.nan_to_num(_numbers(chunk.iloc[:-1, j], decimal))
        has_enough = np.count_nonzero(above) >= MIN_SUMMED_ROWS and foot[j] not in above
        sums += bool(has_enough and np.isclose(above.sum(), foot[j], rtol=1e-4))
    return sums > 0 and 2 * sums >= np.isfinite(foot).sum()


def _numbers(cells: pd.Series, decimal: str) -> np.ndarray:
    if cells.dtype.kind in "iuf":
        return cells.to_numpy(float, na_value=np.nan)
    if cells.dtype == "str":
        with suppress(ValueError):
            return plain_values(pa.array(cells.array), decimal)
    return np.array([read_number(cell, decimal) for cell in _texts(cells)])
