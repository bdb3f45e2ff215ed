"""Upgrading the states of formats 1 to 4, which spelt out every term and counted every number.

The probabilities stay the same. Such a model still keeps no promise of privacy, as its ranges,
leaves and kernels are as they were.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classbook.classify.learners.ranges import without_last_bits
from classbook.fast.quantiles import capped, quantile_edges
from classbook.privacy.terms import key_of

RANGES = 64  # Models with tallies pooled a number into this many ranges.
MAX_RANGES = 12  # Models with plain counts pooled a number into at most this many.
DIGITS = 5  # Models with plain counts first rounded a number to this many significant digits.
State = dict[str, Any]


def upgrade_state(model: str, state: State) -> State:
    """Return a learner's state with keys in place of terms, and ranges in place of values."""
    # `bayes` kept a sample of its training rows to calibrate on, which today's models do not.
    state = {name: part for name, part in state.items() if not name.startswith("sample")}
    if "tallies" in state:  # `bayes` and `boost` had tallies, except in the earliest files.
        state["tallies"] = _pooled_tallies(state)
    elif model in ("bayes", "bernoulli"):  # `bernoulli` and the earliest `bayes` had plain counts.
        state |= _pooled_counts(state)
    elif model == "tree":  # `explain` needs the terms' spellings, to print the tree's rules.
        state["spellings"] = sorted({term for each in state["columns"] for term in each["terms"]})
    if "text_model" in state and state["table"]:
        # Its words are columns of a second search, which knows them by name.
        table = state["table"]
        names = [
            f'{text["name"]} has "{term}"' for text in table["words"] for term in text["terms"]
        ]
        search = upgrade_state(model, table["search"])
        words = list(map(_with_keys, table["words"]))
        state["table"] = table | {"search": search, "words": words, "word_columns": names}
    if "columns" in state:
        state["columns"] = list(map(_with_keys, state["columns"]))
    return state


def _with_keys(column: State) -> State:
    keys = np.array(list(map(key_of, column["terms"])), np.uint64)
    return {name: part for name, part in column.items() if name != "terms"} | {"keys": keys}


def _pooled_tallies(state: State) -> State:
    """Return the tallies of `bayes` or `boost`, with each column of numbers counted by range.

    The old `counts` stacked the columns: for each, a row for blanks and then one for each value.
    `values` joined the columns' distinct numbers. `numbers` gave for each column how many it had,
    and how many last bits a number lost before it was looked up.
    """
    tallies = state["tallies"]
    counts = tallies["counts"]
    values = tallies["values"]
    numbers = iter(tallies["numbers"])
    tallied = state.get("tallied")  # A booster had tallies of only some columns.
    parts = [counts[:0]]
    all_edges = []
    for column in state["columns"]:
        if column["form"] == "text" or (tallied is not None and column["name"] not in tallied):
            continue
        if column["form"] == "category":
            own, counts = np.split(counts, [1 + len(column["terms"])])
            parts.append(own)
            continue
        size, lost_bits = next(numbers)
        own_values, values = np.split(values, [size])
        blanks, own, counts = np.split(counts, [1, 1 + size])
        edges = quantile_edges(own_values, capped(own.sum(axis=1), RANGES), RANGES - 1)
        parts += [blanks, _by_range(own, own_values, edges)]
        all_edges.append(_before_rounding(edges, partial(without_last_bits, bits=lost_bits)))
    return {"counts": np.vstack(parts), "word_counts": tallies["word_counts"], "edges": all_edges}


def _pooled_counts(state: State) -> State:
    """Return the columns and counts of `bernoulli` or the first `bayes`, with numbers by range.

    Each distinct number was a term, and was rounded to DIGITS digits before it was looked up.
    """
    n_ranges = int(np.clip(np.sqrt(state["class_counts"].mean()), 2, MAX_RANGES))
    ends = np.cumsum([len(column["terms"]) for column in state["columns"]])
    columns = []
    parts = []
    for column, counts in zip(state["columns"], np.split(state["counts"], ends[:-1]), strict=True):
        if column["form"] == "number":
            values = np.array(column["terms"], float)
            order = np.argsort(values)
            edges = quantile_edges(values[order], counts.sum(axis=1)[order], n_ranges - 1)
            counts = _by_range(counts, values, edges)
            column |= {"form": "ranges", "terms": [], "edges": _before_rounding(edges, _rounded)}
        columns.append(column)
        parts.append(counts)
    return {"columns": columns, "counts": np.vstack(parts)}


def _by_range(counts: NDArray, values: NDArray, edges: list[float]) -> NDArray:
    pooled = np.zeros((len(edges) + 1, counts.shape[1]))
    np.add.at(pooled, np.searchsorted(edges, values), counts)
    return pooled


def _rounded(numbers: NDArray) -> NDArray:
    return np.array([float(f"{number:.{DIGITS}g}") for number in numbers.tolist()])


def _before_rounding(edges: list[float], rounding: Callable[[NDArray], NDArray]) -> list[float]:
    """Return for each edge the greatest number that the rounding does not take above it.

    Old models rounded a number before comparing it with an edge, and today's do not. With these
    edges, every number still falls in its old range. Each is found by a binary search, a bit at a
    time, on whole numbers that are in the same order as the floats.
    """

    def as_floats(ranks: NDArray) -> NDArray:
        sign = np.uint64(1 << 63)
        return np.where(ranks >= sign, ranks ^ sign, ~ranks).view(float)

    ranks = np.zeros(len(edges), np.uint64)
    for bit in reversed(range(64)):
        tried = ranks | np.uint64(1 << bit)
        ranks = np.where(rounding(as_floats(tried)) <= np.array(edges), tried, ranks)
    return as_floats(ranks).tolist()
