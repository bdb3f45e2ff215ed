"""From a model's probabilities to decisions, and to the files that hold them."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from classbook.classify.models import Model, load
from classbook.datasets.challenge import predictions_line
from classbook.decisions import decide, with_reject
from classbook.errors import InputError
from classbook.files import as_cell
from classbook.reading.cells import as_text
from classbook.reading.columns import convert
from classbook.reading.examples import Source
from classbook.reading.options import Reading
from classbook.reading.tables import frame_table, open_table


def predict(
    model: Model | str | Path,
    data: Source,
    probabilities: bool = False,
    loss: Source | None = None,
    reject_cost: float | None = None,
    **reading: Any,
) -> pd.DataFrame:
    """Return a row per input row: `prediction`, a document's `file`, and any probabilities.

    `loss` is a file or DataFrame with a row per action and a column per true class.
    """
    model = model if isinstance(model, Model) else load(model)
    actions, costs = list(model.classes), 1 - np.eye(len(model.classes))
    if loss is not None:
        actions, costs = _read_loss(loss, model.classes, Reading(**reading))
    if reject_cost is not None:
        if not 0 <= reject_cost < np.inf:
            raise InputError(f"--reject-cost must be a number, 0 or more, not {reject_cost}.")
        name = "reject"
        while name in {str(action).casefold() for action in actions}:
            name = f"({name})"
        actions, costs = [*actions, name], with_reject(costs, reject_cost)

    p = model.predict_proba(data, **reading)
    result = pd.DataFrame({"prediction": [actions[a] for a in decide(p, costs)]})
    if isinstance(p.index[0], str):
        result["file"] = p.index
    if probabilities:
        result = result.join(p.reset_index(drop=True).rename(columns="p({})".format))
    return result.set_axis(data.index) if isinstance(data, pd.DataFrame) else result


def as_csv(predictions: pd.DataFrame) -> str:
    texts = {n: predictions[n].map(as_cell) for n in ("prediction", "file") if n in predictions}
    return predictions.assign(**texts).to_csv(index=False, lineterminator="\n")


def as_line(predictions: pd.DataFrame) -> str:
    """Return the course's one-line form."""
    labels = predictions["prediction"].map(as_cell)
    for label in labels.unique():
        if re.search(r"[,\r\n]", label):
            raise InputError(f"The label {label!r} cannot go in a .dat line: write a .csv file.")
    return predictions_line(labels)


def _read_loss(source: Source, classes: list, options: Reading) -> tuple[list, np.ndarray]:
    """Return the actions, and their losses with a column per class in the model's order."""
    options = replace(Reading(), encoding=options.encoding, decimal=options.decimal, header=True)
    label_of = dict(zip(as_text(pd.Series(classes)), classes, strict=True))
    if isinstance(source, pd.DataFrame):
        table = frame_table(source.reset_index(names=""), options)
    else:
        table = open_table(Path(source), options, known=label_of)
    cells = pd.concat([pd.DataFrame(columns=table.names, dtype="str"), *table.chunks])
    rows, columns = as_text(cells.iloc[:, 0]).tolist(), table.names[1:]
    if (
        sorted(columns) != sorted(label_of)
        or set(label_of) - set(rows)
        or len(set(rows)) < len(rows)
    ):
        raise InputError(
            f"{table.source} needs one column and one row for each of the classes "
            f"{list(label_of)}, with the rows' names in its first column. "
            f"It has the columns {columns} and the rows {rows}."
        )
    costs = np.column_stack([convert(cells[name], "number", table, options) for name in label_of])
    if np.isnan(costs).any():
        row = cells.index[np.isnan(costs).any(axis=1)][0]
        raise InputError(f"{table.source}, row {row}: a loss is blank.")
    # Classes first and in order, so that ties fall as they do without a matrix.
    names = [*label_of, *(row for row in rows if row not in label_of)]
    return [label_of.get(name, name) for name in names], costs[[rows.index(n) for n in names]]
