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

Data: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix


def naive_bayes_train(train_data: Data, train_labels: ArrayLike, params: dict) -> dict:
    """Return the model as a dict. params["alpha"] >= 0 is the smoothing's prior count."""
    # TASK: Estimate, in log space, the priors and each word's probability in each class.
    present, labels, alpha = _check_training(train_data, train_labels, params)

    # For each of the K classes, count its documents, and those with and without each word (K x d).
    classes, class_counts = np.unique(labels, return_counts=True)
    total = class_counts[:, None]
    with_word = np.array([present[:, labels == c].sum(axis=1) for c in classes])
    without_word = total - with_word

    # Pr(X) = (examples where X + alpha) / (total examples + 2 alpha), within each class.
    # Only the words' probabilities are smoothed. The prior is each class's share.
    prior = class_counts / len(labels)
    p_present = (with_word + alpha) / (total + 2 * alpha)
    p_absent = (without_word + alpha) / (total + 2 * alpha)

    with np.errstate(divide="ignore"):  # With an alpha of 0, a logarithm may be -inf.
        return {
            "classes": classes,
            "log_prior": np.log(prior),
            "log_present": np.log(p_present),
            "log_absent": np.log(p_absent),
        }
    # END


def naive_bayes_predict(data: Data, model: dict) -> NDArray:
    """Return the most probable label for each of the n columns of data."""
    # TASK: Score every class for each example, and return the best one's label.
    scores = log_joint(data, model)  # Pr(x) is the same for every class, so it is left out.
    return model["classes"][scores.argmax(axis=1)]
    # END


def log_joint(data: Data, model: dict) -> NDArray:
    """Return the n x K scores ln Pr(y = c) + sum_w ln Pr(x_w | y = c)."""
    log_present = model["log_present"]
    log_absent = model["log_absent"]
    present = _words_present(data, d=log_present.shape[1])
    if np.isfinite(log_present).all() and np.isfinite(log_absent).all():
        log_likelihood = _sum_over_words(present, log_present, log_absent)
    else:  # Only an alpha of 0 leads here.
        log_likelihood = _sum_with_zero_probabilities(present, log_present, log_absent)
    return model["log_prior"] + log_likelihood


def _sum_over_words(present: sparse.csc_array, if_present: NDArray, if_absent: NDArray) -> NDArray:
    """Return n x K sums, in which each word adds its entry in one of the two K x d tables.

        sum_w [x_w if_present_w + (1 - x_w) if_absent_w]
            = sum_w if_absent_w + sum_w x_w (if_present_w - if_absent_w)

    The second form visits only the few words that a document holds.
    """
    return if_absent.sum(axis=1) + present.T @ (if_present - if_absent).T


# That is all that the handout asks. The rest copes with an alpha of 0, checks the input, and
# turns counts into present or absent.


def _sum_with_zero_probabilities(
    present: sparse.csc_array, log_present: NDArray, log_absent: NDArray
) -> NDArray:
    """Return `_sum_over_words` where terms may be -inf, which its subtraction would make NaN."""
    never = np.isneginf(log_present)
    always = np.isneginf(log_absent)
    finite_tables = np.where(never, 0, log_present), np.where(always, 0, log_absent)
    sums = _sum_over_words(present, *finite_tables)

    # One word with a probability of 0 rules a class out. If all are ruled out, the prior decides.
    ruled_out = _sum_over_words(present, never.astype(int), always.astype(int)) > 0
    sums[ruled_out] = -np.inf
    sums[ruled_out.all(axis=1)] = 0
    return sums


def _check_training(
    data: Data, labels: ArrayLike, params: dict
) -> tuple[sparse.csc_array, NDArray, float]:
    """Return the words present, the labels as a vector, and alpha."""
    alpha = params.get("alpha")
    if not isinstance(alpha, Real) or not 0 <= float(alpha) < np.inf:
        raise ValueError(f'params["alpha"] must be a number, 0 or more, not {alpha!r}.')
    labels = np.ravel(labels)
    if len(labels) == 0 or np.any(labels != labels):
        raise ValueError("Training needs at least one label, and none may be NaN.")
    return _words_present(data, n=len(labels)), labels, float(alpha)


def _words_present(data: Data, d: int | None = None, n: int | None = None) -> sparse.csc_array:
    """Return the d x n sparse matrix that is True where a word is present. It checks d and n."""
    X = data if isinstance(data, sparse.sparray | sparse.spmatrix) else np.asarray(data)
    if X.ndim != 2 or d not in (None, X.shape[0]) or n not in (None, X.shape[1]):
        raise ValueError(
            f"Expected d x n data (a column per example) of shape ({d or 'd'}, {n or 'n'}), "
            f"not {X.shape}."
        )
    return sparse.csc_array(X > 0)
