"""What every kind of column does, and the kinds that give nothing to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from classbook.reading.columns import Column
from classbook.reading.messages import some
from classbook.reading.options import Reading

MOST = 0.9  # of a column's cells decide what it holds
MANY_NUMBERS = 12  # with more different ones, a column measures something


@dataclass(frozen=True)
class Kind:
    """The fields are what training settles about a column. A model file stores them as JSON."""

    name: ClassVar[str]
    gives: ClassVar[str] = "number"  # or "category" or "text"
    advice: ClassVar[str] = ""  # why such a column is left out, and how to keep it

    @classmethod
    def fits(cls, column: Column) -> bool:
        """Say whether a column that no earlier kind fits is of this kind."""
        raise NotImplementedError

    @classmethod
    def learn(cls, column: Column, peers: Sequence[Column] = ()) -> "Kind":
        """Return the kind with its settings. The `peers` are the table's columns of this kind."""
        return cls()

    def parse(self, column: Column) -> Any:
        """Return floats with NaN for a blank, or strings with "" for one."""
        raise NotImplementedError

    def parse_few(self, cells: list, options: Reading) -> np.ndarray | None:
        """Return what `parse` would for a few values from Python, if there is a quicker way."""
        return None

    def parts(self) -> dict[str, str]:
        """Return what each of the column's features gives. The part "" is the value itself."""
        return {"": self.gives}

    def part(self, values: Any, part: str) -> Any:
        return values

    def show(self, value: float) -> str:
        """Return a parsed number as a person would write it."""
        return f"{value:.10g}"

    def state(self) -> dict[str, Any]:
        return {"kind": self.name} | {name: value for name, value in vars(self).items() if value}


class LeftOut(Kind):
    """The name is the reason."""

    def parts(self) -> dict[str, str]:
        return {}


class Empty(LeftOut):
    name = "empty"

    @classmethod
    def fits(cls, column: Column) -> bool:
        return column.filled.empty if column.plain is None else bool(np.isnan(column.plain).all())


def describe_strays(column: Column, strays: pd.Series, wanted: str) -> str:
    """Name the cells that are not of their column's kind."""
    first, *others = strays.unique()
    return (
        f"{column.source}, row {strays.index[0]}: {some([first])} is not {wanted}, like the rest "
        f"of column {column.name!r}." + f" Nor is {some(others)}." * bool(others)
    )


def remedy(column: Column, strays: pd.Series) -> str:
    return (
        f"Correct it, or pass --missing {some(strays.head(1))} if it stands for a blank. To train "
        f"on the column as categories, pass --column '{column.name}=category'."
    )
