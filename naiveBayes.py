"""Multinomial naive Bayes, in one batch or online (hw3, section 2).

Rows are examples: X[i, j] is how much of feature j example i holds. Amounts may be
real-valued, dense or sparse, but not negative.

    >>> model = NaiveBayes().fit([[1, 0], [0, 1]], ["A", "B"])
    >>> model.predictProbs([[1, 0]]).round(2)
    array([[0.67, 0.33]])
"""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data


class NaiveBayes(ClassifierMixin, BaseEstimator):
    """Multinomial naive Bayes, with add-one smoothing unless it is switched off.

    After `fit`, `classes_` holds the K labels in sorted order.
    """

    def __init__(self, useLaplaceSmoothing: bool = True) -> None:
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from X (n x d) and its n labels, forgetting any earlier fit."""
        X, y = self._check_examples(X, y, reset=True)
        # TASK: Estimate the class priors and each class's feature probabilities.
        self._start(y)
        self._count(X, y)
        # END
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return the most probable label for each row of X."""
        X = self._check_queries(X)
        # TASK: Return the label with the highest posterior, for each row.
        return self.classes_[self._log_joint(X).argmax(axis=1)]
        # END

    def predictProbs(self, X: Any) -> np.ndarray:
        """Return the n x K posterior probabilities, columns in sorted label order."""
        X = self._check_queries(X)
        # TASK: Return the posteriors. Long documents must not overflow or underflow.
        z = self._log_joint(X)
        odds = np.exp(z - z.max(axis=1, keepdims=True))  # e^(z_i - max z)
        return odds / odds.sum(axis=1, keepdims=True)
        # END

    def predict_proba(self, X: Any) -> np.ndarray:
        """`predictProbs`, under scikit-learn's name."""
        return self.predictProbs(X)

    # HIDE
    # The model is its raw counts. Smoothing and logarithms wait until a prediction,
    # so an update costs only the non-zeros that it adds.

    def _start(self, y: np.ndarray) -> None:
        self.classes_ = y[:0].copy()
        self.column_of_: dict[Any, int] = {}
        self.class_count_ = np.zeros(0)  # examples per class
        self.total_count_ = np.zeros(0)  # amount of all features per class
        self.amounts_ = np.zeros((self.n_features_in_, 0))  # d x K

    @classmethod
    def from_counts(cls, classes: Any, class_counts: Any, amounts: Any) -> Self:
        """Return the model with these K sorted labels, their examples, and d x K amounts."""
        model, amounts = cls(), np.asarray(amounts)
        model.n_features_in_ = len(amounts)
        model._start(np.asarray(classes))
        model._add_classes(np.asarray(classes))
        model.class_count_ += class_counts
        model.total_count_ += amounts.sum(axis=0)
        model.amounts_ += amounts
        return model

    @property
    def feature_count_(self) -> np.ndarray:
        """The K x d amounts, laid out as in scikit-learn."""
        return self.amounts_.T

    def _count(self, X: Any, y: np.ndarray) -> None:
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

    def _columns(self, y: np.ndarray) -> list[int]:
        """Return each label's column, making room for labels never seen before."""
        try:
            return [self.column_of_[label] for label in y.tolist()]
        except KeyError:
            self._add_classes(y)
            return np.searchsorted(self.classes_, y).tolist()

    def _add_classes(self, y: np.ndarray) -> None:
        check_classification_targets(y)
        if len({isinstance(label, str) for label in (*self.classes_[:1], y[0])}) > 1:
            raise ValueError(f"Labels mix text and numbers: {self.classes_[0]} and {y[0]}.")
        classes = np.union1d(self.classes_, y)
        places = np.searchsorted(self.classes_, np.setdiff1d(classes, self.classes_))
        for name in ("class_count_", "total_count_", "amounts_"):
            setattr(self, name, np.insert(getattr(self, name), places, 0.0, axis=-1))
        self.classes_ = classes
        self.column_of_ = {label: k for k, label in enumerate(classes.tolist())}

    def _log_joint(self, X: Any) -> np.ndarray:
        """Return z[i, y] = ln P(y) + sum_j x_ij ln p_yj."""
        amounts, d = self.amounts_, self.n_features_in_
        if sparse.issparse(X) and X.nnz < d:  # a short query needs only its own features
            amounts = amounts[X.indices]
            X = sparse.csr_array((X.data, np.arange(X.nnz), X.indptr), (X.shape[0], X.nnz))
        with np.errstate(divide="ignore", invalid="ignore"):
            log_prior = np.log(self.class_count_ / self.class_count_.sum())
            if self.useLaplaceSmoothing:
                log_p = (amounts + 1) / (self.total_count_ + d)  # p_yj = (N_yj + 1) / (N_y + d)
                return X @ np.log(log_p, out=log_p) + log_prior
            log_p = np.log(amounts / self.total_count_)  # p_yj = N_yj / N_y
        # 0 * ln 0 would be NaN, so features that a class never showed are handled apart.
        z = X @ np.where(amounts > 0, log_p, 0.0) + log_prior
        z[X @ (amounts == 0) > 0] = -np.inf
        z[np.isneginf(z).all(axis=1)] = log_prior  # impossible everywhere is no evidence
        return z

    # END
    def _check_examples(self, X: Any, y: Any, reset: bool) -> tuple[Any, np.ndarray]:
        """Return X (dense floats, or CSR) and y as a vector, or raise with nothing changed."""
        if y is None:
            raise ValueError("fit requires y to be passed, but the target y is None.")
        y = np.asarray(y)
        if not reset and self._plainly_valid(X) and y.shape == X.shape[:1]:
            return X if sparse.issparse(X) else X.astype(np.float64, copy=False), y
        amounts, y = self._check_amounts(X), column_or_1d(y, warn=True)
        check_consistent_length(amounts, y)
        check_classification_targets(y)
        validate_data(self, X, reset=reset, skip_check_array=True)
        return amounts, y

    def _check_queries(self, X: Any) -> Any:
        if self._plainly_valid(X):
            return X.astype(np.float64, copy=False)
        check_is_fitted(self)
        amounts = self._check_amounts(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        return amounts

    def _check_amounts(self, X: Any) -> Any:
        X = check_array(X, "csr", ensure_non_negative=True, estimator=self, input_name="X")
        return X.astype(np.float64, copy=False)

    def _plainly_valid(self, X: Any) -> bool:
        """Accept ordinary input quickly: scikit-learn's checks cost more than learning a row."""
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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # the checks' Gaussian blobs are not counts
        return tags


class OnlineNaiveBayes(NaiveBayes):
    """Naive Bayes whose `fit` adds to the model: any split of a stream equals one batch."""

    def fit(self, X: Any, y: Any) -> Self:
        """Add a batch, or one 1-D row with its label. New labels may arrive at any time."""
        y = y if y is None else np.array(y, ndmin=1)
        if not (isinstance(X, np.ndarray) or sparse.issparse(X) or hasattr(X, "columns")):
            X = np.asarray(X)
        if X.ndim == 1 and y is not None and y.size == 1:
            X = X.reshape(1, -1)
        first_call = not hasattr(self, "n_features_in_")
        X, y = self._check_examples(X, y, reset=first_call)
        # TASK: Add these examples to what the model has already learned.
        if first_call:
            self._start(y)
        self._count(X, y)
        # END
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """`fit`, under scikit-learn's name. Labels need no announcing, so `classes` is unused."""
        return self.fit(X, y)

    # HIDE
    def merge(self, other: NaiveBayes) -> Self:
        """Add another model's counts, as if this one had seen its examples too."""
        if not isinstance(other, NaiveBayes):
            raise TypeError(f"Cannot merge a {type(other).__name__} into naive Bayes.")
        if not hasattr(other, "classes_"):
            return self
        features = [key for key in ("n_features_in_", "feature_names_in_") if hasattr(other, key)]
        if not hasattr(self, "classes_"):
            for key in features:
                setattr(self, key, getattr(other, key))
            self._start(other.classes_)
        for key in features:
            mine, theirs = getattr(self, key, None), getattr(other, key)
            if mine is not None and not np.array_equal(mine, theirs):
                raise ValueError(f"Cannot merge models with different features: {mine}, {theirs}.")
        columns = self._columns(other.classes_)
        self.class_count_[columns] += other.class_count_
        self.total_count_[columns] += other.total_count_
        self.amounts_[:, columns] += other.amounts_
        return self

    # END
