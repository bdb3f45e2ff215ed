"""Multinomial naive Bayes, in one batch or online (hw3, section 2).

Rows are examples: X[i, j] is how much of feature j example i holds, dense or sparse.

>>> NaiveBayes().fit([[1, 0], [0, 1]], ["A", "B"]).predictProbs([[1, 0]]).round(2)
array([[0.67, 0.33]])
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_X_y, multiclass
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

Matrix: TypeAlias = NDArray | sparse.csr_array


class NaiveBayes(ClassifierMixin, BaseEstimator):
    """Multinomial naive Bayes, with add-one smoothing unless it is switched off."""

    def __init__(self, useLaplaceSmoothing: bool = True) -> None:
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def fit(self, X: ArrayLike, y: ArrayLike) -> "NaiveBayes":
        """Learn from X (n x d) and its n labels, forgetting any earlier fit, and return self."""
        # TASK: Estimate the class priors and each class's feature probabilities.
        X, y = self._check_examples(X, y, reset=True)
        self._start(y)
        self._count(X, y)
        return self
        # END

    def _count(self, X: Matrix, y: NDArray) -> None:
        labels = np.unique(y)
        has_label = 1.0 * (y[:, None] == labels)  # n x the labels in this batch
        self._add(labels, has_label.sum(axis=0), X.T @ has_label)

    def _add(self, labels: NDArray, examples: NDArray, amounts: NDArray) -> None:
        k = self._columns(labels)
        self.class_count_[k] += examples  # how many have label y
        self.amounts_[:, k] += amounts  # N_yj, their total of feature j (d x K)
        self.total_count_[k] += amounts.sum(axis=0)  # N_y, their total of all features

    def _log_joint(self, X: Matrix) -> NDArray:
        """Return z[i, y] = ln P(y) + sum_j x_ij ln p_yj, for p_yj = (N_yj + 1) / (N_y + d)."""
        alpha, d = int(self.useLaplaceSmoothing), self.n_features_in_
        with np.errstate(divide="ignore", invalid="ignore"):
            log_prior = np.log(self.class_count_ / self.class_count_.sum())
            p = (self.amounts_ + alpha) / (self.total_count_ + alpha * d)
        possible = p > 0  # without smoothing, a feature that a class never showed rules it out
        z = log_prior + X @ np.log(np.where(possible, p, 1))
        z[(X @ ~possible) > 0] = -np.inf
        z[np.isneginf(z).all(axis=1)] = log_prior  # if every class is ruled out, use the prior
        return z

    def predictProbs(self, X: ArrayLike) -> NDArray:
        """Return the n x K posterior probabilities, columns in sorted label order."""
        # TASK: Return the posteriors. Long documents must not overflow or underflow.
        z = self._log_joint(self._check_queries(X))
        scaled = np.exp(z - z.max(axis=1, keepdims=True))  # e^(z_y - max z)
        return scaled / scaled.sum(axis=1, keepdims=True)
        # END

    def predict(self, X: ArrayLike) -> NDArray:
        """Return the most probable label for each row of X."""
        # TASK: Return the label with the highest posterior, for each row.
        z = self._log_joint(self._check_queries(X))
        return self.classes_[z.argmax(axis=1)]
        # END

    def _start(self, y: NDArray) -> None:
        """Begin a model with no classes."""
        self.classes_, self.amounts_ = y[:0].copy(), np.zeros((self.n_features_in_, 0))
        self.class_count_, self.total_count_ = np.zeros(0), np.zeros(0)
        self.column_of_: dict[object, int] = {}

    def _columns(self, labels: NDArray) -> list[int]:
        """Return each label's column. A new label gets a column of zeros, in its sorted place."""
        if len(self.classes_) and isinstance(self.classes_[0], str) != isinstance(labels[0], str):
            raise ValueError(f"Labels mix text and numbers: {self.classes_[0]} and {labels[0]}.")
        places = np.searchsorted(self.classes_, np.setdiff1d(labels, self.classes_))
        self.class_count_ = np.insert(self.class_count_, places, 0)
        self.total_count_ = np.insert(self.total_count_, places, 0)
        self.amounts_ = np.insert(self.amounts_, places, 0, axis=1)
        self.classes_ = np.union1d(self.classes_, labels)
        self.column_of_ = {label: k for k, label in enumerate(self.classes_.tolist())}
        return [self.column_of_[label] for label in labels.tolist()]

    # The rest of this class is beyond the handout: input checks, and scikit-learn's names.

    def _check_examples(self, X: ArrayLike, y: ArrayLike, reset: bool) -> tuple[Matrix, NDArray]:
        amounts, labels = check_X_y(X, y, estimator=self, **ACCEPTED_INPUT)
        check_non_negative(amounts, "naive Bayes")
        multiclass.check_classification_targets(labels)
        validate_data(self, X, reset=reset, skip_check_array=True)  # last: it may change the model
        return amounts, labels

    def _check_queries(self, X: ArrayLike) -> Matrix:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, ensure_non_negative=True, **ACCEPTED_INPUT)

    def predict_proba(self, X: ArrayLike) -> NDArray:
        return self.predictProbs(X)

    feature_count_ = property(lambda self: self.amounts_.T)

    @classmethod
    def from_counts(
        cls, classes: ArrayLike, class_counts: ArrayLike, amounts: ArrayLike
    ) -> "NaiveBayes":
        """Return the model of K distinct labels, their example counts, and d x K amounts."""
        model, classes, amounts = cls(), np.asarray(classes), np.asarray(amounts)
        model.n_features_in_ = len(amounts)
        model._start(classes)
        model._add(classes, np.asarray(class_counts), amounts)
        return model

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # scikit-learn's test data are not counts
        return tags


class OnlineNaiveBayes(NaiveBayes):
    """Naive Bayes whose `fit` adds to the model: any split of a stream equals one batch."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> "OnlineNaiveBayes":
        """Add a batch, or one 1-D row with its label. New labels may arrive at any time."""
        # TASK: Add these examples to what the model has already learned, and return self.
        if y is not None and np.asarray(y).size == 1:
            y = np.ravel(y)
            X = np.reshape(X, (1, -1)) if np.ndim(X) == 1 else X
        if not hasattr(self, "classes_"):
            super().fit(X, y)
        else:  # smoothing waits until a prediction, so there is nothing to undo
            self._count(*self._check_examples(X, y, reset=False))
        return self
        # END

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: object = None) -> "OnlineNaiveBayes":
        """`fit`, under scikit-learn's name. Labels need no announcing, so `classes` is unused."""
        return self.fit(X, y)

    def merge(self, other: NaiveBayes) -> "OnlineNaiveBayes":
        """Add another model's counts, as if this one had seen its examples too."""
        if not isinstance(other, NaiveBayes):
            raise TypeError(f"Cannot merge a {type(other).__name__} into naive Bayes.")
        if not hasattr(other, "classes_"):
            return self
        # A new model takes on the other's features. One that has learned must have the same.
        features = vars(other).keys() & {"n_features_in_", "feature_names_in_"}
        if not hasattr(self, "classes_"):
            self.__dict__.update({key: vars(other)[key] for key in features})
            self._start(other.classes_)
        for key in features & vars(self).keys():
            if not np.array_equal(mine := vars(self)[key], theirs := vars(other)[key]):
                raise ValueError(f"Cannot merge models with different features: {mine}, {theirs}.")
        self._add(other.classes_, other.class_count_, other.amounts_)
        return self


ACCEPTED_INPUT = {"accept_sparse": "csr", "dtype": np.float64}
