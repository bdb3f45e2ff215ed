"""Columns that would make an estimate too good for new cases."""

import numpy as np
import pandas as pd

from classbook.reading.columns import ID_NAME
from classbook.reading.messages import some, warn
from classbook.reading.schema import Schema
from classbook.reading.times import CYCLES, DAY

FEWEST_ROWS, MOST_ROWS = 20, 10_000
GIVES_AWAY = 0.9  # agreement beyond chance, from 0 to 1
SUBJECTS_AGREE, FEWEST_SUBJECTS = 0.6, 15
FEWEST_NAMED = 6  # subjects in a column that is called an ID; fewer are plain categories
SAFE_CYCLES = 10  # a part that has come round this often says little about the date itself


def safe_parts(seconds: pd.Series, labels: np.ndarray | None) -> list[str]:
    """Return the parts of a date to learn from. Where the classes follow each other in time, as in
    a file that was stamped in order of label, a month would only tell early from late."""
    parts = [part for part in CYCLES if part != "hour" or (seconds % DAY > 0).any()]
    if labels is None:
        return parts
    spans = seconds.groupby(labels).quantile([0.05, 0.95]).unstack().dropna().sort_values(0.05)
    starts, ends = spans.to_numpy().T
    if (starts[1:] < ends[:-1]).any():
        return parts
    return [part for part in parts if seconds.max() - seconds.min() >= SAFE_CYCLES * CYCLES[part]]


def warn_of_leaks(rows: pd.DataFrame, labels: np.ndarray, schema: Schema, grouped: bool) -> None:
    """Name the columns that tell the label alone, and those that seem to name a row's subject."""
    if len(rows) < FEWEST_ROWS:
        return
    chosen = np.random.default_rng(0).permutation(len(rows))[:MOST_ROWS]
    y = pd.factorize(labels[chosen])[0]
    telling, named, alike = [], [], {}
    for name, kind in schema.kinds.items():
        if kind == "text":
            continue
        x, values = pd.factorize(rows[name].iloc[chosen], sort=True)
        overall, within, across = _agreement(x, y)
        distinct, whole = len(values), kind == "category" or not np.any(values.to_numpy() % 1)
        if ID_NAME.fullmatch(name) and whole and FEWEST_NAMED <= distinct < len(x):
            named.append(name)
        elif distinct >= FEWEST_SUBJECTS and within >= SUBJECTS_AGREE and across < within / 2:
            alike[name] = within, kind == "category"
        elif (overall if kind == "number" else within) >= GIVES_AWAY:
            telling.append(schema.source(name))
    if telling and len(schema.inputs) > 1:
        warn(
            f"The label follows almost wholly from {some(dict.fromkeys(telling))} alone. If that "
            f"is not known when you predict, pass --column '{telling[0]}=ignore'."
        )
    for name in [] if grouped else named or sorted(alike, key=alike.__getitem__)[-1:]:
        warn(
            f"Column {name!r} looks like the ID of a subject with several rows, or gives the label "
            f"away. For an estimate that holds for new subjects, pass --group '{name}'."
        )


def _agreement(x: np.ndarray, y: np.ndarray) -> tuple[float, float, float]:
    """Return how much more often than by chance two rows share a label when they are neighbours in
    order of x: over all neighbours, those of equal x, and those of different x."""
    order = np.argsort(x, kind="stable")
    same, tied = np.diff(y[order]) == 0, np.diff(x[order]) == 0
    chance = np.sum((np.bincount(y) / len(y)) ** 2)

    def kappa(pairs: np.ndarray, fewest: float) -> float:
        return (pairs.mean() - chance) / (1 - chance) if len(pairs) >= fewest and chance < 1 else 0

    return kappa(same, 1), kappa(same[tied], len(y) / 4), kappa(same[~tied], 1)
