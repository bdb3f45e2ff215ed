"""A check's result as JSON holds it, how two results differ, and how one is put into words.

A dict is `{"items": [[key, value], ...]}`. A pandas Series is `{"labels": ..., "values": ...}`,
and a DataFrame has "columns" too.
"""

import sys
from collections import Counter
from collections.abc import Iterator, KeysView, ValuesView
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from math import isclose, isfinite, nan
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

MAX_VALUES = 10_000  # The result of one run may hold this many.
ROUNDING = 1e-12  # Numbers this close are equal, however small they are.
MALFORMED = KeyError, TypeError, ValueError, RecursionError  # A student may send anything.


def plain(result: Any, with_labels: bool = True) -> Any:
    """Return a result as JSON holds it. An array, a tensor and a list of the same are the same."""
    n_values = count(1)
    pandas = sys.modules.get("pandas") if with_labels else None

    def part(value: Any) -> Any:
        if pandas and isinstance(value, pandas.Series | pandas.DataFrame):
            return _table(value, part(_cells(value.to_numpy(object), pandas)), pandas)
        value = _as_lists(value)
        if isinstance(value, list | tuple | range | KeysView | ValuesView):
            return list(map(part, value))
        if isinstance(value, dict):  # {1: x} and {1.0: x} are equal, so they must sort alike.
            pairs = [[part(key), part(item)] for key, item in value.items()]
            return {"items": sorted(pairs, key=lambda pair: repr(_whole_if_so(pair[0])))}
        if next(n_values) > MAX_VALUES:
            raise ValueError(f"a result of over {MAX_VALUES:,} values cannot be recorded")
        if value is None or isinstance(value, str | int | Real):
            return float(value) if isinstance(value, Real) and not isinstance(value, int) else value
        raise TypeError(
            f"a {type(value).__name__} cannot be recorded: a result holds numbers, arrays, tables, "
            "strings, and lists, tuples or dicts of them"
        )

    return part(result)


def is_tensor(value: Any) -> bool:
    """Say whether a value is a PyTorch tensor, without importing that library."""
    return hasattr(value, "detach") and hasattr(value, "tolist")


def _as_lists(value: Any) -> Any:
    if is_tensor(value):  # NumPy refuses one that has a gradient.
        return value.tolist()
    value = value.toarray() if hasattr(value, "toarray") else value
    return np.asarray(value).tolist() if hasattr(value, "__array__") else value


def _cells(value: Any, pandas: Any) -> Any:
    """Return cells or labels with each blank as NaN, and each date or interval as text."""
    if isinstance(value, np.ndarray | pandas.Index | list | tuple):
        return [_cells(each, pandas) for each in value]
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        return value.item()
    if isinstance(value, str | Real):
        return value
    return nan if pandas.isna(value) is True else str(value)


def _table(table: Any, values: list, pandas: Any) -> dict:
    columns = {"columns": _cells(table.columns, pandas)} if table.ndim == 2 else {}
    return {"labels": _cells(table.index, pandas), **columns, "values": values}


class Entry(NamedTuple):
    """An item of a dict or of a Series, or a row of a DataFrame."""

    label: Any
    value: Any


Keyed = dict[tuple[str, int], Entry]  # A key is a label's text, and its turn among equal labels.


@dataclass
class Difference:
    """One place at which a result is not the expected one."""

    place: str  # This is as it would be indexed, such as "['b'][2]".
    expected: str
    actual: str

    def __str__(self) -> str:
        return f"at {self.place}, {self.expected} is expected, and yours has {self.actual}"


class Comparer:
    """Compares results with the solution's, over all the runs of one check."""

    def __init__(self, tolerance: float, expected: list) -> None:
        self.tolerance = tolerance
        # `tolerance` is relative, which is too strict near 0. So `slack` is an absolute one: the
        # tolerance times the largest expected number, with that number capped at 1.
        self.slack = max(ROUNDING, tolerance * min(1, _largest(expected)))

    def are_same(self, actual: Any, expected: Any) -> bool:
        with suppress(*MALFORMED):
            return next(self.differences(actual, expected), None) is None
        return False

    def differences(self, actual: Any, expected: Any, place: str = "") -> Iterator[Difference]:
        actual, expected = _comparable(actual, expected)
        if _is_keyed(actual) and _is_keyed(expected):
            yield from self._by_key(by_key(actual), by_key(expected), place)
        elif isinstance(actual, list) and isinstance(expected, list):
            if len(actual) != len(expected):
                yield Difference(place, f"a length of {len(expected)}", str(len(actual)))
                return
            for index, pair in enumerate(zip(actual, expected, strict=True)):
                yield from self.differences(*pair, f"{place}[{index}]")
        elif not self._are_equal(actual, expected):
            yield Difference(place, *_told_apart(expected, actual))

    def _by_key(self, actual: Keyed, expected: Keyed, place: str) -> Iterator[Difference]:
        """Keys that are measured, such as thresholds, may differ by rounding."""
        lacking = [key for key in expected if key not in actual]
        further = [key for key in actual if key not in expected]
        for key in lacking:
            label = expected[key].label
            alike = (own for own in further if self.are_same(actual[own].label, label))
            if own := next(alike, None):
                further.remove(own)
                actual[key] = actual[own]
        for key, (label, value) in expected.items():
            where = f"{place}[{words(label)}]"
            if key in actual:
                yield from self.differences(actual[key].value, value, where)
            else:
                yield Difference(where, words(value), "nothing")
        for label, value in (actual[key] for key in further):
            yield Difference(f"{place}[{words(label)}]", "nothing", words(value))

    def _are_equal(self, a: Any, b: Any) -> bool:
        if {type(a), type(b)} in ({float}, {float, int}, {float, bool}):
            with suppress(OverflowError):
                is_close = isclose(a, b, rel_tol=self.tolerance, abs_tol=self.slack)
                return is_close or (a != a and b != b)
        return bool(a == b)


def is_dict(value: Any) -> bool:
    """Say whether a recorded value stands for a dict."""
    return isinstance(value, dict) and "items" in value


def _is_table(value: Any) -> bool:
    return isinstance(value, dict) and "labels" in value


def _is_keyed(value: Any) -> bool:
    return is_dict(value) or _is_table(value)


def _comparable(actual: Any, expected: Any) -> tuple[Any, Any]:
    """A table serves where an array is expected, and the reverse if its labels are 0, 1, ...."""
    if _is_table(actual) and isinstance(expected, list):
        return actual["values"], expected
    if _is_table(expected) and isinstance(actual, list):
        axes = expected["labels"], expected.get("columns", [])
        if all(labels == list(range(len(labels))) for labels in axes):
            return actual, expected["values"]
    return actual, expected


def _pairs(value: dict) -> list:
    if is_dict(value):
        return value["items"]
    rows = value["values"]
    if "columns" in value:
        rows = [{"labels": value["columns"], "values": row} for row in rows]
    return list(zip(value["labels"], rows, strict=True))


def by_key(value: dict) -> Keyed:
    """Return each label with its value. Labels that repeat are told apart by their turn."""
    turns = Counter[str]()
    keyed = {}
    for label, item in _pairs(value):
        key = repr(_whole_if_so(label))
        turns[key] += 1
        keyed[key, turns[key]] = Entry(label, item)
    return keyed


def _whole_if_so(label: Any) -> Any:
    if isinstance(label, list):
        return list(map(_whole_if_so, label))
    is_whole = isinstance(label, bool) or (isinstance(label, float) and label.is_integer())
    return int(label) if is_whole else label


def _largest(value: Any) -> float:
    if _is_table(value):
        return _largest(value["values"])
    if is_dict(value):  # Its keys must be equal, so their size is no part of the slack.
        return _largest([item for _, item in value["items"]])
    if isinstance(value, list):
        return max(map(_largest, value), default=0)
    is_finite = isinstance(value, int) or (isinstance(value, float) and isfinite(value))
    return abs(value) if is_finite else 0


def _told_apart(first: Any, second: Any) -> tuple[str, str]:
    """Return two unequal values as texts, with all their digits if they would look the same."""
    if words(first) == words(second):
        return repr(first), repr(second)
    return words(first), words(second)


def words(value: Any) -> str:
    """Return a recorded value as text for a student."""
    with suppress(*MALFORMED):
        if isinstance(value, dict):
            return f"{{{', '.join(f'{words(k)}: {words(v)}' for k, v in _pairs(value))}}}"
        if isinstance(value, list):
            return f"[{', '.join(map(words, value))}]"
        return f"{value:.6g}" if isinstance(value, float) else repr(value)
    return "..."
