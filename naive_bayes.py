"""Bernoulli naive Bayes over present and absent words (hw1, task 3).

Columns are examples: data is d x n, dense or sparse, and a word is present where its
value is above 0. How often it occurs does not matter, and its absence is evidence too.

    >>> model = naive_bayes_train(np.eye(2), ["A", "B"], {"alpha": 1})
    >>> naive_bayes_predict(np.array([[3], [0]]), model)
    array(['A'], dtype='<U1')
"""

from numbers import Real
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import softmax

Data: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix


def naive_bayes_train(train_data: Data, train_labels: ArrayLike, params: dict) -> dict:
    """Return the model as a dict. params["alpha"] >= 0 is the smoothing's prior count."""
    # TASK: Estimate, in log space, the priors and each word's probability in each class.
    present, labels, alpha = _check_training(train_data, train_labels, params)
    classes, y = np.unique(labels, return_inverse=True)
    in_class = sparse.csr_array((np.ones(len(y)), (np.arange(len(y)), y)))  # 1 at (i, y_i)
    word_counts = (present @ in_class).toarray().T
    return naive_bayes_from_counts(classes, np.bincount(y), word_counts, alpha)
    # END


def naive_bayes_from_counts(
    classes: NDArray, class_counts: NDArray, word_counts: NDArray, alpha: float
) -> dict:
    """Return the model, given per class its documents (K) and those holding each word (K x d)."""
    total = class_counts[:, None]
    with np.errstate(divide="ignore"):
        # Pr(X) = (examples where X + alpha) / (examples + 2 alpha), for X and for not X
        return {
            "classes": classes,
            "log_prior": np.log(class_counts / class_counts.sum()),
            "log_present": np.log((word_counts + alpha) / (total + 2 * alpha)),
            "log_absent": np.log((total - word_counts + alpha) / (total + 2 * alpha)),
        }


def naive_bayes_predict(data: Data, model: dict) -> NDArray:
    """Return the most probable label for each of the n columns of data."""
    # TASK: Score every class for each example, and return the best one's label.
    return model["classes"][_log_joint(data, model).argmax(axis=1)]
    # END


def _log_joint(data: Data, model: dict) -> NDArray:
    """Return ln Pr(y = c) + sum_w ln Pr(x_w | y = c), as n x K."""
    documents = _presence(data, d=model["log_present"].shape[1]).T

    def sum_over_words(if_present: NDArray, if_absent: NDArray) -> NDArray:
        # Start from a document with no words and correct for those present: sparse stays sparse.
        return if_absent.sum(axis=1) + documents @ (if_present - if_absent).T

    log_present, log_absent = model["log_present"], model["log_absent"]
    # At alpha = 0 a probability can be 0. Those are handled separately, as inf - inf is NaN.
    never, always = np.isneginf(log_present), np.isneginf(log_absent)
    finite_sum = sum_over_words(np.where(never, 0, log_present), np.where(always, 0, log_absent))
    scores = model["log_prior"] + finite_sum
    if never.any() or always.any():
        ruled_out = sum_over_words(1.0 * never, 1.0 * always) > 0
        scores[ruled_out] = -np.inf
        scores[ruled_out.all(axis=1)] = model["log_prior"]  # if all are ruled out, use the prior
    return scores


def naive_bayes_probabilities(data: Data, model: dict) -> NDArray:
    """Return the n x K posterior probabilities, columns in sorted label order."""
    return softmax(_log_joint(data, model), axis=1)


def _check_training(data: Data, labels: ArrayLike, params: dict) -> tuple:
    """Return the words present, the labels and alpha."""
    labels, alpha = np.ravel(labels), params.get("alpha")
    if not isinstance(alpha, Real) or not 0 <= float(alpha) < np.inf:
        raise ValueError(f'params["alpha"] must be a number, 0 or more, not {alpha!r}.')
    if len(labels) == 0 or np.any(labels != labels):
        raise ValueError("Training needs at least one label, and none may be NaN.")
    return _presence(data, n=len(labels)), labels, float(alpha)


def _presence(data: Data, d: int | None = None, n: int | None = None) -> sparse.sparray:
    """Return the d x n sparse matrix of the words present, checking the sizes given."""
    X = data if isinstance(data, sparse.sparray | sparse.spmatrix) else np.asarray(data)
    if X.ndim != 2 or d not in (None, X.shape[0]) or n not in (None, X.shape[1]):
        raise ValueError(
            f"Expected d x n data (a column per example) of shape ({d or 'd'}, {n or 'n'}), "
            f"not {X.shape}."
        )
    return sparse.csc_array(X > 0)
