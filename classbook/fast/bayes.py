"""The textbook's multinomial naive Bayes, in time proportional to the input's non-zeros.

scikit-learn's input checks, and a pass over the whole K x d model, each take far longer than
learning one row. These twins avoid both, and give the same counts and probabilities.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

import naiveBayes
from naiveBayes import Matrix


class NaiveBayes(naiveBayes.NaiveBayes):
    """`naiveBayes.NaiveBayes`, with quicker input checks and predictions."""

    def _log_joint(self, X: Matrix) -> NDArray:
        features: NDArray | slice = slice(None)
        amounts = X
        if not isinstance(X, np.ndarray) and X.nnz < X.shape[1]:
            # A short query needs only its own features. So it gets a column for each of its
            # non-zeros, to match the columns `X.indices` of the probabilities.
            features = X.indices
            amounts = sparse.csr_array((X.data, np.arange(X.nnz), X.indptr), (X.shape[0], X.nnz))
        p = self._probabilities_of(features)
        if not p.all():  # With no smoothing, a probability may be 0. The textbook handles that.
            return super()._log_joint(X)
        return amounts @ np.log(p).T + np.log(self.class_prior_)

    def _probabilities_of(self, features: NDArray | slice) -> NDArray:
        """Return these columns of `feature_prob_`."""
        return self.feature_prob_[:, features]

    def _check_examples(self, X: Any, y: ArrayLike, reset: bool) -> tuple[Matrix, NDArray]:
        if not reset and self._plainly_valid(X) and np.asarray(y).shape == X.shape[:1]:
            return X if sparse.issparse(X) else X.astype(np.float64, copy=False), np.asarray(y)
        return super()._check_examples(X, y, reset)

    def _check_queries(self, X: Any) -> Matrix:
        if self._plainly_valid(X):
            return X.astype(np.float64, copy=False)
        return super()._check_queries(X)

    def _plainly_valid(self, X: Any) -> bool:
        """Say whether X is an ordinary array that the full checks would be sure to pass."""
        if type(X) is np.ndarray:
            values = X
        elif sparse.issparse(X) and X.format == "csr":
            values = X.data
        else:
            return False
        return (
            X.shape[1:] == (getattr(self, "n_features_in_", None),)
            and not hasattr(self, "feature_names_in_")
            and values.dtype.kind in "biuf"
            and values.size > 0
            # On a short array, argmin and argmax are quicker than min and max.
            and 0 <= values.item(values.argmin()) <= values.item(values.argmax()) < np.inf
        )


class OnlineNaiveBayes(NaiveBayes, naiveBayes.OnlineNaiveBayes):
    """`naiveBayes.OnlineNaiveBayes`, where an update costs only the non-zeros that it adds."""

    def _add_examples(self, X: Matrix, y: NDArray) -> None:
        try:
            class_rows = [self._row_of_label[label] for label in y.tolist()]
        except KeyError:  # The textbook's way checks a new label, and makes room for it.
            super()._add_examples(X, y)
            return
        if isinstance(X, np.ndarray):
            self._add_dense(X, class_rows)
        else:
            self._add_sparse(X, class_rows)

    def _add_dense(self, X: NDArray, class_rows: list[int]) -> None:
        """Add each example to the counts of its class, whose row there is given."""
        for row in set(class_rows):
            examples = X[np.equal(class_rows, row)] if len(X) > 1 else X
            amounts = np.add.reduce(examples)
            self.class_count_[row] += len(examples)
            self.feature_count_[row] += amounts
            self.total_count_[row] += np.add.reduce(amounts)

    def _add_sparse(self, X: sparse.csr_array, class_rows: list[int]) -> None:
        """Add each example's non-zeros to the counts of its class."""
        K, d = self.feature_count_.shape
        row_of_entry = np.repeat(class_rows, X.indptr[1:] - X.indptr[:-1])
        amounts = X.data.astype(np.float64, copy=False)
        self.class_count_ += np.bincount(class_rows, minlength=K)
        np.add.at(self.feature_count_.reshape(-1), row_of_entry * d + X.indices, amounts)
        self.total_count_ += np.bincount(row_of_entry, amounts, minlength=K)

    def _start_empty(self, labels: NDArray) -> None:
        super()._start_empty(labels)
        self._row_of_label: dict[object, int] = {}

    def _add_classes(self, labels: NDArray) -> None:
        super()._add_classes(labels)
        self._row_of_label = {label: row for row, label in enumerate(self.classes_.tolist())}

    def _estimate(self) -> None:
        """Store no estimates. The properties below work them out when they are asked for."""

    @property
    def class_prior_(self) -> NDArray:  # type: ignore[override]
        return self.class_count_ / self.class_count_.sum()

    @property
    def feature_prob_(self) -> NDArray:  # type: ignore[override]
        return self._probabilities_of(slice(None))

    def _probabilities_of(self, features: NDArray | slice) -> NDArray:
        alpha = int(self.useLaplaceSmoothing)
        totals = self.total_count_[:, None] + alpha * self.n_features_in_
        return naiveBayes.divide(self.feature_count_[:, features] + alpha, totals)
