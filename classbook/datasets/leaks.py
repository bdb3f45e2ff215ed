"""Columns that would make an estimate too good for new cases."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from classbook.reading.frames import columns_of
from classbook.reading.kinds import Date
from classbook.reading.kinds.identifiers import ID_NAME
from classbook.reading.messages import some, warn
from classbook.reading.schema import Schema
from classbook.reading.times import DAY, YEAR

FEWEST_ROWS, MOST_ROWS = 20, 10_000
GIVES_AWAY = 0.9  # agreement beyond chance, from 0 to 1
SUBJECTS_AGREE, FEWEST_SUBJECTS = 0.6, 15
FEWEST_NAMED = 6  # subjects in a column that is called an ID; fewer are plain categories
STOCK_TEXT = 10  # rows with one text make it a stock phrase, which new rows will bring too

# How long each part of a date takes to come round. The date itself is given a year.
CYCLES = {"": YEAR, "month": YEAR, "weekday": 7 * DAY, "hour": DAY}
SAFE_CYCLES = 10  # after so many, a part says little about the date, and a date is no file's stamp
SEEN_CYCLES = 1  # after which the future holds no value of a part that the past did not
IN_STEP = 0.5  # the rank correlation of a date that moves on with the time
LOCKSTEP = 0.99  # and that of a number which is the time by another name, as an invoice's is


def without_leaking_dates(
    schema: Schema,
    rows: pd.DataFrame,
    labels: np.ndarray,
    times: np.ndarray | None,
    insist: Collection[str],
) -> Schema:
    """Return the schema less the dates, or their parts, that new cases will not bear out."""
    steps = pd.Series()
    if times is not None:
        every = 1 + len(rows) // MOST_ROWS
        ranks = rows.select_dtypes("number").iloc[::every].rank().reset_index(drop=True)
        steps = ranks.loc[:, ranks.nunique() > 1].corrwith(pd.Series(times[::every]).rank()).abs()
    for name in [name for name, kind in schema.inputs.items() if isinstance(kind, Date)]:
        dates = rows[name].reset_index(drop=True)
        features = {"": name} | {p: f for f, (column, p) in schema.parts.items() if column == name}
        cycles = {f: (dates.max() - dates.min()) / CYCLES[part] for part, f in features.items()}
        if steps.get(name, 0) > IN_STEP:
            unseen = [feature for feature, count in cycles.items() if count < SEEN_CYCLES]
            schema = schema.without([name, *unseen], "time")
        elif name not in insist and not cycles[name] > 0:
            schema = schema.without(list(cycles), "one date")
        elif name not in insist and cycles[name] < SAFE_CYCLES and _is_stamp(dates, labels):
            schema = schema.without([f for f in cycles if cycles[f] < SAFE_CYCLES], "dates")
            warn(
                f"The date in column {name!r} is left out, as it only follows the order of the "
                f"labels. To keep it, pass --column '{name}=date'."
            )
    counters = [n for n in schema.undated if steps.get(n, 0) > LOCKSTEP and n not in insist]
    if not counters or len(counters) == len(schema.kinds) or len(rows) < FEWEST_ROWS:
        return schema
    warn(
        f"Left out, as they only follow the time: {some(counters)}. To keep one, pass "
        f"--column '{counters[0]}=number'."
    )
    return schema.without(counters, "time")


def _is_stamp(dates: pd.Series, labels: np.ndarray) -> bool:
    """Say whether the classes follow each other in time, and the rows are in that order too."""
    spans = dates.groupby(labels).quantile([0.05, 0.95]).unstack().dropna().sort_values(0.05)
    starts, ends = spans.to_numpy().T
    in_blocks = np.count_nonzero(labels[1:] != labels[:-1]) < max(len(spans), len(labels) / 20)
    return bool(len(spans) > 1 and in_blocks and (starts[1:] >= ends[:-1]).all())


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
            if len(schema.kinds) > 1:
                _warn_of_stock_texts(name, column[chosen], y, chance)
            continue
        if kind == "category":
            x = pd.factorize(column[chosen], sort=True)[0]
        else:
            x = np.fmax(column[chosen], -np.inf)  # so that blanks are equal
        distinct, overall, within, across = _agreement(x, y, chance)
        if FEWEST_NAMED <= distinct < len(x) and ID_NAME.fullmatch(name) and (x == x.round()).all():
            named.append(name)
        elif (
            name in schema.undated
            and distinct >= FEWEST_SUBJECTS
            and within >= SUBJECTS_AGREE
            and across < within / 2
        ):
            alike[name] = within, kind == "category"
        elif (overall if kind == "number" else within) >= GIVES_AWAY:
            telling.append(schema.sources(name))
    if names := list(dict.fromkeys(n for each in telling for n in each if len(schema.inputs) > 1)):
        warn(
            f"The label follows almost wholly from {some(names)} alone. If that "
            f"is not known when you predict, pass --column '{names[0]}=ignore'."
        )
    for name in [] if grouped else named or sorted(alike, key=alike.__getitem__)[-1:]:
        warn(
            f"Column {name!r} looks like the ID of a subject with several rows, or gives the label "
            f"away. For an estimate that holds for new subjects, pass --group '{name}'."
        )


def _warn_of_stock_texts(name: str, texts: Any, y: np.ndarray, chance: float) -> None:
    x = pd.factorize(texts)[0]
    stock = (np.bincount(x)[x] >= STOCK_TEXT) & (texts != "")
    if stock.mean() > 0.5 and _agreement(x[stock], y[stock], chance)[2] >= GIVES_AWAY:
        warn(
            f"Most texts in {name!r} stand in {STOCK_TEXT} or more rows, each with its one label. "
            "An estimate holds for rows that repeat those texts, and not for new ones."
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
