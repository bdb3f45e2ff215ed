"""Columns of numbers, and those that nearly are.

A cell's affixes are what stands around its digits, with # in their place: `85 kg` has `# kg`.
A bound is a cell such as <5, a scale is an ending such as k, and a stray is a cell that is no
number.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from classbook.errors import InputError
from classbook.reading.columns import Column
from classbook.reading.kinds.base import DECIDING_SHARE, MANY_NUMBERS, DoubtfulCell, Kind
from classbook.reading.numbers import is_number, read_affixes, read_number, split_number
from classbook.reading.options import Reading
from classbook.reading.spellings import TRUTHS, plain

SCALED = re.compile(r"[-+]?[\d.,]+ ?([kKMB]|[mb]n)")
BOUND = re.compile(r"([<>]=?|[≤≥]) ?([^<>≤≥]+)")
EXPONENT = re.compile(r"\d[eE]([-+]?\d{1,2})\b")
MIN_EXACT_VALUES = 3  # With fewer beside them, bounds such as <5 are the names of categories.
CELLS_PER_STRAY = 20  # One word in this many cells is a slip in any column of numbers.
MAX_DIFFERENT_WORDS = 3  # So few words stand for blanks, in however many cells they are.
CODED_DOLLARS = re.compile(r"[A-Z]{3} ?\$")
RUPEES = ("₹", "Rs", "Rs.")
CRORE = 10**7
UNIT = re.compile(r"[-+]?#\s*([^\s.,%$€£¥₹]{1,9})")


@dataclass(frozen=True)
class Number(Kind):
    """Amounts and measurements, with any sign, currency, scale or unit."""

    name = "number"
    wanted = "a finite number"
    is_quantity = True

    unit: str = ""  # This follows the numbers, as kg does.
    currency: str = ""
    several_currencies: bool = False  # Training had several, so another is no surprise.
    negative_credits: bool = False  # CR (credit) means minus, as the other amounts have no sign.
    scaled: bool = False  # A bare 12k or 12B is thousands or billions, and not a flat's number.
    truths: bool = False  # They ran from 0 to 1, so "no" and "yes" can stand for those.
    # In a model of format 3 or earlier, `--missing -999` covers that text, and not -999.0.
    missing_as_spelt: bool = False
    any_dollars: bool = False  # A model of format 4 took "AUD $5" for "$5", and so stored "$".

    @classmethod
    def fits(cls, column: Column) -> bool:
        if column.parsed is not None:  # A wide table's bare numbers are parsed beforehand.
            return True
        if column.raw.dtype == "category" or is_bool_dtype(column.raw):
            return False
        if is_numeric_dtype(column.raw):
            return True
        if column.plain_numbers is not None:
            return not _zeros_matter(column, column.plain_numbers)
        scaled = _is_scaled(column)
        if len(column.counts) > MANY_NUMBERS and _unit(column, scaled):
            return True
        return _holds_numbers(column, scaled) and not is_lettered(column)

    @classmethod
    def learn(cls, column: Column, peers: Sequence[Column] = ()) -> Kind:
        if column.plain_numbers is not None:
            ends = np.fmin.reduce(column.plain_numbers), np.fmax.reduce(column.plain_numbers)
            return cls(truths=bool(ends == (0, 1)))
        spelt = Counter(split_number(cell, column.decimal)[1] for cell in column.counts)
        found = [affixes for each, _ in spelt.most_common() if (affixes := read_affixes(each))]
        currency = next((affixes.currency for affixes in found if affixes.currency), "")
        scaled = _is_scaled(column)
        negative_credits = {affixes.sign for affixes in found} == {"", "CR"}
        if negative_credits and currency in RUPEES:
            _refuse_crores(column)
        return cls(
            unit=_unit(column, scaled),
            currency=currency,
            several_currencies=any(affixes.currency not in ("", currency) for affixes in found),
            negative_credits=negative_credits,
            scaled=scaled,
        )

    def measure(self, cell: str, options: Reading) -> float:
        """Return the number in one cell, or NaN if it is not written as this column's are."""
        if bound := BOUND.fullmatch(cell):
            return self._beyond(bound[1], bound[2], options)
        digits, spelt = split_number(cell.removesuffix(self.unit), options.decimal or ".")
        affixes = read_affixes(spelt)
        # A scale, as in 12B, counts only beside a currency, or if training had such scales.
        has_new_scale = affixes and affixes.power > 0 and not (self.scaled or affixes.currency)
        has_other_unit = self.unit and re.search("[A-Za-z]", spelt)
        if not affixes or has_new_scale or has_other_unit:
            return float(TRUTHS.get(plain(cell), "nan")) if self.truths else np.nan
        value = affixes.apply(digits)
        if self.negative_credits and affixes.sign == "CR":
            value = -value
        currency = "$" if self.any_dollars and CODED_DOLLARS.search(cell) else affixes.currency
        if self.currency and currency not in ("", self.currency):
            words = f"has {currency} among its {self.currency}, unconverted"
            raise DoubtfulCell(value, words, is_gross=not self.several_currencies)
        return value

    def read(self, cell: str, options: Reading) -> float:
        """Read one cell as any kind does, and take -999.0 for a blank if -999 is one."""
        value = super().read(cell, options)
        return np.nan if options.missing and value in self._blanks(options) else value

    def parse(self, column: Column) -> np.ndarray:
        """Read a whole column. One of bare numbers needs no look at its cells one by one."""
        if column.plain_numbers is None:
            return super().parse(column)
        values = column.plain_numbers
        if not (blanks := self._blanks(column.options)):
            return values
        blanks += np.array(blanks, np.float32).tolist()  # A source may store -99.9 less exactly.
        return np.where(np.isin(values, blanks), np.nan, values)

    def remedy(self, stray: str, column: Column) -> str:
        if is_number(stray) and not is_number(stray, column.decimal):
            return f"The decimal mark in use is {column.decimal!r}; --decimal changes it."
        return ""

    def show(self, value: float) -> str:
        return f"{value:.10g} {self.unit}".strip()

    def _beyond(self, sign: str, limit: str, options: Reading) -> float:
        """A strict bound lies half a last digit beyond its limit, as >20 does at 20.5."""
        value = self.measure(limit, options)
        if sign not in ("<", ">") or not np.isfinite(value):
            return value
        mark = options.decimal or "."
        affixes = read_affixes(split_number(limit.removesuffix(self.unit), mark)[1])
        power = affixes.power if affixes else 0  # A % or a k shifts the digits.
        decimals = "".join(re.findall(rf"[{mark}](\d+)", limit))
        exponent = EXPONENT.search(limit)
        last_digit = 10.0 ** (power + int(exponent[1] if exponent else 0) - len(decimals))
        return value + (0.5 if sign == ">" else -0.5) * last_digit

    def _blanks(self, options: Reading) -> list[float]:
        words = () if self.missing_as_spelt else options.missing
        mark = options.decimal or "."
        # A user may well type -99.9 for a file that has -99,9.
        return [read_number(word, mark if is_number(word, mark) else ".") for word in words]


def _refuse_crores(column: Column) -> None:
    """Beside rupees, Cr may be a crore and not a credit. Stop if the other amounts suggest so."""
    sizes = defaultdict(list)  # Each sign has the logarithms of its amounts.
    for cell in column.counts:
        digits, spelt = split_number(cell, column.decimal)
        if (affixes := read_affixes(spelt)) and digits:
            sizes[affixes.sign].append(np.log(affixes.apply(digits)))
    if sizes[""] and sizes["CR"]:
        gap = np.median(sizes[""]) - np.median(sizes["CR"])
        if gap > np.log(CRORE) / 2:
            raise InputError(
                f"In column {column.name!r}, Cr may mean a crore or a credit. Write those amounts "
                "out in full, with a minus sign if they are credits."
            )


def _holds_numbers(column: Column, scaled: bool) -> bool:
    """Say whether a column is numbers with some stray words, and not categories like 2, 4, "more".

    A few stray cells do not stop that. More do, unless the numbers are many and varied, as ages
    are beside "unknown" and "refused".
    """
    # A bound such as <5 counts as a number only if there are exact numbers beside it.
    has_exact_numbers = sum(map(is_number, column.sample)) >= MIN_EXACT_VALUES

    def is_word(cell: str) -> bool:
        if has_exact_numbers and (bound := BOUND.fullmatch(cell)):
            cell = bound[2]
        return not is_number(cell) or bool(not scaled and SCALED.fullmatch(cell))

    words = [count for cell, count in column.sample.items() if is_word(cell)]
    n_cells = column.sample.total()
    n_strays = sum(words)
    if n_strays <= max(1, n_cells // CELLS_PER_STRAY):
        return 2 * n_strays < n_cells
    are_nearly_all_numbers = n_cells - n_strays >= DECIDING_SHARE * n_cells
    are_varied = len(column.sample) - len(words) > MANY_NUMBERS
    return are_varied and (len(words) <= MAX_DIFFERENT_WORDS or are_nearly_all_numbers)


def stray_among_numbers(column: Column) -> str:
    """Return a cell that keeps a column from being numbers, if it nearly is."""

    def is_amount(cell: str) -> bool:
        """An amount is a number with a word or sign at most, as 85 kg is. A12 is a code."""
        digits, affixes = split_number(cell, ".")
        if not affixes:
            digits, affixes = split_number(cell, ",")
        is_code = re.search("[A-Za-z].*#|^#[A-Z]$", affixes) and digits % 1 == 0
        return 0 < len(affixes.split()) <= 2 and not is_code  # More words would make a phrase.

    is_varied = len(column.sample) > MANY_NUMBERS
    is_nearly = column.mean(is_number) > 0.5 or (is_varied and column.mean(is_amount) > 0.5)
    return next((cell for cell in column.counts if not is_number(cell)), "") if is_nearly else ""


def is_lettered(column: Column) -> bool:
    """Say whether the cells are a few codes such as 3D or 4K, where one letter proves little."""
    are_few = len(column.counts) <= MANY_NUMBERS
    return are_few and all(re.fullmatch("[0-9]+[A-Za-z]", cell) for cell in column.counts)


def _is_scaled(column: Column) -> bool:
    """Say whether several cells end in a scale, as 40k and 1.2M do."""
    cells = list(filter(SCALED.fullmatch, column.counts))
    if len(cells) < 3:
        return False
    forms = {re.sub("^[0-9]+ ?", "", cell) for cell in cells}
    if forms not in ({"K"}, {"M"}, {"B"}):
        return True
    # These may be codes or units, such as 12B. So 40K means 40,000 only if the column's plain
    # numbers are nearer, by ratio, to 40,000 than to 40.
    plain_cells = (cell for cell in column.counts if not SCALED.fullmatch(cell))
    sizes = np.abs([read_number(cell, column.decimal) for cell in plain_cells])
    sizes = sizes[sizes > 0]
    bare = np.median([float(cell[:-1]) for cell in cells])
    scaled = np.median([read_number(cell, column.decimal) for cell in cells])
    return bool(len(sizes) and np.median(sizes) > np.sqrt(bare * scaled))


def _unit(column: Column, scaled: bool) -> str:
    """Return the unit, such as kg, that follows the number in most of the cells, or else ""."""
    units = Counter[str]()
    for cell, count in column.sample.items():
        affixes = split_number(BOUND.sub(r"\2", cell), column.decimal)[1]
        is_amount = read_affixes(affixes) and (scaled or not SCALED.fullmatch(cell))
        if not is_amount and (found := UNIT.fullmatch(affixes)):
            units[found[1]] += count
    return next(
        (unit for unit, n in units.items() if n >= DECIDING_SHARE * column.sample.total()), ""
    )


def _zeros_matter(column: Column, values: np.ndarray) -> bool:
    """Say whether the cells are codes that only a leading zero tells apart, as 0389 from 389."""
    are_codes = not (values % 1 > 0).any() and all(map(str.isdigit, column.counts))
    return are_codes and len({cell.lstrip("0") for cell in column.counts}) < len(column.counts)
