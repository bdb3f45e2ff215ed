"""Numbers as people write them: digits, with affixes of sign, currency and scale around them.

The affixes of `- $220.00` are spelt `- $#`, and those of `85 kg` are `# kg`.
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
    # A formula that failed leaves these.
    *("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
    "0000-00-00",  # This is MySQL's blank date. Any time may follow it.
}
USUAL_BLANKS = ("", "?", "NA", "N/A", "NULL", "null", "None")
MAX_LENGTH = 400  # No number is longer, as the largest float has 309 digits.
# Once this many more cells point to one decimal mark than to the other, that settles it.
CLEAR_LEAD = 50

_CURRENCY_CODES = (
    "AED|ARS|AUD|BDT|BGN|BRL|CAD|CHF|CLP|CNY|COP|CZK|DKK|EGP|EUR|GBP|HKD|HUF|IDR|ILS|INR|ISK|JPY|"
    "KES|KRW|MXN|MYR|NGN|NOK|NZD|PEN|PHP|PKR|PLN|RMB|RON|RUB|SAR|SEK|SGD|THB|TRY|TWD|UAH|USD|VND|ZAR"
)
_DOLLARS = r"(?:US|CA?|AU?|NZ|HK|MX|NT|R|S)?\$"
_CURRENCY = rf"{_DOLLARS}|[€£¥₹₩₽₺₪₫₴₦₱฿]|{_CURRENCY_CODES}|zł|Kč|(?:kr|Rs)\.?"
_SYMBOLS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
_POWERS = {"": 0, "%": -2, "k": 3, "K": 3, "M": 6, "mn": 6, "B": 9, "bn": 9}
_MONEY_POWERS = _POWERS | {"m": 6, "b": 9}  # With no currency, these are metres or bits.
# Each way of writing a sign has its factor. CR and DR are credit and debit.
_SIGN_FACTORS = {"": 1, "+": 1, "CR": 1, "-": -1, "+-": -1, "()": -1, "DR": -1}
# Codes such as #1001 and CAD-1001, and the grade 2-, only look like amounts.
_NOT_AN_AMOUNT = r".*#|[A-Z]{3}-?\d+$|\d-$"
_NO_CENTS = re.compile(r"[.,/]-+(?=\D*$)")  # Amounts such as 450.- and 450/- are not negative.
_GROUPERS = {mark: ".,'\u2019 \xa0\u202f".replace(mark, "") for mark in ".,"}
_TO_DIGITS = {mark: str.maketrans(mark, ".", _GROUPERS[mark]) for mark in ".,"}


def _number_pattern(decimal: str) -> re.Pattern:
    grouper = f"[{_GROUPERS[decimal]}]"
    # Indian grouping, as in 1,23,456, goes only with a decimal point. The "0" is a harmless filler.
    lakhs = rf"[1-9]\d?(?:{grouper}\d\d)+{grouper}\d{{3}}" if decimal == "." else "0"
    whole = rf"(?:[1-9]\d{{0,2}}(?:{grouper}\d{{3}})+|{lakhs}|\d+)"
    digits = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"
    # The three groups are the prefix, the digits and the suffix. A prefix may end in a dot, as
    # "Rs." does, and a suffix in a power, as "m2" does.
    return re.compile(
        rf"(?!{_NOT_AN_AMOUNT})(\D*?(?:[a-z]\.)?)({digits})(\D*|\D*[a-z][23])", re.ASCII
    )


_NUMBER = {mark: _number_pattern(mark) for mark in ".,"}
# Most numbers are as plain as this, and are recognised ten times sooner by it.
_BARE_NUMBER = re.compile(r"-?[0-9]{1,20}(?:\.[0-9]{1,20})?")


class Affixes(NamedTuple):
    """What stands around a number's digits."""

    sign: str  # This is one of _SIGN_FACTORS.
    power: int  # The digits are multiplied by ten to this power.
    currency: str

    def apply(self, digits: float) -> float:
        """Return the digits' value with this sign and scale."""
        signed = _SIGN_FACTORS[self.sign] * digits
        # A negative power divides, as a float cannot hold 0.01 exactly.
        return signed * 10 ** max(0, self.power) / 10 ** max(0, -self.power)


def split_number(cell: str, decimal: str) -> tuple[float, str]:
    """Return a cell's digits, and their affixes; or NaN and "" if it has no one number."""
    found = len(cell) <= MAX_LENGTH and _NUMBER[decimal].fullmatch(_NO_CENTS.sub("", cell))
    if not found:
        return nan, ""
    return float(found[2].translate(_TO_DIGITS[decimal])), f"{found[1]}#{found[3]}"


@lru_cache(1024)
def read_affixes(affixes: str) -> Affixes | None:
    """Return what some affixes do to their digits, or None if any is unknown."""
    # A bare dollar sign says less than a code beside it, as in "AUD $5".
    currency = max(reversed(re.findall(_CURRENCY, affixes)), key=lambda c: c != "$", default="")
    bare = "".join(re.sub(_CURRENCY, "", affixes).split()).replace("\u2212", "-")
    # The groups are a sign before the digits, a scale such as k or %, and a sign after them.
    if not (found := re.fullmatch(r"([-+(]*)#(.*?)([-)]?|(?i:[CD]R\.?))", bare)):
        return None
    sign = found[1] + found[3].upper().rstrip(".")
    power = (_MONEY_POWERS if currency else _POWERS).get(found[2])
    known = sign in _SIGN_FACTORS and power is not None
    return Affixes(sign, power or 0, _SYMBOLS.get(currency, currency)) if known else None


def read_number(cell: str, decimal: str) -> float:
    """Return the value, or NaN if the cell is no number."""
    digits, spelt = split_number(cell, decimal)
    return affixes.apply(digits) if (affixes := read_affixes(spelt)) else nan


def is_number(cell: str, marks: str = ".,") -> bool:
    """Say whether a cell is a number with any of these decimal marks."""
    if "." in marks and _BARE_NUMBER.fullmatch(cell):
        return True
    return any(read_affixes(split_number(cell, mark)[1]) for mark in marks)


def is_blank(cell: str) -> bool:
    """Say whether a cell is empty, or is one of the usual words for a blank."""
    return cell[:10].lower() in BLANKS


def plain_values(text: pa.Array, decimal: str, missing: Sequence[str] = ()) -> np.ndarray:
    """Parse a column of bare numbers with Arrow, which is many times faster than `read_number`.

    Raise ValueError if any cell is more than a finite number's bare digits, or a usual blank.
    """
    blank = pc.is_in(text, pa.array([*USUAL_BLANKS, *missing], text.type))
    if pc.any(blank).as_py():
        text = pc.if_else(blank, None, text)
    if decimal == ",":
        # A dot may set off thousands here. It becomes "?", so that the cast below fails.
        text = pc.replace_substring(pc.replace_substring(text, ".", "?"), ",", ".")
    text[:20].cast(pa.float64())  # A few cells go first, as Arrow is slow to fail on a column.
    values = text.cast(pa.float64()).to_numpy(zero_copy_only=False)
    if np.isinf(values).any():
        raise ValueError("a number is infinite")
    return values.copy()


def usual_decimal(delimiter: str) -> str:
    """Spreadsheets part cells by semicolons where the comma is the decimal mark."""
    return "," if delimiter == ";" else "."


def choose_decimal(
    cells: Iterable[tuple[int, str]], delimiter: str, source: str, known: str | None = None
) -> str:
    """Return the decimal mark that the cells point to, or else the `known` one.

    Each cell comes with its row. `1,234` alone points to neither mark.
    """
    usual = usual_decimal(delimiter)
    lead = 0
    doubtful = []
    for row, cell in cells:
        if "." in cell or "," in cell:
            fits_dot = is_number(cell, ".")
            fits_comma = is_number(cell, ",")
            if fits_dot and fits_comma and usual not in cell:
                doubtful.append((row, cell))
            lead += fits_dot - fits_comma
            if abs(lead) >= CLEAR_LEAD:
                break
    if lead:
        return "." if lead > 0 else ","
    if doubtful and not known:
        raise InputError(
            f"{source}, row {doubtful[0][0]}: the mark in {doubtful[0][1]!r} may set off "
            "decimals or thousands. Name the decimal mark with --decimal . or --decimal ,"
        )
    return known or usual
