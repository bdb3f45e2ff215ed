"""Numbers as people type them: either decimal mark, grouped thousands, currency and percent."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from classbook.errors import InputError
from classbook.reading.frames import Columns, Table
from classbook.reading.options import is_wide

BLANKS = (
    *("", "?", "-", "--", "–", "—", ".", "na", "n/a", "nan", "nat", "null", "none", "<na>"),  # noqa: RUF001
    *("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),  # a formula that failed
)
SLAB = 500_000  # cells that are parsed together
_USUAL_BLANKS = ("", "?", "NA", "N/A", "NULL", "null", "None")
_CURRENCY = "[$€£¥₹]"
_ORNAMENTS = f"{_CURRENCY}|[%)'\u2019 \xa0\u202f]"
_MINUS = "\u2212"


def _pattern(decimal: str) -> str:
    grouper = "[.,'\u2019 \xa0\u202f]".replace(decimal, "")
    lakhs = f"[1-9][0-9]?({grouper}[0-9]{{2}})+{grouper}[0-9]{{3}}" if decimal == "." else "0"
    whole = f"([1-9][0-9]{{0,2}}({grouper}[0-9]{{3}})+|{lakhs}|[0-9]+)"
    digits = f"({whole}([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][+-]?[0-9]+)?"
    before, after = f"({_CURRENCY} ?)?", f"([ \xa0]?({_CURRENCY}|%))?"
    signed = f"[+{_MINUS}-]?({_CURRENCY} ?-?)?{digits}{after}"
    return rf"{signed}|{before}\({before}{digits}{after}\)"  # accountants write -432 as (432)


def is_blank(cells: pd.Series) -> pd.Series:
    return cells.str.lower().isin(BLANKS)


def is_number(cells: pd.Series, decimal: str | None = None) -> pd.Series:
    """Say which cells are numbers with this decimal mark, or with either."""
    digits = cells.str.contains("[0-9]")
    if not digits.any():  # compiling the pattern takes longer than this
        return digits
    return cells.str.fullmatch("|".join(f"({_pattern(mark)})" for mark in decimal or ".,"))


def to_numbers(cells: pd.Series, decimal: str) -> pd.Series:
    """Return the values, with NaN for every cell that is not a number."""
    with suppress(ValueError):
        return plain_numbers(cells.astype("str"), decimal)
    plain = cells.where(is_number(cells, decimal))
    if plain.str.contains("[^0-9.eE+-]" if decimal == "." else "[^0-9eE+-]").any():
        plain = plain.str.replace("," if decimal == "." else ".", "").str.replace(",", ".")
        plain = plain.str.replace(_ORNAMENTS, "", regex=True)
        plain = plain.str.replace(f"[({_MINUS}]", "-", regex=True)
        plain = plain.str.replace("^[+-]-", "-", regex=True)
    values = plain.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    return pd.Series(values / np.where(cells.str.contains("%", regex=False), 100, 1), cells.index)


def plain_numbers(cells: pd.Series, decimal: str, missing: Sequence[str] = ()) -> pd.Series:
    return pd.Series(plain_values(pa.array(cells.array), decimal, missing), cells.index, copy=False)


def plain_values(text: pa.Array, decimal: str, missing: Sequence[str] = ()) -> np.ndarray:
    """Return `to_numbers`' values many times sooner, or raise ValueError if any cell is more than
    a finite number's bare digits or a usual blank."""
    blank = pc.is_in(text, pa.array([*_USUAL_BLANKS, *missing], text.type))
    if pc.any(blank).as_py():
        text = pc.if_else(blank, None, text)
    if decimal == ",":
        text = pc.replace_substring(pc.replace_substring(text, ".", "?"), ",", ".")
    text[:20].cast(pa.float64())  # Arrow is slow to fail on a whole column
    values = text.cast(pa.float64()).to_numpy(zero_copy_only=False)
    if np.isinf(values).any():
        raise ValueError("a number is infinite")
    return values.copy()


def plain_columns(chunk: pd.DataFrame, table: Table, missing: Sequence[str]) -> Columns:
    """Return those columns of a wide chunk that hold only such numbers, parsed many at a time."""
    if not is_wide(*chunk.shape):
        return {}
    numbers = chunk.select_dtypes("number", exclude="timedelta")
    values = numbers.to_numpy(float, na_value=np.nan).T
    found = dict(compress(zip(numbers, values, strict=True), ~np.isinf(values).any(axis=1)))
    texts = chunk.select_dtypes("str") if table.typed else chunk
    digits, step = rf"^-?\d+([{table.decimal}]\d*)?([eE][+-]?\d\d?)?$", 1 + SLAB // len(chunk)
    for slab in (texts.iloc[:, j : j + step] for j in range(0, texts.shape[1], step)):
        cells = pa.array(slab.to_numpy(object).T.ravel(), pa.large_string(), from_pandas=True)
        blank = pc.is_in(cells, pa.array([*_USUAL_BLANKS, *missing, None], cells.type))
        plain = pc.or_kleene(blank, pc.match_substring_regex(cells, digits))
        whole = plain.to_numpy(zero_copy_only=False).reshape(-1, len(chunk)).all(axis=1)
        with suppress(ValueError):
            values = plain_values(cells.filter(whole.repeat(len(chunk))), table.decimal, missing)
            found.update(zip(slab.columns[whole], values.reshape(-1, len(chunk)), strict=True))
    return found


def choose_decimal(cells: pd.Series, delimiter: str, source: str, known: str | None = None) -> str:
    """Return the decimal mark that the cells point to, or else the `known` one. `1,234` alone
    points to neither."""
    marked = cells[cells.str.contains("[.,]")]
    dot, comma = is_number(marked, "."), is_number(marked, ",")
    lead = (dot & ~comma).sum() - (comma & ~dot).sum()
    if lead:
        return "." if lead > 0 else ","
    if known:
        return known
    usual = "," if delimiter == ";" else "."
    doubtful = marked[dot & comma & ~marked.str.contains(usual, regex=False)]
    if len(doubtful):
        raise InputError(
            f"{source}, row {doubtful.index[0]}: the mark in {doubtful.iloc[0]!r} may set off "
            "decimals or thousands. Name the decimal mark with --decimal . or --decimal ,"
        )
    return usual
