"""Typed rows as whole-number codes, which is the form that every test for a leak works on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.fingerprints import BLANK, text_keys
from classbook.reading.frames import columns_of
from classbook.reading.numbers import is_blank
from classbook.reading.schema import Schema


@dataclass
class CodedColumn:
    """One feature. Its n codes are places in `values`, which for numbers are in order."""

    name: str
    kind: str  # It is a "number", a "category" or a "text".
    is_dated: bool  # It comes from a date.
    codes: NDArray
    values: NDArray  # For a text, these are hashes that ignore case, spaces and punctuation.

    @cached_property
    def counts(self) -> NDArray:
        return np.bincount(self.codes, minlength=len(self.values))

    @cached_property
    def is_filled(self) -> NDArray:
        """Mark the rows that are not blank."""
        if self.kind == "number":
            blank = np.isnan(self.values)
        elif self.kind == "text":
            blank = self.values == BLANK
        else:
            blank = np.array([is_blank(value) for value in self.values], bool)
        return ~blank[self.codes]

    @cached_property
    def ranks(self) -> NDArray:
        """Each row's share of the rows that have a lower code. Equal ones count as half."""
        return ((self.counts.cumsum() - self.counts / 2) / len(self.codes))[self.codes]

    @property
    def is_whole(self) -> bool:
        """Whether its values could be names: categories, or numbers with no fraction."""
        return self.kind == "category" or (self.kind == "number" and not any(self.values % 1 > 0))

    def take(self, rows: NDArray) -> "CodedColumn":
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return replace(self, codes=codes, values=self.values[used])


def code_columns(rows: pd.DataFrame, schema: Schema) -> list[CodedColumn]:
    """Return the schema's features."""
    cells = columns_of(rows)
    columns = []
    for name, kind in schema.kinds.items():
        if kind == "number":
            values, codes = np.unique(cells[name], return_inverse=True)  # Blanks come last, as one.
        else:
            codes, values = pd.factorize(text_keys(cells[name]) if kind == "text" else cells[name])
        is_dated = name not in schema.undated
        columns.append(CodedColumn(name, kind, is_dated, codes, np.asarray(values)))
    return columns


def most_varied(columns: list[CodedColumn], count: int) -> list[CodedColumn]:
    """Return the columns in which two rows are least likely to be equal."""
    return sorted(columns, key=lambda column: column.counts @ column.counts)[:count]


def factorize_pairs(first: NDArray, second: NDArray) -> NDArray:
    """Return a code from 0 for each different pair of codes."""
    return pd.factorize(first.astype(np.int64) * (second.max() + 1) + second)[0]


def set_apart(codes: NDArray, is_alone: NDArray) -> NDArray:
    """Return codes from 0, in which each marked item has one of its own."""
    return factorize_pairs(codes, np.where(is_alone, np.arange(1, len(codes) + 1), 0))


def factorize_rows(columns: list[CodedColumn]) -> NDArray:
    """Number the different rows, by a hash."""
    mixers = np.random.default_rng(0).integers(2**62, size=len(columns))
    return pd.factorize(sum(c.codes * mixer for c, mixer in zip(columns, mixers, strict=True)))[0]


def first_rows(codes: NDArray) -> NDArray:
    """Return the first row that has each code, in the order of the rows."""
    return np.flatnonzero(~pd.Series(codes).duplicated().to_numpy())
