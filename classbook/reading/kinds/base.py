"""What every kind of column does, and the kinds that give nothing to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from classbook.errors import InputError
from classbook.reading.columns import Column
from classbook.reading.messages import ColumnDoubt, format_list, warn
from classbook.reading.numbers import is_blank
from classbook.reading.options import Reading

DECIDING_SHARE = 0.9  # This share of a column's cells decides what it holds.
MANY_NUMBERS = 12  # With more different ones than this, a column measures something.


class DoubtfulCell(ValueError):
    """Raised for a cell that was read, but perhaps wrongly.

    `Kind.parse` keeps the `value`, and notes the `words` as a doubt about the column. `is_gross`
    says that the value is plainly wrong, as an amount in another currency is.
    """

    def __init__(self, value: Any, words: str, is_gross: bool = False) -> None:
        self.value = value
        self.words = words
        self.is_gross = is_gross


@dataclass(frozen=True)
class Kind:
    """A kind of column. It recognises such a column, and parses its cells.

    Its fields are what training settles about one. A model file stores them as JSON.
    """

    name: ClassVar[str]
    # This is the type of the kind's feature: "number", "category", "text", or "" for none.
    gives: ClassVar[str] = "number"
    wanted: ClassVar[str]  # It ends the message that a stray, or unreadable, cell "is not ...".
    # If this is true, a few strays, such as "never", are read as blanks, with a warning.
    forgives_strays: ClassVar[bool] = False
    # If this is true, the cells measure an amount, so `predict` tests them for other units too.
    is_quantity: ClassVar[bool] = False
    advice: ClassVar[str] = ""  # This says why such a column is left out, and how to keep it.

    @classmethod
    def fits(cls, column: Column) -> bool:
        """Say whether a column that no earlier kind fits is of this kind."""
        raise NotImplementedError

    @classmethod
    def learn(cls, column: Column, peers: Sequence[Column] = ()) -> "Kind":
        """Return the kind with its settings. The `peers` are the table's columns of this kind."""
        return cls()

    def measure(self, cell: str, options: Reading) -> float:
        """Return the number in a cell that is not blank, or NaN if it is a stray."""
        raise NotImplementedError

    def read(self, cell: str, options: Reading) -> Any:
        """Return a cell's value: NaN or "" for a blank. Raise ValueError if it is a stray."""
        if is_blank(cell) or cell in options.missing:
            return np.nan
        if not abs(value := self.measure(cell, options)) < np.inf:
            raise ValueError(cell)
        return value

    def parse(self, column: Column) -> Any:
        """Return an array of every row's value, and name the cells that are not of this kind."""
        codes, cells = column.coded
        values = []
        strays = []
        doubts = set()
        for cell in cells:
            try:
                values.append(self.read(cell, column.options))
            except DoubtfulCell as doubt:
                values.append(doubt.value)
                doubts.add((doubt.words, doubt.is_gross))
            except ValueError:
                values.append(self.read("", column.options))
                strays.append(cell)
        if strays:
            self._name_strays(column, strays)
        for words, is_gross in sorted(doubts):
            message = f"{column.source}: column {column.name!r} {words}."
            column.doubts.append(ColumnDoubt(column.name, message, is_gross))
        return (np.array(values) if self.gives == "number" else pd.array(values, "str"))[codes]

    def remedy(self, stray: str, column: Column) -> str:
        """Return how to read a stray that is of this kind after all, or else ""."""
        return ""

    def parts(self) -> dict[str, str]:
        """Return each feature's name, with "number", "category" or "text".

        The part "" is the value itself.
        """
        return {"": self.gives} if self.gives else {}

    def part(self, values: Any, part: str) -> Any:
        """Return one of the `parts` of an array of parsed values, in which a blank is NaN.

        A category's values must be strings, with "" for a blank.
        """
        return values

    def show(self, value: float) -> str:
        """Return a parsed number as a person would write it."""
        return f"{value:.10g}"

    def state(self) -> dict[str, Any]:
        """Return the kind's name and its settings, as JSON values."""
        settings = {each.name: getattr(self, each.name) for each in fields(self)}
        return {"kind": self.name} | {name: value for name, value in settings.items() if value}

    def _name_strays(self, column: Column, strays: list[str]) -> None:
        remedies = {cell: self.remedy(cell, column) for cell in strays[:100]}
        first = max(remedies, key=lambda cell: bool(remedies[cell]))
        others = [cell for cell in strays if cell != first]
        fault = (
            f"{column.source}, row {column.row_of(first)}: {format_list([first])} is not "
            f"{self.wanted}, like the rest of column {column.name!r}."
        )
        if others:
            fault += f" Nor is {format_list(others)}."
        are_few = 2 * sum(column.counts[cell] for cell in strays) <= column.counts.total()
        if remedies[first] or not (self.forgives_strays and are_few):
            usual = (
                f"Correct it, or pass --missing {format_list([first])} if it stands for a blank. "
                f"To train on the column as categories, pass --column '{column.name}=category'."
            )
            raise InputError(f"{fault} {remedies[first] or usual}")
        warn(f"{fault} Such a cell is read as a blank.")


class Empty(Kind):
    """A column in which every cell is blank."""

    name = "empty"
    gives = ""

    @classmethod
    def fits(cls, column: Column) -> bool:
        return (
            not column.counts
            if column.plain_numbers is None
            else bool(np.isnan(column.plain_numbers).all())
        )
