"""What is left of a table, as validation takes rows and columns out of it."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classbook.classify.findings import Finding
from classbook.classify.recurring import RecurringRows
from classbook.classify.validation.coded import code_columns
from classbook.classify.validation.units import Unit
from classbook.reading.batches import Examples
from classbook.reading.schema import Schema


class Remaining:
    """The rows and columns that are left so far, with their cases and the findings on them."""

    def __init__(self, schema: Schema, examples: Examples) -> None:
        self.schema = schema
        self.examples = examples
        self.insisted = examples.insisted  # The user has named these columns, so they stay.
        self.classes, self.y = examples.class_numbers()
        self.columns = code_columns(examples.rows, schema)
        self.cases = np.arange(len(self.y))  # Each row has the number of its case, from 0.
        self.places = np.arange(len(self.y))  # These are the rows' places in the whole table.
        self.findings: list[Finding] = []

        # `joining.py` sets these two, as it looks for near copies.
        self.has_near_copies = False
        self.text_units: list[Unit] = []  # Rows with alike texts may be one subject's.

        # `undoing.py` sets these three, if it finds oversampling.
        self.recurring: RecurringRows | None = None  # This remembers the rows that were left out.
        self.true_shares: list[tuple[Any, float]] = []  # Each such class has its label and share.
        self.unsure_classes: tuple[int, ...] = ()  # Their true shares are only estimated.

    def narrow(self, schema: Schema, findings: list[Finding]) -> None:
        """Keep the columns of this schema alone. The `findings` say why."""
        self.schema = schema
        self.columns = [column for column in self.columns if column.name in schema.kinds]
        self.findings += findings

    def drop_rows(self, rows: NDArray) -> None:
        """Leave out the rows at these positions."""
        self.keep_rows(np.delete(np.arange(len(self.y)), rows))

    def keep_rows(self, rows: NDArray) -> None:
        """Leave out all rows but those at these positions, which must be in rising order."""
        if len(rows) == len(self.y):
            return
        self.examples = self.examples.take(rows)
        self.columns = [column.take(rows) for column in self.columns]
        self.y = self.y[rows]
        self.places = self.places[rows]
        self.cases = _renumbered(self.cases[rows])
        self.text_units = [replace(u, codes=_renumbered(u.codes[rows])) for u in self.text_units]


def _renumbered(codes: NDArray) -> NDArray:
    return np.unique(codes, return_inverse=True)[1]
