"""Reading a loss matrix: a row for each action, and a column for each true class."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from classbook.classify.labels import match_classes
from classbook.errors import InputError
from classbook.reading.cells import as_text
from classbook.reading.columns import open_columns
from classbook.reading.kinds import Number
from classbook.reading.non_data_rows import empty_rows
from classbook.reading.options import Hints, Reading
from classbook.reading.tables import open_source


def read_loss(
    source: str | Path | pd.DataFrame, classes: list, options: Reading
) -> tuple[list, np.ndarray]:
    """Return the actions, and their losses with a column per class in the model's order."""
    options = replace(Reading(), encoding=options.encoding, decimal=options.decimal, header=True)
    label_of = dict(zip(as_text(pd.Series(classes)), classes, strict=True))
    named = source.reset_index(names="") if isinstance(source, pd.DataFrame) else source
    table = open_source(named, options, Hints(label_of))
    cells = pd.concat([pd.DataFrame(columns=table.names, dtype="str"), *table.chunks])
    cells = cells.drop(empty_rows(cells))
    rows, columns = (
        _as_classes(n, list(label_of)) for n in (as_text(cells.iloc[:, 0]), table.names[1:])
    )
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
    headings = [table.names[1 + columns.index(name)] for name in label_of]
    by_class = open_columns(cells, headings, table, options).values()
    costs = np.column_stack([Number().parse(column) for column in by_class])
    if np.isnan(costs).any():
        row = cells.index[np.isnan(costs).any(axis=1)][0]
        raise InputError(f"{table.source}, row {row}: a loss is blank.")
    # Classes first and in order, so that ties fall as they do without a matrix.
    names = [*label_of, *(row for row in rows if row not in label_of)]
    return [label_of.get(name, name) for name in names], costs[[rows.index(n) for n in names]]


def _as_classes(names: Sequence[str], classes: list[str]) -> list[str]:
    places = match_classes(names, classes)
    return [name if k is None else classes[k] for name, k in zip(names, places, strict=True)]
