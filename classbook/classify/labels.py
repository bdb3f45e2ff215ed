"""Casting labels to the caller's type, finding classes by name, and making unused names."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from classbook.errors import InputError
from classbook.reading.cells import as_text
from classbook.reading.messages import format_list
from classbook.reading.spellings import respell

TRUTHS = {"true": True, "false": False, "1": True, "0": False}


def as_type(classes: list, dtype: Any) -> list:
    """Return the classes as a column of this type would hold them, if it can hold them all.

    A CSV file's labels are text, and "1" would never equal the 1 in a DataFrame of that file.
    """
    if dtype is None:
        return classes
    if isinstance(dtype, pd.CategoricalDtype):
        dtype = dtype.categories.dtype
    texts = as_text(pd.Series(classes))
    if is_bool_dtype(dtype):
        typed = texts.str.lower().map(TRUTHS)
    elif is_numeric_dtype(dtype):
        typed = pd.to_numeric(texts, errors="coerce")
        typed = typed.astype(float) if dtype.kind == "f" else typed
    elif isinstance(dtype, pd.StringDtype):
        typed = texts
    else:
        return classes
    # A label that could not be cast, or two that became one, would lower the count.
    return typed.tolist() if typed.nunique() == len(classes) else classes


def match_classes(names: Sequence, classes: list) -> list[int | None]:
    """Return each name's place among the classes, in any spelling that a label could have."""
    known = as_text(pd.Series(classes)).tolist()
    texts = as_text(pd.Series(list(names), dtype=object)).tolist()
    meant = respell(texts, known)
    spellings = [meant.get(text, text) for text in texts]
    return [known.index(each) if each in known else None for each in spellings]


def find_positive(name: object, classes: list) -> int:
    """Return the place among the classes of the one that --positive names."""
    [place] = match_classes([name], classes)
    if place is None:
        raise InputError(
            f"--positive must be one of the classes, {format_list(classes)}, not {name!r}."
        )
    return place


def unused_name(name: str, taken: Iterable) -> str:
    """Return the name, in as many brackets as it takes to tell it from those taken."""
    folded = {str(other).casefold() for other in taken}
    while name.casefold() in folded:
        name = f"({name})"
    return name
