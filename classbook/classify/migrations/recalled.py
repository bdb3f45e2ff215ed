"""Rebuilding a rough profile of the training data, for a model of format 1 that lacks one.

The clues are in the learner: its vocabularies, and the numbers in its cuts, scalings and kernels.
The results are in an old layout, which schemas.py then upgrades.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from classbook.classify.profile import QUANTILES
from classbook.search.arrays import steps
from classbook.search.arrays.steps import Chain, Fill, Interpolate, Kernel, Linear, Scale
from classbook.search.arrays.trees import LEAF, Trees


def recall_profile(kind: str, terms: Sequence) -> dict[str, Any]:
    """Return one column's entry in the old schema's "profiles": its values, or their range."""
    profile: dict[str, Any] = {"rows": 0, "blank": 0}
    if kind == "category":
        # Values that were seen only once would make the test of drift expect unknown ones.
        profile["values"] = dict.fromkeys(terms, 2)
    elif kind == "number" and len(terms):
        profile["low"] = min(map(float, terms))
        profile["high"] = max(map(float, terms))
    return profile


def recall_typical(
    kinds: dict[str, str], state: dict[str, Any], members: list[steps.Step]
) -> dict[str, Any]:
    """Return the old file's "typical" entry: the words and numbers seen, as if equally common.

    `members` are the models of a stored blend, if there is one.
    """
    words = {}
    values = {}
    place = 0  # This is the column's first feature in the encoded matrix.
    seen = [pair for member in members for pair in _values_seen(member)]
    for column in state["columns"]:
        name = column["name"]
        terms = column["terms"]
        if kinds[name] == "text":
            words[name] = dict.fromkeys(terms, 1.0)
        elif kinds[name] == "number":
            if terms:  # Naive Bayes counted each number.
                known = [np.array(terms, dtype=float)]
            elif "edges" in state:  # The booster binned the numbers itself.
                known = [state["edges"][place]]
            else:
                known = [column["edges"], *(each for j, each in seen if j == place)]
            values[name] = _spread(np.concatenate(known))
        place += 1 if kinds[name] == "number" else len(terms)
    # The true number of rows is lost, so each quantile stands for one row.
    return {"rows": QUANTILES, "values": values, "words": words}


def _spread(numbers: ArrayLike) -> list[float]:
    """Return quantiles that reach just past both ends, since the numbers may be thresholds."""
    known = np.unique(np.ma.masked_invalid(numbers).compressed())
    if not len(known):
        return [0.0]
    step = (np.ptp(known) or 1) / len(known)
    ends = np.r_[known[0] - step, known, known[-1] + step]
    return np.quantile(ends, np.linspace(0, 1, QUANTILES)).tolist()


def _values_seen(step: steps.Step) -> Iterator[tuple[int, NDArray]]:
    """Yield (feature, values): numbers that a member's first steps kept of that input feature.

    They are the knots of a rank transform, a tree's thresholds, a kernel's rows with the scaling
    undone, or else the mean and one standard deviation either side of it.
    """
    match step:
        case (Interpolate() as ranks) | Chain([Fill(), Interpolate() as ranks, *_]):
            yield from enumerate(np.split(ranks.knots, ranks.sizes.cumsum()[:-1]))
        case Chain([steps.Select(columns), Trees() as trees, *_]):
            yield from ((columns[j], values) for j, values in _values_seen(trees))
        case Trees(column=columns, threshold=thresholds):
            for j in np.unique(columns[columns != LEAF]):
                yield j, thresholds[(columns == j) & (np.abs(thresholds) < np.finfo("f").max)]
        case Chain([Fill(), Scale() as scale, Kernel() as kernel, *_]):
            yield from _unscaled(steps.dense(kernel.rows), scale)
        case Chain([Fill(), Scale() as scale, Linear(turn), Kernel() as kernel, *_]):
            yield from _unscaled(kernel.rows @ np.linalg.pinv(turn), scale)
        case Chain([Fill(), Scale() as scale, *_]):  # This step made z-scores.
            yield from _unscaled(np.array([[-1.0], [0.0], [1.0]]), scale)
        case Chain([first, *_]):
            yield from _values_seen(first)
        case steps.Sum(parts) | steps.SideBySide(parts):
            for part in parts:
                yield from _values_seen(part)


def _unscaled(rows: NDArray, scale: Scale) -> Iterator[tuple[int, NDArray]]:
    with np.errstate(divide="ignore", invalid="ignore"):  # A constant column has a factor of 0.
        return enumerate((rows / scale.factors + scale.centre).T)
