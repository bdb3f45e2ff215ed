"""Columns of numbers, one or several to a cell."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_bool_dtype, is_list_like, is_numeric_dtype

from classbook.errors import InputError
from classbook.reading.cells import spell
from classbook.reading.columns import Column
from classbook.reading.kinds.base import MANY_NUMBERS, MOST, Kind, describe_strays, remedy
from classbook.reading.messages import some, warn
from classbook.reading.numbers import (
    BLANKS,
    apply_frames,
    is_number,
    plain_values,
    read_frame,
    split_numbers,
    to_numbers,
)
from classbook.reading.options import Reading
from classbook.reading.spellings import TRUTHS

UNIT = re.compile(r"[-+]?#\s*([^\s.,%$€£¥₹]{1,9})")
PYTHON_NUMBERS = {int, float, type(None), np.int64, np.float64}  # None is a blank
GLANCE = 30  # cells, which show whether a column holds vectors


@dataclass(frozen=True)
class Number(Kind):
    name = "number"

    unit: str = ""  # what follows the numbers, such as kg
    currency: str = ""
    negative_credits: bool = False  # CR stands beside bare amounts, as on a card's statement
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
            return not _zeros_matter(column)
        return not is_lettered(column) and (holds_numbers(column) or _measures_in_a_unit(column))

    @classmethod
    def learn(cls, column: Column, peers: Sequence[Column] = ()) -> Kind:
        if column.plain is not None:
            ends = np.fmin.reduce(column.plain), np.fmax.reduce(column.plain)
            return cls(truths=bool(ends == (0, 1)))
        frames = column.split[1]
        marks = {frame.mark for frame in map(read_frame, frames.dropna().unique()) if frame}
        currency = next(iter(_currencies(frames)), "")
        return cls(common_unit(column), currency, negative_credits=marks == {"", "CR"})

    def parse(self, column: Column) -> np.ndarray:
        values = self._read_frames(column) if column.plain is None else column.plain
        return self._without_missing(values, column.options)

    def parse_few(self, cells: list, options: Reading) -> np.ndarray | None:
        with suppress(ValueError, OverflowError):
            if PYTHON_NUMBERS.issuperset(map(type, cells)) and {np.inf, -np.inf}.isdisjoint(cells):
                return self._without_missing(np.array(cells, float), options)
            if all(type(cell) is str for cell in cells):
                text, decimal = pa.array(cells, pa.string()), options.decimal or "."
                return self._without_missing(plain_values(text, decimal, options.missing), options)
        return None

    def show(self, value: float) -> str:
        return f"{value:.10g} {self.unit}".strip()

    def _read_frames(self, column: Column) -> np.ndarray:
        cells = column.filled
        if self.unit:  # the numbers are in that unit, so any other letter is a fault
            bare = cells.str.removesuffix(self.unit)
            digits, frames = split_numbers(bare, column.decimal)
            frames = frames.mask(frames.str.contains("[A-Za-z]"))
        else:
            digits, frames = column.split
        values = apply_frames(digits, frames, credit=-1 if self.negative_credits else 1)
        if self.truths or is_bool_dtype(column.raw):
            values = values.fillna(cells.str.lower().map(TRUTHS).astype(float))
        if len(
            strays := cells[~np.isfinite(values)]
        ):  # they may be typing errors, so reading stops
            cure = remedy(column, strays)
            if is_number(strays.head(1)).all() and not self.unit:
                cure = f"The decimal mark in use is {column.decimal!r}; --decimal changes it."
            raise InputError(f"{describe_strays(column, strays, 'a finite number')} {cure}")
        currencies = dict.fromkeys(filter(None, [self.currency, *_currencies(frames)]))
        if len(currencies) > 1:
            warn(
                f"Column {column.name!r} has amounts in {some(currencies)}, and none is converted."
            )
        return values.reindex(column.chunk.index).to_numpy()

    def _without_missing(self, values: np.ndarray, options: Reading) -> np.ndarray:
        if self.missing_as_spelt or not options.missing:
            return values
        blanks = _as_numbers(tuple(options.missing), options.decimal or ".")
        return np.where(np.isin(values, blanks), np.nan, values)


@dataclass(frozen=True)
class Vector(Kind):
    """Lists or arrays of one length, such as embeddings, or their spelling in a text file."""

    name = "vector"

    width: int = 0

    @classmethod
    def fits(cls, column: Column) -> bool:
        return column.parsed is None and column.raw.dtype.kind == "O" and _width(column) > 0

    @classmethod
    def learn(cls, column: Column, peers: Sequence[Column] = ()) -> Kind:
        return cls(_width(column))

    def parse(self, column: Column) -> np.ndarray:
        values = np.full((len(column.raw), self.width), np.nan)
        for i, cell in enumerate(column.raw.mask(column.raw.isna(), "").tolist()):
            vector = _vector(cell)
            if len(vector) == self.width and not np.isinf(vector).any():
                values[i] = vector
            elif (text := spell(cell)).lower() not in (*BLANKS, "[]", *column.options.missing):
                strays, wanted = pd.Series([text], column.raw.index[[i]]), f"{self.width} numbers"
                raise InputError(
                    f"{describe_strays(column, strays, wanted)} Correct it, or pass "
                    f"--column '{column.name}=text' or =ignore."
                )
        return values

    def parts(self) -> dict[str, str]:
        return {str(place): "number" for place in range(1, self.width + 1)}

    def part(self, values: np.ndarray, part: str) -> np.ndarray:
        return values[:, int(part) - 1]


def holds_numbers(column: Column) -> bool:
    """Tell measurements with stray words from categories such as 2, 4, "more", and from codes."""
    if not column.sample.str.contains("[0-9]").any():
        return False
    cells, numeric = column.filled, column.numeric
    words = cells[~numeric]
    if len(words) <= max(1, len(cells) // 20):
        return len(words) < numeric.sum()
    few_words = words.nunique() <= 3 or numeric.mean() >= MOST
    return few_words and cells[numeric].nunique() > MANY_NUMBERS


def near_miss(column: Column) -> pd.Series:
    """Return the cells that keep a column from being numbers, if it nearly is."""
    if column.plain is not None or column.sample.str.contains("[0-9]").mean() <= 0.5:
        return column.raw[:0]
    digits, frames = column.split
    # Letters before a whole number make a code, and many after it make a phrase.
    code = frames.str.contains("[A-Za-z].*#") & (digits % 1 == 0)
    amounts = (frames.str.count("[^ ]+") <= 2) & ~code
    nearly = amounts.mean() > 0.5 and digits.nunique() > MANY_NUMBERS
    return column.filled[~column.numeric & (nearly or column.numeric.mean() > 0.5)]


def is_lettered(column: Column) -> bool:
    """Say whether the cells are a few codes such as 3D or 4K, where one letter proves little."""
    few = column.distinct <= MANY_NUMBERS
    return few and bool(column.sample.str.fullmatch("[0-9]+[A-Za-z]").all())


def common_unit(column: Column) -> str:
    """Return the unit, such as kg, that follows the number in most of the cells, or else ""."""
    units: Counter[str] = Counter()
    for frame, count in column.split[1].value_counts().items():
        if not read_frame(frame) and (found := UNIT.fullmatch(frame)):
            units[found[1]] += count
    return next((unit for unit, count in units.items() if count >= MOST * len(column.filled)), "")


def _measures_in_a_unit(column: Column) -> bool:
    digits = column.sample.str.contains("[0-9]").mean() >= MOST
    return digits and column.distinct > MANY_NUMBERS and bool(common_unit(column))


def _zeros_matter(column: Column) -> bool:
    """Say whether the cells are codes that only a leading zero tells apart, as 0389 from 389."""
    if not column.cells.str.match("0[0-9]").any() or not column.filled.str.isdigit().all():
        return False
    return column.filled.str.lstrip("0").nunique() < column.distinct


def _currencies(frames: pd.Series) -> list[str]:
    """Return those that the frames name, the commonest first."""
    found = filter(None, map(read_frame, frames.value_counts().index))
    return [frame.currency for frame in found if frame.currency]


@lru_cache(16)
def _as_numbers(words: tuple[str, ...], decimal: str) -> np.ndarray:
    return to_numbers(pd.Series(words, dtype="str"), decimal).dropna().to_numpy()


def _vector(cell: Any) -> np.ndarray:
    """Return the cell's numbers, which are none unless it holds nothing else."""
    if isinstance(cell, str):
        bracketed = cell[:1] + cell[-1:] in ("[]", "{}") or re.fullmatch(r"\(.*, .*\)", cell)
        items = re.findall(r"[^\s,'\"]+", cell[1:-1]) if bracketed else []
        cell = [None if item.lower() in BLANKS else item for item in items]
    with suppress(ValueError, TypeError):
        if is_list_like(cell) and (vector := np.array(cell, float)).ndim == 1:
            return vector
    return np.zeros(0)


def _width(column: Column) -> int:
    """Return the length that the first cells' vectors share, or 0."""
    lengths = vector_lengths(column)
    return next((n for n, count in lengths.items() if count >= MOST * lengths.total()), 0)


def vector_lengths(column: Column) -> Counter[int]:
    """Count the lengths in the first cells, where 0 stands for anything but a vector."""
    cells = column.raw[column.raw.notna()]
    cells = cells[cells != ""] if cells.dtype == "str" else cells
    glance = [
        c for c in cells[:GLANCE].tolist() if not isinstance(c, str) or c.lower() not in BLANKS
    ]
    return Counter(len(_vector(cell)) for cell in glance)
