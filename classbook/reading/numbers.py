"""Numbers as people write them: digits, in a frame of sign, currency and scale.

The frame of `- $220.00` is `- $#`, and that of `85 kg` is `# kg`.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import nan
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from classbook.errors import InputError

BLANKS = {
    *("", "?", "-", "--", "–", "—", ".", "na", "n/a", "nan", "nat", "null", "none", "<na>"),  # noqa: RUF001
    *("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),  # a formula that failed
    "0000-00-00",  # MySQL's blank date, with any time after it
}
USUAL_BLANKS = ("", "?", "NA", "N/A", "NULL", "null", "None")
MAX_LENGTH = 400  # of a number; the largest float has 309 digits
CLEAR_LEAD = 50  # of the cells that point to one decimal mark, over those for the other

_CODES = (
    "AED|ARS|AUD|BDT|BGN|BRL|CAD|CHF|CLP|CNY|COP|CZK|DKK|EGP|EUR|GBP|HKD|HUF|IDR|ILS|INR|ISK|JPY|"
    "KES|KRW|MXN|MYR|NGN|NOK|NZD|PEN|PHP|PKR|PLN|RMB|RON|RUB|SAR|SEK|SGD|THB|TRY|TWD|UAH|USD|VND|ZAR"
)
_CURRENCY = rf"(?:US|CA?|AU?|NZ|HK|MX|NT|R|S)?\$|[€£¥₹₩₽₺₪₫₴₦₱฿]|{_CODES}|zł|Kč|(?:kr|Rs)\.?"
_SIGNS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
_POWERS = {"": 0, "%": -2, "k": 3, "K": 3, "M": 6, "mn": 6, "B": 9, "bn": 9}
_MONEY_POWERS = _POWERS | {"m": 6, "b": 9}  # with no currency, these are metres or bits
_MARKS = {"": 1, "+": 1, "CR": 1, "-": -1, "+-": -1, "()": -1, "DR": -1}  # credit, and debit
_CODE = r".*#|[A-Z]{3}-?\d+$|\d-$"  # #1001, CAD-1001 or the grade 2-, which only look like amounts
_NO_CENTS = re.compile(r"[.,/]-+(?=\D*$)")  # as in 450.- or 450/-, which are not negative
_GROUPERS = {mark: ".,'\u2019 \xa0\u202f".replace(mark, "") for mark in ".,"}
_TO_DIGITS = {mark: str.maketrans(mark, ".", _GROUPERS[mark]) for mark in ".,"}


def _framed_digits(decimal: str) -> re.Pattern:
    grouper = f"[{_GROUPERS[decimal]}]"
    lakhs = rf"[1-9]\d?(?:{grouper}\d\d)+{grouper}\d{{3}}" if decimal == "." else "0"
    whole = rf"(?:[1-9]\d{{0,2}}(?:{grouper}\d{{3}})+|{lakhs}|\d+)"
    digits = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"
    return re.compile(rf"(?!{_CODE})(\D*?(?:[a-z]\.)?)({digits})(\D*|\D*[a-z][23])", re.ASCII)


_FRAMED = {mark: _framed_digits(mark) for mark in ".,"}


class Frame(NamedTuple):
    mark: str  # one of _MARKS
    power: int  # of ten
    currency: str

    def apply(self, digits: float) -> float:
        return _MARKS[self.mark] * digits * 10 ** max(0, self.power) / 10 ** max(0, -self.power)


def split_number(cell: str, decimal: str) -> tuple[float, str]:
    """Return the value of a cell's digits, and their frame; NaN and "" unless it has one number."""
    found = len(cell) <= MAX_LENGTH and _FRAMED[decimal].fullmatch(_NO_CENTS.sub("", cell))
    if not found:
        return nan, ""
    return float(found[2].translate(_TO_DIGITS[decimal])), f"{found[1]}#{found[3]}"


@lru_cache(1024)
def read_frame(frame: str) -> Frame | None:
    """Return what a frame does to its digits, or None if it holds more than an amount may."""
    currency = "".join(re.findall(_CURRENCY, frame)[-1:])
    bare = "".join(re.sub(_CURRENCY, "", frame).split()).replace("\u2212", "-")
    if not (found := re.fullmatch(r"([-+(]*)#(.*?)([-)]?|(?i:[CD]R\.?))", bare)):
        return None
    mark = found[1] + found[3].upper().rstrip(".")
    power = (_MONEY_POWERS if currency else _POWERS).get(found[2])
    known = mark in _MARKS and power is not None
    return Frame(mark, power or 0, _SIGNS.get(currency, currency)) if known else None


def read_number(cell: str, decimal: str) -> float:
    """Return the value, or NaN if the cell is no number."""
    digits, spelt = split_number(cell, decimal)
    return frame.apply(digits) if (frame := read_frame(spelt)) else nan


def is_number(cell: str, marks: str = ".,") -> bool:
    """Say whether a cell is a number with any of these decimal marks."""
    return any(read_frame(split_number(cell, mark)[1]) for mark in marks)


def is_blank(cell: str) -> bool:
    return cell[:10].lower() in BLANKS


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


def choose_decimal(
    cells: Iterable[tuple[int, str]], delimiter: str, source: str, known: str | None = None
) -> str:
    """Return the decimal mark that the cells, each with its row, point to; or else the `known`
    one. `1,234` alone points to neither."""
    usual = "," if delimiter == ";" else "."
    lead = 0
    doubtful = []
    for row, cell in cells:
        if "." in cell or "," in cell:
            dot = is_number(cell, ".")
            comma = is_number(cell, ",")
            doubtful += [(row, cell)] * (dot and comma and usual not in cell)
            if abs(lead := lead + dot - comma) >= CLEAR_LEAD:
                break
    if lead:
        return "." if lead > 0 else ","
    if doubtful and not known:
        raise InputError(
            f"{source}, row {doubtful[0][0]}: the mark in {doubtful[0][1]!r} may set off "
            "decimals or thousands. Name the decimal mark with --decimal . or --decimal ,"
        )
    return known or usual
