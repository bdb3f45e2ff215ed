"""Multinomial naive Bayes, in one batch or online (hw3, section 2).

Rows are examples: X[i, j] is how much of feature j example i holds.

>>> NaiveBayes().fit([[1, 0], [0, 1]], ["A", "B"]).predictProbs([[1, 0]]).round(2)
array([[0.67, 0.33]])
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_X_y
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

# HIDE
Matrix: TypeAlias = NDArray | sparse.csr_array
ACCEPTED_INPUT = {"accept_sparse": "csr", "dtype": np.float64}
# END


class NaiveBayes(ClassifierMixin, BaseEstimator):
    """Multinomial naive Bayes, with add-one smoothing unless it is switched off.

    Amounts may be real-valued, dense or sparse, but not negative. The model is its raw counts,
    for the K sorted labels in `classes_`: `class_count_` holds each one's examples, `amounts_`
    (d x K) its total of each feature, and `total_count_` its total of all features.
    """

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

    def predict(self, X: ArrayLike) -> NDArray:
        """Return the most probable label for each row of X."""
        # TASK: Return the label with the highest posterior, for each row.
        z = self._log_joint(self._check_queries(X))
        return self.classes_[z.argmax(axis=1)]
        # END

    def predictProbs(self, X: ArrayLike) -> NDArray:
        """Return the n x K posterior probabilities, columns in sorted label order."""
        # TASK: Return the posteriors. Long documents must not overflow or underflow.
        z = self._log_joint(self._check_queries(X))
        scaled = np.exp(z - z.max(axis=1, keepdims=True))  # e^(z_y - max z)
        return scaled / scaled.sum(axis=1, keepdims=True)
        # END

    # HIDE
    def _log_joint(self, X: Matrix) -> NDArray:
        """Return z[i, y] = ln P(y) + sum_j x_ij ln p_yj."""
        extra, d = int(self.useLaplaceSmoothing), self.n_features_in_
        prior = self.class_count_ / self.class_count_.sum()  # P(y) = examples of y / examples
        with np.errstate(divide="ignore", invalid="ignore"):
            p = (self.amounts_ + extra) / (self.total_count_ + extra * d)  # (N_yj + 1) / (N_y + d)
            log_prior = np.log(prior)
        possible = p > 0  # without smoothing, a feature that a class never showed rules it out
        z = log_prior + X @ np.log(np.where(possible, p, 1))
        ruled_out = (X @ ~possible) > 0
        z[ruled_out] = -np.inf
        z[np.isneginf(z).all(axis=1)] = log_prior  # if every class is ruled out, use the prior
        return z

    def _start(self, y: NDArray) -> None:
        self.classes_ = y[:0].copy()
        self.column_of_: dict[object, int] = {}
        self.class_count_, self.total_count_ = np.zeros(0), np.zeros(0)
        self.amounts_ = np.zeros((self.n_features_in_, 0))

    def _count(self, X: Matrix, y: NDArray) -> None:
        labels = np.unique(y)
        in_class = 1.0 * (y[:, None] == labels)  # n x K
        self._add(labels, in_class.sum(axis=0), X.T @ in_class)

    def _add(self, labels: NDArray, examples: NDArray, amounts: NDArray) -> None:
        columns = self._columns(labels)
        self.class_count_[columns] += examples
        self.total_count_[columns] += amounts.sum(axis=0)
        self.amounts_[:, columns] += amounts

    def _columns(self, labels: NDArray) -> list[int]:
        """Return each label's column. A new label gets a column of zeros, in its sorted place."""
        if len({isinstance(label, str) for label in (*self.classes_[:1], labels[0])}) > 1:
            raise ValueError(f"Labels mix text and numbers: {self.classes_[0]} and {labels[0]}.")
        places = np.searchsorted(self.classes_, np.setdiff1d(labels, self.classes_))
        self.class_count_ = np.insert(self.class_count_, places, 0)
        self.total_count_ = np.insert(self.total_count_, places, 0)
        self.amounts_ = np.insert(self.amounts_, places, 0, axis=1)
        self.classes_ = np.union1d(self.classes_, labels)
        self.column_of_ = {label: k for k, label in enumerate(self.classes_.tolist())}
        return [self.column_of_[label] for label in labels.tolist()]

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

    # The rest makes this a scikit-learn estimator: its names, and its checks of the input.

    def predict_proba(self, X: ArrayLike) -> NDArray:
        return self.predictProbs(X)

    @property
    def feature_count_(self) -> NDArray:
        return self.amounts_.T

    def _check_examples(self, X: ArrayLike, y: ArrayLike, reset: bool) -> tuple[Matrix, NDArray]:
        amounts, labels = check_X_y(X, y, estimator=self, **ACCEPTED_INPUT)
        check_non_negative(amounts, "naive Bayes")
        check_classification_targets(labels)
        validate_data(self, X, reset=reset, skip_check_array=True)  # last: it may change the model
        return amounts, labels

    def _check_queries(self, X: ArrayLike) -> Matrix:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, ensure_non_negative=True, **ACCEPTED_INPUT)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # scikit-learn's test data are not counts
        return tags

    # END


class OnlineNaiveBayes(NaiveBayes):
    """Naive Bayes whose `fit` adds to the model: any split of a stream equals one batch."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> "OnlineNaiveBayes":
        """Add a batch, or one 1-D row with its label. New labels may arrive at any time."""
        # TASK: Add these examples to what the model has already learned, and return self.
        if y is not None and np.asarray(y).size == 1:
            y = np.ravel(y)
            if np.ndim(X) == 1:
                X = np.reshape(X, (1, -1))
        first_call = not hasattr(self, "classes_")
        X, y = self._check_examples(X, y, reset=first_call)
        if first_call:
            self._start(y)
        self._count(X, y)  # smoothing waits until a prediction, so there is nothing to undo
        return self
        # END

    # HIDE
    def partial_fit(
        self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None
    ) -> "OnlineNaiveBayes":
        """`fit`, under scikit-learn's name. Labels need no announcing, so `classes` is unused."""
        return self.fit(X, y)

    def merge(self, other: NaiveBayes) -> "OnlineNaiveBayes":
        """Add another model's counts, as if this one had seen its examples too."""
        if not isinstance(other, NaiveBayes):
            raise TypeError(f"Cannot merge a {type(other).__name__} into naive Bayes.")
        if not hasattr(other, "classes_"):
            return self
        features = vars(other).keys() & {"n_features_in_", "feature_names_in_"}
        if not hasattr(self, "classes_"):
            self.__dict__.update({key: vars(other)[key] for key in features})
            self._start(other.classes_)
        for key in features & vars(self).keys():
            if not np.array_equal(mine := vars(self)[key], theirs := vars(other)[key]):
                raise ValueError(f"Cannot merge models with different features: {mine}, {theirs}.")
        self._add(other.classes_, other.class_count_, other.amounts_)
        return self

    # END
