"""The textbook's multinomial naive Bayes, at a cost that follows the values given.

scikit-learn's input checks, and a pass over the whole d x K model, each take far longer than
learning one row. These twins avoid both, and give the same counts and probabilities.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.utils.multiclass import check_classification_targets

import naiveBayes
from naiveBayes import Matrix


class NaiveBayes(naiveBayes.NaiveBayes):
    """`naiveBayes.NaiveBayes`, with quicker input checks and counting."""

    def _count(self, X: Matrix, y: NDArray) -> None:
        columns = self._columns(y)
        K = len(self.classes_)
        if isinstance(X, np.ndarray):
            for k in set(columns):
                rows = X[np.equal(columns, k)] if len(X) > 1 else X
                amounts = np.add.reduce(rows)
                self.amounts_[:, k] += amounts
                self.total_count_[k] += np.add.reduce(amounts)
                self.class_count_[k] += len(rows)
        else:
            owner = np.repeat(columns, X.indptr[1:] - X.indptr[:-1])
            amounts = X.data.astype(np.float64, copy=False)
            np.add.at(self.amounts_.reshape(-1), X.indices * np.intp(K) + owner, amounts)
            self.total_count_ += np.bincount(owner, amounts, minlength=K)
            self.class_count_ += np.bincount(columns, minlength=K)

    def _columns(self, labels: NDArray) -> list[int]:
        try:
            return [self.column_of_[label] for label in labels.tolist()]
        except KeyError:
            check_classification_targets(labels)  # the quick checks have not looked at them
            return super()._columns(labels)

    def _log_joint(self, X: Matrix) -> NDArray:
        if not self.useLaplaceSmoothing:
            return super()._log_joint(X)
        amounts, d = self.amounts_, self.n_features_in_
        if not isinstance(X, np.ndarray) and X.nnz < d:  # a short query needs only its own features
            amounts = amounts[X.indices]
            X = sparse.csr_array((X.data, np.arange(X.nnz), X.indptr), (X.shape[0], X.nnz))
        p = (amounts + 1) / (self.total_count_ + d)
        with np.errstate(divide="ignore"):
            return X @ np.log(p, out=p) + np.log(self.class_count_ / self.class_count_.sum())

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
            and 0 <= values.item(values.argmin()) <= values.item(values.argmax()) < np.inf
        )


class OnlineNaiveBayes(NaiveBayes, naiveBayes.OnlineNaiveBayes):
    """`naiveBayes.OnlineNaiveBayes`, where an update costs only the non-zeros that it adds."""
