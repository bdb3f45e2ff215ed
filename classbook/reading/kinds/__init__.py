"""What a column can hold. A kind recognises, parses and describes its cells; see `base.Kind`."""

from typing import Any

from classbook.errors import InputError
from classbook.reading.columns import Column
from classbook.reading.kinds.base import Empty, Kind
from classbook.reading.kinds.choices import Ordinal, SeveralAnswers
from classbook.reading.kinds.identifiers import Code, Serial, StemmedCode
from classbook.reading.kinds.numbers import Number
from classbook.reading.kinds.times import ClockDate, Date, Duration
from classbook.reading.kinds.vectors import Vector
from classbook.reading.kinds.words import Category, Text

# A column is of the first kind that fits it.
KINDS = Vector, Empty, Ordinal, SeveralAnswers, Date, Duration, Serial, Number, Code, Text, Category
BY_NAME: dict[str, type[Kind]] = {kind.name: kind for kind in (*KINDS, ClockDate, StemmedCode)}


def recognise(column: Column) -> type[Kind]:
    """Return the first of KINDS that fits a column."""
    return next(kind for kind in KINDS if kind.fits(column))


def restore(state: dict[str, Any]) -> Kind:
    """Return the kind that gave this `state()`."""
    settings = dict(state)
    name = settings.pop("kind")
    if name not in BY_NAME:
        raise InputError(f"The model has an unknown kind of column, {name!r}: update classbook.")
    return BY_NAME[name](**settings)
