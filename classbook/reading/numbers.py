"""Numbers as people type them: either decimal mark, grouped thousands, currency and percent."""

import numpy as np
import pandas as pd

from classbook.errors import InputError

BLANKS = ("", "?", "-", "--", "–", "—", ".", "na", "n/a", "#n/a", "nan", "null", "none", "<na>")  # noqa: RUF001
_ORNAMENTS = "[$€£¥%'’ \xa0\u202f]"  # noqa: RUF001
_MINUS = "\u2212"


def _pattern(decimal: str) -> str:
    grouper = "[.,'\u2019 \xa0\u202f]".replace(decimal, "")
    whole = f"([1-9][0-9]{{0,2}}({grouper}[0-9]{{3}})+|[0-9]+)"
    digits = f"({whole}([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][+-]?[0-9]+)?"
    return f"[+{_MINUS}-]?([$€£¥] ?-?)?{digits}([ \xa0]?[$€£¥%])?"


def is_blank(cells: pd.Series) -> pd.Series:
    return cells.str.lower().isin(BLANKS)


def is_number(cells: pd.Series, decimal: str | None = None) -> pd.Series:
    """Say which cells are numbers with this decimal mark, or with either."""
    return cells.str.fullmatch("|".join(f"({_pattern(mark)})" for mark in decimal or ".,"))


def to_numbers(cells: pd.Series, decimal: str) -> pd.Series:
    """Return the values, with NaN for every cell that is not a number."""
    plain = cells.where(is_number(cells, decimal))
    if plain.str.contains("[^0-9.eE+-]" if decimal == "." else "[^0-9eE+-]").any():
        plain = plain.str.replace("," if decimal == "." else ".", "").str.replace(",", ".")
        plain = plain.str.replace(_ORNAMENTS, "", regex=True).str.replace(_MINUS, "-")
        plain = plain.str.replace("^[+-]-", "-", regex=True)
    values = plain.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    return pd.Series(values / np.where(cells.str.endswith("%"), 100, 1), cells.index)


def choose_decimal(cells: pd.Series, delimiter: str, source: str) -> str:
    """Return the decimal mark that the cells point to. `1,234` alone points to neither."""
    marked = cells[cells.str.contains("[.,]")]
    dot, comma = is_number(marked, "."), is_number(marked, ",")
    lead = (dot & ~comma).sum() - (comma & ~dot).sum()
    if lead:
        return "." if lead > 0 else ","
    usual = "," if delimiter == ";" else "."
    doubtful = marked[dot & comma & ~marked.str.contains(usual, regex=False)]
    if len(doubtful):
        raise InputError(
            f"{source}, row {doubtful.index[0]}: the mark in {doubtful.iloc[0]!r} may set off "
            "decimals or thousands. Name the decimal mark with --decimal . or --decimal ,"
        )
    return usual
