"""A model that fits in a millisecond: ridge regression of the classes on a few columns.

It only decides which questions are worth a fit of the real model. No figure comes from it.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from classbook.classify.validation.coded import CodedColumn
from classbook.search.folds import Folds

MAX_COLUMNS = 30
MAX_CLASSES = 30  # The rarer ones are left out.
MAX_CATEGORIES = 12  # This many of a column's categories get a feature of their own.
# A number's features are a linear spline of its rank, which runs from 0 to 1, with these knots.
KNOTS = np.array([0, 0.25, 0.5, 0.75])
# This is the ridge penalty. The features are standardised, so it about halves the weights of a
# model that is trained on this many rows.
PENALTY = 30.0
# A unit's own effect is halved if it has this many rows. Each of these is tried.
SHRINKAGES = (0.25, 2, 16)


class CheapModel:
    """Holds some rows of a table. Its methods number them from 0."""

    def __init__(self, columns: list[CodedColumn], y: NDArray, rows: NDArray) -> None:
        commonest = np.argsort(-np.bincount(y[rows]), kind="stable")[:MAX_CLASSES]
        self.targets = (y[rows, None] == commonest).astype(np.float32)
        self.columns = [column for column in columns if column.kind != "text"]
        parts = [_features(column, rows) for column in self._most_telling(rows)]
        X = np.vstack([np.zeros((1, len(rows))), *parts], dtype=np.float32).T
        self.X = (X - X.mean(axis=0)) / X.std(axis=0).clip(min=0.05)
        # This is the Brier score of the classes' shares, by which gains are measured.
        self.baseline = max(float(self.targets.var(axis=0).sum()), 1e-9)

    def held_out_losses(self, folds: Folds, units: Sequence[NDArray] = ()) -> NDArray:
        """Return variants x rows Brier scores, with NaN for a row that no fold tests.

        The first variant uses the columns alone. The others add the effect of each row's unit, for
        each numbering of the `units` and each shrinkage.
        """
        losses = np.full((1 + len(units) * len(SHRINKAGES), len(self.X)), np.nan)
        for train, test in folds:
            losses[:, test] = list(self._losses(train, test, units))
        return losses

    def _losses(self, train: NDArray, test: NDArray, units: Sequence[NDArray]) -> Iterator[NDArray]:
        X = self.X[train]
        centre = X.mean(axis=0)
        shares = self.targets[train].mean(axis=0)
        gram = X.T @ X - len(X) * np.outer(centre, centre) + PENALTY * np.eye(len(centre))
        weights = np.linalg.solve(gram, X.T @ (self.targets[train] - shares)).astype(np.float32)
        fitted = self.X @ weights + (shares - centre @ weights)
        yield self._brier(fitted[test], test)
        residuals = (self.targets - fitted)[train]
        for codes in units:
            counts = np.bincount(codes[train], minlength=codes.max() + 1)
            sums = [np.bincount(codes[train], column, len(counts)) for column in residuals.T]
            own_sums = np.column_stack(sums)[codes[test]]
            for shrinkage in SHRINKAGES:
                effects = own_sums / (counts[codes[test], None] + shrinkage)
                yield self._brier(fitted[test] + effects, test)

    def _brier(self, predicted: NDArray, rows: NDArray) -> NDArray:
        return np.sum((predicted.clip(0, 1) - self.targets[rows]) ** 2, axis=1)

    def _most_telling(self, rows: NDArray) -> list[CodedColumn]:
        """Of too many columns, keep those whose ranks go most with the classes."""
        if len(self.columns) <= MAX_COLUMNS:
            return self.columns
        centred = self.targets - self.targets.mean(axis=0)
        strengths = [np.sum((column.ranks[rows] @ centred) ** 2) for column in self.columns]
        return [self.columns[j] for j in np.argsort(strengths)[-MAX_COLUMNS:]]


def _features(column: CodedColumn, rows: NDArray) -> NDArray:
    """Return features x rows."""
    if column.kind == "number" and len(column.values) > len(KNOTS):
        return np.maximum(column.ranks[rows] - KNOTS[:, None], 0)
    commonest = np.argsort(-column.counts, kind="stable")[:MAX_CATEGORIES]
    return column.codes[rows] == commonest[:, None]
