"""Scalings of a table, for the candidates that measure distances."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import ExtraTreesClassifier


class Rescale(TransformerMixin, BaseEstimator):
    """One view of a table, with blanks at the column's mean and a total variance of `spread`.

    "raw" keeps the columns' relative units, "standard" evens them out, "ranked" replaces
    values by quantiles, "weighted" scales those by each column's use to a small forest,
    and "whitened" makes the spread within the classes equal in every direction.
    """

    def __init__(self, view: str = "standard", spread: float = 0.5) -> None:
        self.view = view
        self.spread = spread  # at 0.5, two rows are at a mean squared distance of 1

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.mean_ = np.nan_to_num(np.nanmean(X, axis=0))
        self.quantiles_ = self.rotation_ = None
        self.center_, self.scale_ = np.zeros(X.shape[1]), np.ones(X.shape[1])
        if self.view in ("ranked", "weighted"):
            filled = self.transform(X)
            self.quantiles_ = np.sort(filled, axis=0)[:: 1 + len(X) // 200].T.copy()
        Z = self.transform(X)
        self.center_ = Z.mean(axis=0)
        if self.view != "raw":
            self.scale_ = 1 / np.where(np.ptp(Z, axis=0) > 0, Z.std(axis=0), np.inf)
        if self.view == "weighted":
            forest = ExtraTreesClassifier(20, random_state=0).fit(Z, y)
            self.scale_ *= np.sqrt(forest.feature_importances_)
        Z = (Z - self.center_) * self.scale_
        if self.view == "whitened":
            within = np.vstack([Z[y == k] - Z[y == k].mean(axis=0) for k in np.unique(y)])
            variances, axes = np.linalg.eigh(within.T @ within / len(Z))
            self.rotation_ = axes / np.sqrt(variances + 0.02)
            Z = Z @ self.rotation_
        self.scale_ *= np.sqrt(self.spread / (Z.var(axis=0).sum() or 1))
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        Z = np.where(np.isnan(X), self.mean_, X)
        if self.quantiles_ is not None:
            for column, knots in zip(Z.T, self.quantiles_, strict=True):
                values, ties = np.unique(knots, return_counts=True)
                column[:] = np.interp(column, values, ties.cumsum() - ties / 2)
        Z = (Z - self.center_) * self.scale_
        return Z if self.rotation_ is None else Z @ self.rotation_
