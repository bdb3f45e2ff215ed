"""Other spellings of a known value: GOLD for Gold, 11.0 for 11, 1 for True."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from classbook.reading.messages import format_list, warn

TRUTHS = dict.fromkeys(("true", "t", "yes", "y", "1"), "1")
TRUTHS |= dict.fromkeys(("false", "f", "no", "n", "0"), "0")


def plain(value: str) -> str:
    """Return a normalised spelling, for matching categories and column names.

    It drops case, accents, spaces, underscores, a hyphen between a letter and a letter or digit,
    and trailing full stops. A whole number loses its leading zeros, and a final .0 or .00.

    Signs stay, since A+ is not A-.
    """
    value = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", value)).casefold()
    value = re.sub(r"[\s_]+", " ", value)
    # A gap between digits stays, as 1_12 is not 11_2.
    value = re.sub(r"(?<!\d) | (?!\d)", "", value)
    value = re.sub(r"(?<=[^\W\d])-(?=\w)", "", value).replace("\u2019", "'").rstrip(".")
    return re.sub(r"^(-?)0*(\d+)([.,]0{1,2})?$", r"\1\2", value)


def by_spelling(values: Iterable[str]) -> dict[str, list[str]]:
    """Return the values, grouped under their `plain` spelling."""
    alike = defaultdict(list)
    for value in values:
        alike[plain(value)].append(value)
    return alike


_spellings = lru_cache(64)(by_spelling)  # A service meets unknown values again and again.


def warn_of_lookalikes(values: Iterable[str], what: str) -> None:
    """Name the classes or categories that differ only in their spelling."""
    groups = [
        format_list(group) for group in by_spelling(sorted(values)).values() if len(group) > 1
    ]
    if groups:
        warn(f"These look alike, but count as separate {what}: {'; '.join(groups[:5])}.")


def respell(values: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """Return the known value for each unknown one that just one known value fits."""
    unknown = [value for value in values if value and value not in known]
    if not unknown:
        return {}
    alike = _spellings(tuple(known))
    truths: dict[str, list[str]] = defaultdict(list)
    if not TRUTHS.keys().isdisjoint(map(plain, unknown)) and alike.keys() <= TRUTHS.keys():
        for spelling, truth in TRUTHS.items():
            truths[truth] += alike.get(spelling) or _confirmed(spelling, known)
    fitting = {
        v: alike.get(plain(v)) or _confirmed(v, known) or truths[TRUTHS.get(plain(v), "")]
        for v in unknown
    }
    return {value: group[0] for value, group in fitting.items() if len(group) == 1}


def _confirmed(value: str, known: Collection[str]) -> list[str]:
    """A model does not list its rare values, but it can confirm a guess at their spelling."""
    cases = str, str.lower, str.upper, str.title, str.capitalize
    guesses = {case(spelling) for spelling in (value, plain(value)) for case in cases}
    return [guess for guess in guesses if guess in known]


def use_known_spellings(rows: Any, known: Mapping[str, Collection[str]]) -> dict[str, tuple]:
    """Respell the rows' categories in place, and return an example from each changed column."""
    examples = {}
    for name, values in known.items():
        if meant := respell(count_values(rows[name]), values):
            rows[name] = pd.array([meant.get(cell, cell) for cell in rows[name].tolist()], "str")
            examples[name] = next(iter(meant.items()))
    return examples


def count_values(cells: Any) -> dict[str, int]:
    """Return how many of the cells hold each value."""
    if isinstance(cells, np.ndarray):  # These are the cells of a few records.
        few = cells.tolist()
        return {cell: few.count(cell) for cell in few}
    values, sizes = pc.value_counts(pa.array(cells)).flatten()
    return dict(zip(values.to_pylist(), sizes.to_pylist(), strict=True))
