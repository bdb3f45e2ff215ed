"""Numbers as people type them: either decimal mark, grouped thousands, currency and percent."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from classbook.errors import InputError

BLANKS = (
    *("", "?", "-", "--", "–", "—", ".", "na", "n/a", "nan", "nat", "null", "none", "<na>"),  # noqa: RUF001
    *("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),  # a formula that failed
)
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
    """Return the same values many times sooner, or raise ValueError if any cell is more than a
    finite number's bare digits or a usual blank."""
    text = pa.array(cells.array)
    blank = pc.is_in(text, pa.array([*_USUAL_BLANKS, *missing], text.type))
    if pc.any(blank).as_py():
        text = pc.if_else(blank, None, text)
    if decimal == ",":
        text = pc.replace_substring(pc.replace_substring(text, ".", "?"), ",", ".")
    text[:20].cast(pa.float64())  # Arrow is slow to fail on a whole column
    values = text.cast(pa.float64()).to_numpy(zero_copy_only=False)
    if np.isinf(values).any():
        raise ValueError("a number is infinite")
    return pd.Series(values.copy(), cells.index, copy=False)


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
