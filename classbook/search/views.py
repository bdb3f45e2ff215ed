"""Scalings of a table, for the candidates that measure distances."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import ExtraTreesClassifier

from classbook.search.arrays.export import view_steps
from classbook.search.arrays.steps import Chain

QUANTILES = 200  # Each column keeps this many quantiles, to rank new values by.
# This many trees, on this many rows, are enough to tell which columns matter.
IMPORTANCE_TREES = 20
IMPORTANCE_ROWS = 5000
MIN_VARIANCE = 0.02  # This is added before whitening, so that an empty direction is not blown up.


class Rescale(TransformerMixin, BaseEstimator):
    """One view of a table, with blanks at the column's mean and a total variance of `spread`.

    "raw" keeps the columns' relative units, "standard" evens them out, "ranked" replaces
    values by quantiles, "weighted" also scales each ranked column by the root of its importance
    in a small forest, and "whitened" makes the within-class covariance nearly spherical.
    """

    def __init__(self, view: str = "standard", spread: float = 0.5) -> None:
        self.view = view
        self.spread = spread  # At 0.5, two rows are at a mean squared distance of 1.

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        # Rounding must not move the mean off a column's only value, or filling would make it vary.
        means = np.nanmean(X, axis=0).clip(np.fmin.reduce(X), np.fmax.reduce(X))
        self.mean_ = np.nan_to_num(means)
        self.quantiles_ = self.rotation_ = None
        self.center_ = np.zeros(X.shape[1])
        self.scale_ = np.ones(X.shape[1])
        if self.view in ("ranked", "weighted"):
            filled = self.transform(X)
            self.quantiles_ = np.sort(filled, axis=0)[:: 1 + len(X) // QUANTILES].T.copy()
        Z = self.transform(X)
        self.center_ = Z.mean(axis=0)
        if self.view != "raw":
            self.scale_ = 1 / np.where(np.ptp(Z, axis=0) > 0, Z.std(axis=0), np.inf)
        if self.view == "weighted":
            sample = slice(None, None, 1 + len(y) // IMPORTANCE_ROWS)
            forest = ExtraTreesClassifier(IMPORTANCE_TREES, random_state=0).fit(
                Z[sample], y[sample]
            )
            self.scale_ *= np.sqrt(forest.feature_importances_)
        Z = (Z - self.center_) * self.scale_
        if self.view == "whitened":
            within = np.vstack([Z[y == k] - Z[y == k].mean(axis=0) for k in np.unique(y)])
            variances, axes = np.linalg.eigh(within.T @ within / len(Z))
            self.rotation_ = axes / np.sqrt(variances + MIN_VARIANCE)
            Z = Z @ self.rotation_
        self.scale_ *= np.sqrt(self.spread / (Z.var(axis=0).sum() or 1))
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return Chain(view_steps(self))(X)
