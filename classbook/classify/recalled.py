"""Typical values for a model of format 1, which stored none, from what its learner holds."""

from typing import Any

import numpy as np

from classbook.classify.typical import QUANTILES, Typical


def recall_typical(kinds: dict[str, str], state: dict[str, Any], learner: Any) -> Typical:
    """Return which values occurred, all as if equally common."""
    typical = Typical(rows=QUANTILES)
    for j, column in enumerate(state["columns"]):
        name, terms = column["name"], column["terms"]
        if kinds[name] == "text":
            typical.words[name] = dict.fromkeys(terms, 1.0)
        elif kinds[name] == "category":
            typical.values[name] = sorted(terms) or [""]
        elif terms:  # naive Bayes counted each number
            typical.values[name] = sorted(map(float, terms))
        else:  # the booster's numbers come first, and it has its own edges
            typical.values[name] = _around(
                state["edges"][j] if "edges" in state else column["edges"]
            )
    return typical


def _around(edges: Any) -> list[float]:
    """Return a value in each of the ranges that the edges part."""
    edges = np.unique(np.array(edges, dtype=float))
    edges = edges[np.isfinite(edges)]
    if not len(edges):
        return [0.0]
    margin = (np.ptp(edges) or 1) / len(edges) / 2
    return [edges[0] - margin, *(edges[1:] + edges[:-1]) / 2, edges[-1] + margin]
