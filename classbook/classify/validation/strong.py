"""Columns that tell the label almost alone. They stay, but may not be known when one predicts."""

from collections.abc import Collection

import numpy as np

from classbook.classify.validation.agreement import Agreement, Labels
from classbook.classify.validation.cheap_model import CheapModel
from classbook.classify.validation.coded import CodedColumn
from classbook.reading.schema import Schema
from classbook.search.folds import FOLDS, make_folds

MIN_KAPPA = 0.75  # The labels of rows that are neighbours in the column must agree this well.
# All the columns with at least this kappa are tested and reported together, as each could replace
# the others. If there is none, only the strongest column is.
PERFECT_KAPPA = 0.97
MIN_Z = 5
MAX_ROWS = 2000
MAX_COLUMNS = 3  # Where more are that strong, the task is simply easy.
# A kappa is the share of the Brier score that a model of that column would remove. The other
# columns must together remove less by this much.
MIN_LEAD = 0.3


def strong_columns(
    schema: Schema, columns: list[CodedColumn], labels: Labels, spared: Collection[str]
) -> list[str]:
    """Return the inputs without which a model would do far worse, but for those to be `spared`."""
    if len(labels.rows) < MIN_Z**2:
        return []
    kappas: dict[str, float] = {}
    for column in columns:
        if column.kind == "text" or column.name not in schema.inputs or column.name in spared:
            continue
        found = _agreement_along(column, labels)
        if found and found.kappa >= MIN_KAPPA and found.z >= MIN_Z:
            kappas[column.name] = found.kappa
    highest = max(kappas.values(), default=0)
    names = [name for name, kappa in kappas.items() if kappa >= min(highest, PERFECT_KAPPA)]
    others = [column for column in columns if set(names).isdisjoint(schema.sources(column.name))]
    if not others or not 0 < len(names) <= MAX_COLUMNS:
        return []
    rows = labels.rows[:MAX_ROWS]
    model = CheapModel(others, labels.y, rows)
    losses = model.held_out_losses(make_folds(labels.y[rows], np.arange(len(rows)), FOLDS, 0))
    skill = 1 - losses.mean() / model.baseline
    return names if highest - skill >= MIN_LEAD else []


def _agreement_along(column: CodedColumn, labels: Labels) -> Agreement | None:
    """Return how well the labels of neighbours in a column agree, if it has neighbours."""
    first, second = labels.adjacent_when_sorted(column.codes)
    if column.kind != "category":
        return labels.agreement(first, second)
    # A category's codes are in the file's order, so only rows of one value count.
    is_same = column.codes[first] == column.codes[second]
    return labels.agreement(first[is_same], second[is_same]) if is_same.mean() > 0.5 else None
