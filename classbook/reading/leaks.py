"""Columns that would make an estimate too good for new cases."""

import numpy as np
import pandas as pd

from classbook.reading.columns import ID_NAME
from classbook.reading.frames import columns_of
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
    chance = float(np.sum((np.bincount(y) / len(y)) ** 2))
    for name, column in columns_of(rows).items():
        if (kind := schema.kinds[name]) == "text":
            continue
        if kind == "category":
            x = pd.factorize(column[chosen], sort=True)[0]
        else:
            x = np.fmax(column[chosen], -np.inf)  # so that blanks are equal
        distinct, overall, within, across = _agreement(x, y, chance)
        if FEWEST_NAMED <= distinct < len(x) and ID_NAME.fullmatch(name) and (x == x.round()).all():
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


def _agreement(x: np.ndarray, y: np.ndarray, chance: float) -> tuple[int, float, float, float]:
    """Return the number of x's values, and how much more often than by chance two rows share a
    label when they are neighbours in order of x: over all, those of equal x, and the others."""
    order = x.argsort(kind="stable")
    x, y = x[order], y[order]
    same, tied = y[1:] == y[:-1], x[1:] == x[:-1]
    agree, ties, both = (int(np.count_nonzero(pairs)) for pairs in (same, tied, same & tied))

    def kappa(agreeing: int, pairs: int, fewest: float = 1) -> float:
        return (agreeing / pairs - chance) / (1 - chance) if pairs >= fewest and chance < 1 else 0

    values, within = len(x) - ties - int(x[0] == -np.inf), kappa(both, ties, len(y) / 4)
    return values, kappa(agree, len(same)), within, kappa(agree - both, len(same) - ties)
