"""Numbers as people write them: digits, in a frame of sign, currency and scale.

The frame of `- $220.00` is `- $#`, and that of `85 kg` is `# kg`. A column has few different
frames, so each is read once.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from classbook.errors import InputError
from classbook.reading.cells import extract

BLANKS = (
    *("", "?", "-", "--", "–", "—", ".", "na", "n/a", "nan", "nat", "null", "none", "<na>"),  # noqa: RUF001
    *("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),  # a formula that failed
)
USUAL_BLANKS = ("", "?", "NA", "N/A", "NULL", "null", "None")
MAX_LENGTH = 400  # characters in a number; the largest float has 309 digits

_CODES = (
    "AED|ARS|AUD|BDT|BGN|BRL|CAD|CHF|CLP|CNY|COP|CZK|DKK|EGP|EUR|GBP|HKD|HUF|IDR|ILS|INR|ISK|JPY|"
    "KES|KRW|MXN|MYR|NGN|NOK|NZD|PEN|PHP|PKR|PLN|RMB|RON|RUB|SAR|SEK|SGD|THB|TRY|TWD|UAH|USD|VND|ZAR"
)
_CURRENCY = re.compile(
    rf"(?:US|CA?|AU?|NZ|HK|MX|NT|R|S)?\$|[€£¥₹₩₽₺₪₫₴₦₱฿]|{_CODES}|zł|Kč|(?:kr|Rs)\.?"
)
_SIGNS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
_POWERS = {"%": -2, "k": 3, "K": 3, "M": 6, "mn": 6, "B": 9, "bn": 9}
_MONEY_POWERS = _POWERS | {"m": 6, "b": 9}  # with no currency, these are metres or bits
_FRAME = re.compile(r"(?P<before>[-+(]?)#(?P<scale>.*?)(?P<after>[-)]?|(?i:[CD]R\.?))")


class Frame(NamedTuple):
    sign: int
    power: int  # of ten
    currency: str
    mark: str  # CR or DR, for a credit or a debit


@lru_cache(1024)
def read_frame(frame: str) -> Frame | None:
    """Return what a frame does to its digits, or None if it holds more than an amount may."""
    currencies = [_SIGNS.get(sign, sign) for sign in _CURRENCY.findall(frame)]
    bare = "".join(_CURRENCY.sub("", frame).split()).replace("\u2212", "-")
    if not (found := _FRAME.fullmatch(bare)):
        return None
    before, scale, after = found.groups()
    power = (_MONEY_POWERS if currencies else _POWERS).get(scale) if scale else 0
    marks = before + after.upper().rstrip(".")  # accountants write -432 as (432), or 432 DR
    if power is None or marks not in ("", "+", "CR", "-", "()", "DR"):
        return None
    sign = -1 if marks in ("-", "()", "DR") else 1
    return Frame(sign, power, "".join(currencies[-1:]), marks * marks.isalpha())


def split_numbers(cells: pd.Series, decimal: str) -> tuple[pd.Series, pd.Series]:
    """Return the value of each cell's digits, and their frame. Both are blank where a cell has no
    number, or several."""
    grouper = "[.,'\u2019 \xa0\u202f]".replace(decimal, "")
    lakhs = rf"[1-9]\d?(?:{grouper}\d\d)+{grouper}\d{{3}}" if decimal == "." else "0"
    whole = rf"(?:[1-9]\d{{0,2}}(?:{grouper}\d{{3}})+|{lakhs}|\d+)"
    digits = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"
    pattern = rf"^(?P<before>\D*?(?:[a-z]\.)?)(?P<digits>{digits})(?P<after>\D*[a-z][23]|\D*)$"
    found = extract(cells.where(cells.str.len() <= MAX_LENGTH), pattern)
    bare = found["digits"].str.replace(grouper, "", regex=True).str.replace(",", ".")
    values = bare.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    return pd.Series(values, cells.index), found["before"] + "#" + found["after"]


def apply_frames(values: pd.Series, frames: pd.Series, credit: int = 1) -> pd.Series:
    """Return the amounts, with NaN for a frame that is none. `credit` is the sign of CR."""
    codes, distinct = pd.factorize(frames)
    effects = [
        (np.nan, 0)
        if frame is None
        else (credit if frame.mark == "CR" else frame.sign, frame.power)
        for frame in [*map(read_frame, distinct.tolist()), None]  # a blank's code is -1
    ]
    sign, power = np.array(effects, float)[codes].T
    return sign * values * 10 ** power.clip(min=0) / 10 ** (-power).clip(min=0)


def to_numbers(cells: pd.Series, decimal: str) -> pd.Series:
    """Return the values, with NaN for every cell that is not a number."""
    with suppress(ValueError):
        return pd.Series(plain_values(pa.array(cells.astype("str").array), decimal), cells.index)
    return apply_frames(*split_numbers(cells, decimal))


def is_number(cells: pd.Series, decimal: str | None = None) -> pd.Series:
    """Say which cells are numbers with this decimal mark, or with either."""
    found = cells.str.contains("[0-9]")
    if not found.any():  # compiling the pattern takes longer than this
        return found
    marks = decimal or (".," if cells.str.contains("[.,]").any() else ".")
    return found & np.any([to_numbers(cells, mark).notna() for mark in marks], axis=0)


def is_blank(cells: pd.Series) -> pd.Series:
    return cells.str.lower().isin(BLANKS)


def plain_values(text: pa.Array, decimal: str, missing: Sequence[str] = ()) -> np.ndarray:
    """Return the values many times sooner than the whole grammar would, or raise ValueError if
    any cell is more than a finite number's bare digits or a usual blank."""
    blank = pc.is_in(text, pa.array([*USUAL_BLANKS, *missing], text.type))
    if pc.any(blank).as_py():
        text = pc.if_else(blank, None, text)
    if decimal == ",":
        text = pc.replace_substring(pc.replace_substring(text, ".", "?"), ",", ".")
    text[:20].cast(pa.float64())  # Arrow is slow to fail on a whole column
    values = text.cast(pa.float64()).to_numpy(zero_copy_only=False)
    if np.isinf(values).any():
        raise ValueError("a number is infinite")
    return values.copy()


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
