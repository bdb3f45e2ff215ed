"""Columns of numbers, and those that nearly are."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from classbook.reading.columns import Column
from classbook.reading.kinds.base import MANY_NUMBERS, MOST, Doubt, Kind
from classbook.reading.numbers import is_number, read_frame, read_number, split_number
from classbook.reading.options import Reading
from classbook.reading.spellings import TRUTHS, plain

SCALED = re.compile(r"[-+]?[\d.,]+ ?([kKMB]|[mb]n)")
BOUND = re.compile(r"([<>]=?|[≤≥]) ?([^<>≤≥]+)")
MIN_EXACT_VALUES = 3  # beside bounds. With fewer, those are the names of categories.
UNIT = re.compile(r"[-+]?#\s*([^\s.,%$€£¥₹]{1,9})")


@dataclass(frozen=True)
class Number(Kind):
    name = "number"
    wanted = "a finite number"

    unit: str = ""  # what follows the numbers, such as kg
    currency: str = ""
    several_currencies: bool = False  # in training, so that another is no surprise
    negative_credits: bool = False  # CR stands beside bare amounts, as on a card's statement
    scaled: bool = False  # a bare 12k or 12B is thousands or billions, and not a flat's number
    truths: bool = False  # they were all 0 or 1, so "no" and "yes" can stand for them
    missing_as_spelt: bool = False  # --missing -999 covers that text alone, and not the number

    @classmethod
    def fits(cls, column: Column) -> bool:
        if column.parsed is not None:
            return True
        if column.raw.dtype == "category" or is_bool_dtype(column.raw):
            return False
        if is_numeric_dtype(column.raw):
            return True
        if column.plain is not None:
            return not _zeros_matter(column, column.plain)
        scaled = _is_scaled(column)
        measures = len(column.counts) > MANY_NUMBERS and _unit(column, scaled)
        return bool(measures or (_holds_numbers(column, scaled) and not is_lettered(column)))

    @classmethod
    def learn(cls, column: Column, peers: Sequence[Column] = ()) -> Kind:
        if column.plain is not None:
            ends = np.fmin.reduce(column.plain), np.fmax.reduce(column.plain)
            return cls(truths=bool(ends == (0, 1)))
        spelt = Counter(split_number(cell, column.decimal)[1] for cell in column.counts)
        frames = [frame for each, _ in spelt.most_common() if (frame := read_frame(each))]
        currency = next((frame.currency for frame in frames if frame.currency), "")
        credits = {frame.mark for frame in frames} == {"", "CR"}
        scaled = _is_scaled(column)
        several = any(frame.currency not in ("", currency) for frame in frames)
        return cls(_unit(column, scaled), currency, several, credits, scaled)

    def measure(self, cell: str, options: Reading) -> float:
        if bound := BOUND.fullmatch(cell):
            return self._beyond(bound[1], bound[2], options)
        digits, spelt = split_number(cell.removesuffix(self.unit), options.decimal or ".")
        frame = read_frame(spelt)
        unforeseen = frame and frame.power > 0 and not (self.scaled or frame.currency)
        if not frame or unforeseen or (self.unit and re.search("[A-Za-z]", spelt)):
            return float(TRUTHS.get(plain(cell), "nan")) if self.truths else np.nan
        value = frame.apply(digits) * (-1 if self.negative_credits and frame.mark == "CR" else 1)
        if self.currency and frame.currency not in ("", self.currency):
            words = f"has {frame.currency} among its {self.currency}, unconverted"
            raise Doubt(value, words, is_gross=not self.several_currencies)
        return value

    def read(self, cell: str, options: Reading) -> float:
        value = super().read(cell, options)
        return np.nan if options.missing and value in self._blanks(options) else value

    def parse(self, column: Column) -> np.ndarray:
        if column.plain is None:
            return super().parse(column)
        values = column.plain
        blanks = self._blanks(column.options)
        return np.where(np.isin(values, blanks), np.nan, values) if blanks else values

    def remedy(self, stray: str, column: Column) -> str:
        other = is_number(stray) and not is_number(stray, column.decimal)
        return f"The decimal mark in use is {column.decimal!r}; --decimal changes it." * other

    def show(self, value: float) -> str:
        return f"{value:.10g} {self.unit}".strip()

    def _beyond(self, sign: str, limit: str, options: Reading) -> float:
        """A strict bound lies half a last digit beyond its limit, as >20 does at 20.5."""
        value = self.measure(limit, options)
        if sign not in ("<", ">") or not np.isfinite(value):
            return value
        mark = options.decimal or "."
        digits, _ = split_number(limit.removesuffix(self.unit), mark)
        scale = abs(value / digits) if digits else 1  # as % and k give
        decimals = "".join(re.findall(rf"[{mark}](\d+)", limit))
        last_digit = scale / 10 ** len(decimals)
        return value + (0.5 if sign == ">" else -0.5) * last_digit

    def _blanks(self, options: Reading) -> list[float]:
        words = () if self.missing_as_spelt else options.missing
        return [read_number(word, options.decimal or ".") for word in words]


def _holds_numbers(column: Column, scaled: bool) -> bool:
    """Tell measurements with stray words from categories such as 2, 4, "more", and from codes."""
    has_scale = sum(map(is_number, column.sample)) >= MIN_EXACT_VALUES

    def is_word(cell: str) -> bool:
        if has_scale and (bound := BOUND.fullmatch(cell)):
            cell = bound[2]
        return not is_number(cell) or bool(not scaled and SCALED.fullmatch(cell))

    words = [count for cell, count in column.sample.items() if is_word(cell)]
    n = column.sample.total()
    strays = sum(words)
    if strays <= max(1, n // 20):
        return 2 * strays < n
    few_words = len(words) <= 3 or n - strays >= MOST * n
    return few_words and len(column.sample) - len(words) > MANY_NUMBERS


def near_miss(column: Column) -> str:
    """Return a cell that keeps a column from being numbers, if it nearly is."""

    def is_amount(cell: str) -> bool:
        digits, frame = max((split_number(cell, mark) for mark in ".,"), key=lambda each: each[1])
        code = re.search("[A-Za-z].*#|^#[A-Z]$", frame) and digits % 1 == 0
        return 0 < len(frame.split()) <= 2 and not code  # more words make a phrase

    varied = len(column.sample) > MANY_NUMBERS
    nearly = column.mean(is_number) > 0.5 or (varied and column.mean(is_amount) > 0.5)
    return next((cell for cell in column.counts if not is_number(cell)), "") if nearly else ""


def is_lettered(column: Column) -> bool:
    """Say whether the cells are a few codes such as 3D or 4K, where one letter proves little."""
    few = len(column.counts) <= MANY_NUMBERS
    return few and all(re.fullmatch("[0-9]+[A-Za-z]", cell) for cell in column.counts)


def _is_scaled(column: Column) -> bool:
    """Say whether several cells end in a scale, unless all are such codes as 1B, 2B and 12B."""
    cells = list(filter(SCALED.fullmatch, column.counts))
    forms = {re.sub("^[0-9]+", "", cell) for cell in cells}
    return len(cells) >= 3 and forms not in ({"K"}, {"M"}, {"B"})


def _unit(column: Column, scaled: bool) -> str:
    """Return the unit, such as kg, that follows the number in most of the cells, or else ""."""
    units = Counter[str]()
    for cell, count in column.sample.items():
        frame = split_number(BOUND.sub(r"\2", cell), column.decimal)[1]
        amount = read_frame(frame) and (scaled or not SCALED.fullmatch(cell))
        if not amount and (found := UNIT.fullmatch(frame)):
            units[found[1]] += count
    return next((unit for unit, n in units.items() if n >= MOST * column.sample.total()), "")


def _zeros_matter(column: Column, values: np.ndarray) -> bool:
    """Say whether the cells are codes that only a leading zero tells apart, as 0389 from 389."""
    codes = not (values % 1 > 0).any() and all(map(str.isdigit, column.counts))
    return codes and len({cell.lstrip("0") for cell in column.counts}) < len(column.counts)
