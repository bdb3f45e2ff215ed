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
from sklearn.utils import Tags, check_X_y
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

Matrix: TypeAlias = NDArray | sparse.csr_array

# Amounts become 64-bit floats, since sums of small integer types would overflow.
ACCEPTED_INPUT = {"accept_sparse": "csr", "dtype": np.float64}


class NaiveBayes(ClassifierMixin, BaseEstimator):
    """Multinomial naive Bayes, with add-one smoothing unless it is switched off."""

    def __init__(self, useLaplaceSmoothing: bool = True) -> None:
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def fit(self, X: ArrayLike, y: ArrayLike) -> "NaiveBayes":
        """Learn from X (n x d) and its n labels, forgetting any earlier fit, and return self."""
        # TASK: Estimate the class priors and each class's feature probabilities.
        X, y = self._check_examples(X, y, reset=True)
        n, d = X.shape

        # For each of the K labels, count its samples, its occurrences of each feature (K x d),
        # and its occurrences of all features.
        self.classes_, self.class_count_ = np.unique(y, return_counts=True)
        self.feature_count_ = np.array([X[y == label].sum(axis=0) for label in self.classes_])
        self.total_count_ = self.feature_count_.sum(axis=1)

        # P(y) = samples with label y / total samples.
        self.class_prior_ = self.class_count_ / n

        # p_yi = (the label's occurrences of feature i + 1) / (its occurrences of all features + d).
        alpha = 1 if self.useLaplaceSmoothing else 0
        numerator = self.feature_count_ + alpha
        denominator = self.total_count_[:, None] + alpha * d
        self.feature_prob_ = divide(numerator, denominator)
        return self
        # END

    def predictProbs(self, X: ArrayLike) -> NDArray:
        """Return the n x K posterior probabilities, columns in sorted label order."""
        # TASK: Return the posteriors. Long documents must not overflow or underflow.
        z = self._log_joint(self._check_queries(X))
        # This is the softmax, P(y | x) = e^(z_y - max z) / sum_k e^(z_k - max z).
        scaled = np.exp(z - z.max(axis=1, keepdims=True))
        posteriors = scaled / scaled.sum(axis=1, keepdims=True)
        return posteriors
        # END

    def predict(self, X: ArrayLike) -> NDArray:
        """Return the most probable label for each row of X."""
        # TASK: Return the label with the highest posterior, for each row.
        z = self._log_joint(self._check_queries(X))
        return self.classes_[z.argmax(axis=1)]
        # END

    def _log_joint(self, X: Matrix) -> NDArray:
        """Return the n x K scores z_y = ln P(y) + sum_i x_i ln p_yi.

        The multinomial coefficient is the same for every class, so it is left out.
        """
        prior = self.class_prior_
        p = self.feature_prob_
        log_prior = np.log(prior)
        # 0 ln 0 would be NaN, so 0 stands in for ln 0 here. Those cases are settled below.
        log_p = np.log(np.where(p > 0, p, 1))
        z = log_prior + X @ log_p.T

        # Without smoothing, a feature that a class never showed rules that class out.
        # If every class is ruled out, the prior decides.
        ruled_out = X @ (p == 0).T > 0
        z[ruled_out] = -np.inf
        z[ruled_out.all(axis=1)] = log_prior
        return z

    # The rest of this class is beyond the handout: scikit-learn's conventions, and input checks.

    def predict_proba(self, X: ArrayLike) -> NDArray:
        """Return `predictProbs(X)`, under scikit-learn's name."""
        return self.predictProbs(X)

    def _check_examples(self, X: ArrayLike, y: ArrayLike, reset: bool) -> tuple[Matrix, NDArray]:
        """Return X and y as arrays. Remember X's features if `reset`, and else compare them."""
        amounts, labels = check_X_y(X, y, estimator=self, **ACCEPTED_INPUT)
        check_non_negative(amounts, "naive Bayes")
        check_classification_targets(labels)
        # This comes last, so that bad input leaves the model as it was.
        validate_data(self, X, reset=reset, skip_check_array=True)
        if sparse.issparse(amounts):
            amounts = sparse.csr_array(amounts)  # Its sums are vectors, as a dense array's are.
        return amounts, labels

    def _check_queries(self, X: ArrayLike) -> Matrix:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, ensure_non_negative=True, **ACCEPTED_INPUT)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # scikit-learn's test data are not counts.
        return tags


def divide(numerator: NDArray, denominator: NDArray) -> NDArray:
    """Take 0 / 0 to be 0. Without smoothing, it arises for a class whose samples are all empty."""
    return numerator / np.where(denominator > 0, denominator, 1)


class OnlineNaiveBayes(NaiveBayes):
    """Naive Bayes whose `fit` adds to the model: any split of a stream equals one batch."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> "OnlineNaiveBayes":
        """Add a batch, or one 1-D row with its label. New labels may arrive at any time."""
        # TASK: Add these examples to what the model has already learned, and return self.
        if y is not None and np.asarray(y).size == 1:  # One example becomes a batch of one.
            y = np.ravel(y)
            X = np.reshape(X, (1, -1)) if np.ndim(X) == 1 else X
        is_first = not hasattr(self, "classes_")
        X, y = self._check_examples(X, y, reset=is_first)
        if is_first:
            self._start_empty(y)
        self._add_examples(X, y)
        return self
        # END

    def _start_empty(self, labels: NDArray) -> None:
        """Begin with no classes, and with room for labels of this type."""
        self.classes_ = np.empty(0, labels.dtype)
        self.class_count_ = np.zeros(0, int)
        self.feature_count_ = np.zeros((0, self.n_features_in_))
        self.total_count_ = np.zeros(0)

    def _add_examples(self, X: Matrix, y: NDArray) -> None:
        """Count the examples as a batch model does, and add those counts to ours."""
        self._add_counts(NaiveBayes().fit(X, y))

    def _add_counts(self, other: NaiveBayes) -> None:
        """Add another model's three counts to ours, label by label."""
        self._add_classes(other.classes_)
        rows = np.searchsorted(self.classes_, other.classes_)
        self.class_count_[rows] += other.class_count_
        self.feature_count_[rows] += other.feature_count_
        self.total_count_[rows] += other.total_count_
        self._estimate()

    def _add_classes(self, labels: NDArray) -> None:
        """Give each never-before-seen label counts of 0, in its sorted place."""
        if len(self.classes_) and isinstance(self.classes_[0], str) != isinstance(labels[0], str):
            raise ValueError(f"Labels mix text and numbers: {self.classes_[0]} and {labels[0]}.")
        new_labels = np.setdiff1d(labels, self.classes_)
        places = np.searchsorted(self.classes_, new_labels)
        self.classes_ = np.union1d(self.classes_, new_labels)
        self.class_count_ = np.insert(self.class_count_, places, 0)
        self.feature_count_ = np.insert(self.feature_count_, places, 0, axis=0)
        self.total_count_ = np.insert(self.total_count_, places, 0)

    def _estimate(self) -> None:
        """Apply the batch model's two formulas to the counts so far.

        The counts themselves are never smoothed, so the 1 is added once, however many calls came.
        """
        self.class_prior_ = self.class_count_ / self.class_count_.sum()
        alpha = 1 if self.useLaplaceSmoothing else 0
        totals = self.total_count_[:, None] + alpha * self.n_features_in_
        self.feature_prob_ = divide(self.feature_count_ + alpha, totals)

    # The rest of this class is beyond the handout.

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: object = None) -> "OnlineNaiveBayes":
        """`fit`, under scikit-learn's name. Labels need no announcing, so `classes` is unused."""
        return self.fit(X, y)

    def merge(self, other: NaiveBayes) -> "OnlineNaiveBayes":
        """Add another model's counts, as if this one had seen its examples too."""
        if not isinstance(other, NaiveBayes):
            raise TypeError(f"Cannot merge a {type(other).__name__} into naive Bayes.")
        if not hasattr(other, "classes_"):
            return self
        if not hasattr(self, "classes_"):  # A new model takes on the other's features.
            self.n_features_in_: int = other.n_features_in_
            if hasattr(other, "feature_names_in_"):
                self.feature_names_in_ = other.feature_names_in_
            self._start_empty(other.classes_)
        for name in ("n_features_in_", "feature_names_in_"):
            ours = getattr(self, name, None)
            theirs = getattr(other, name, None)
            if ours is not None and theirs is not None and not np.array_equal(ours, theirs):
                raise ValueError(f"Cannot merge models with different features: {ours}, {theirs}.")
        self._add_counts(other)
        return self
