"""A logistic regression on a smooth curve of each column: hard to beat on noisy tables."""

from itertools import pairwise
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression

from classbook.fast.quantiles import round_edges
from classbook.privacy.numbers import blurred
from classbook.search.arrays.export import logits
from classbook.search.arrays.steps import Blanks, Chain, Clip, Fill, Scale, Select, SideBySide, Step

BENDS = 5  # Each column's curve bends at this many of its quantiles.
# The curve is flat over this share of the values at each end, so that outliers cannot pull it.
TAIL_SHARE = 0.005
# A ramp's height is the scale of its feature, so a higher ramp is penalised less. The ramp over a
# column's whole range is at most this high. A 0/1 column has a height of 1.
MAX_HEIGHT = 3
RAMPS_PER_COLUMN = BENDS + 2
MAX_CELLS = 20_000_000  # That is 160 MB of features. More rows would teach so small a model little.
# With this share of the mean effect, a column that seemed idle keeps a chance in the second fit.
MIN_EFFECT = 0.01
TOLERANCE = 3e-4  # A closer fit by the solver changes no prediction.


class AdditiveModel(ClassifierMixin, BaseEstimator):
    """A logistic regression on a broken line of each column.

    Each column becomes ramps that rise from 0 to 1: one over its range, and one between each two
    bends. The penalty on their heights keeps the curve near a straight line, and `C` relaxes it.

    The model is fitted twice, the second time with less penalty on the columns that mattered.
    """

    def __init__(self, C: float = 0.1) -> None:
        self.C = C

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        stride = 1 + X.size * RAMPS_PER_COLUMN // MAX_CELLS
        rows = np.union1d(np.arange(0, len(y), stride), np.unique(y, return_index=True)[1])
        X = X[rows]
        y = y[rows]
        self.features_, source = _features(X)
        Z = self.features_(X)
        centre = Z.mean(axis=0)
        Z -= centre
        linear = LogisticRegression(C=self.C, tol=TOLERANCE)
        squares = (linear.fit(Z, y).coef_ ** 2).sum(axis=0)
        # A feature's `effect` is the mean squared coefficient of all the features of its column.
        effect = np.bincount(source, squares)[source] / np.bincount(source)[source]
        # Stretching a feature by s divides its penalty by s^2. So the second fit penalises a column
        # about in inverse proportion to the size of its coefficients, as a group lasso does.
        stretch = (effect / (effect.mean() or 1) + MIN_EFFECT) ** 0.25
        linear.fit(Z * stretch, y)
        self.classes_ = linear.classes_
        self.coef_ = linear.coef_ * stretch
        self.intercept_ = linear.intercept_ - self.coef_ @ centre
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return Chain(self.as_steps())(X)

    def as_steps(self) -> list[Step]:
        """Return the fitted model as plain arrays."""
        return [self.features_, *logits(self.coef_.T, self.intercept_)]


def _features(X: np.ndarray) -> tuple[Step, np.ndarray]:
    """Return the step that makes the ramps and marks the blanks, and each feature's column."""
    medians = np.nan_to_num(np.nanmedian(X, axis=0))
    # `blurred` moves a number off a rare training value, which a model file must not hold. It gets
    # the distinct values, so that a row that was repeated for its weight does not look common.
    fills = [blurred([median], np.unique(X[:, j])) for j, median in enumerate(medians)]
    fill = Fill(np.hstack(fills))
    ramps = [(j, *ramp) for j, column in enumerate(fill(X).T) for ramp in _ramps(column)]
    columns, low, high, height = map(np.array, zip(*ramps, strict=True))
    rise = Chain([fill, Select(columns), Scale(1 / (high - low), low), Clip(0, 1), Scale(height)])
    with_blanks = np.flatnonzero(np.isnan(X).any(axis=0))
    return SideBySide([rise, Chain([Select(with_blanks), Blanks()])]), np.r_[columns, with_blanks]


def _ramps(column: np.ndarray) -> list[tuple[float, float, float]]:
    """Return where each of a column's ramps starts and ends, and its height."""
    ordered = np.sort(column)
    tail = int(TAIL_SHARE * len(column))
    low = ordered[tail]
    high = ordered[-1 - tail]
    if low == high:  # A rare value is all that the column has to tell, if it has even that.
        low = ordered[0]
        high = ordered[-1]
    inside = ordered.clip(low, high)
    has_two_values = not ((low < inside) & (inside < high)).any()
    low, high = blurred([low, high], np.unique(ordered))
    if has_two_values:
        # A constant column gets a ramp of height 0.
        return [(low, high, 1.0) if low < high else (0.0, 1.0, 0.0)]
    # Two standard deviations count as much as a 0/1 column does (Gelman, 2008).
    whole = low, high, min(MAX_HEIGHT, (high - low) / (2 * inside.std()))
    knots = np.unique([low, *round_edges(inside, BENDS), high])
    return [whole, *((start, end, 1.0) for start, end in pairwise(knots))]
