"""The models that win on text.

The linear ones learn from a sparse X, whose column 0 is a constant for the intercept.
They share X between threads, so they leave it as it is.
"""

import numpy as np
from scipy import linalg, sparse

from classbook.fast.compiling import kernel
from classbook.search.arrays.steps import Chain, Kernel, Linear
from classbook.search.text.features import with_values

SWEEPS = 4  # Texts are nearly orthogonal, so more sweeps over the rows change hardly any answer.
SMOOTHING = 0.005  # This is for naive Bayes on TF-IDF, where a word's one appearance is about 0.1.
# Kernel ridge trains on a sample of at most this many rows, as its memory is quadratic in them.
MAX_KERNEL_ROWS = 12_000
# Kernel ridge needs no search for these, because sentence vectors always have length 1.
RIDGE = 0.05
RBF_GAMMA = 1.0


def linear_svm(
    X: sparse.csr_array, y: np.ndarray, K: int, C: float, scales: np.ndarray | None = None
) -> Linear:
    """Fit each class against the rest with the squared hinge loss, as LinearSVC does.

    This is dual coordinate descent (Hsieh and others, 2008) with all K problems in step, so
    that a row is read once for them all. Class k sees feature j times sqrt(scales[j, k]).
    """
    if scales is None:
        scales = np.ones((X.shape[1], K), np.float32)
    squared_lengths = with_values(X, X.data**2) @ scales
    weights = np.zeros_like(scales)
    duals = np.zeros_like(squared_lengths)
    starts = X.indptr.astype(np.uint64)
    columns = X.indices.astype(np.uint32)  # Unsigned indices are faster.
    rng = np.random.default_rng(0)
    for _ in range(SWEEPS):
        order = rng.permutation(len(y))
        before = duals.copy()
        _sweep(starts, columns, X.data, y, order, scales, squared_lengths, C, weights, duals)
    # Where labels are noisy, the weights follow the last few rows. Their mean over the last sweep
    # does not, and in that mean each row's step counts by the share of the sweep that follows it.
    share_after = 1 - np.argsort(order).astype(np.float32)[:, None] / len(y)
    signs = np.where(y[:, None] == np.arange(K), np.float32(1), np.float32(-1))
    mean = sparse.csr_array(signs * (before + share_after * (duals - before)))
    return Linear(scales * (mean.T @ X).T.toarray(order="C"))


def naive_bayes_svm(X: sparse.csr_array, y: np.ndarray, K: int) -> Linear:
    """NBSVM (Wang and Manning, 2012): an SVM on features scaled by their log-count ratios."""
    inside = _class_sums(with_values(X, np.ones_like(X.data)), y, K)
    outside = inside.sum(axis=1, keepdims=True) - inside + 1
    inside += 1
    ratios = np.log(inside / outside * (outside.sum(axis=0) / inside.sum(axis=0)))
    scales = np.square(ratios, out=ratios)
    # Rows keep their mean length, so that C means the same however strong the ratios are.
    energy = with_values(X, X.data**2).sum(axis=0) / len(y)
    scales /= (energy @ scales).clip(min=1e-6)
    scales[0] = 1
    return linear_svm(X, y, K, C=0.7, scales=scales)


def naive_bayes(X: sparse.csr_array, y: np.ndarray, K: int) -> Linear:
    """Multinomial naive Bayes, with the classes brought to one size before smoothing.

    Then a word that a class never used has the same log probability in every class. Subtracting
    that constant leaves most weights 0.
    """
    sums = _class_sums(X, y, K)
    sums[0] = 0
    sizes = sums.sum(axis=0)
    sums *= sizes.mean() / sizes.clip(min=1e-6) / SMOOTHING
    return Linear(np.log1p(sums, out=sums))


def kernel_ridge(vectors: np.ndarray, y: np.ndarray, K: int) -> Chain:
    """Fit least squares to each class's indicator, with an RBF kernel on sentence vectors."""
    sample = np.random.default_rng(0).permutation(len(y))[:MAX_KERNEL_ROWS]
    rows = vectors[sample]
    similarity = Kernel("RBF", RBF_GAMMA, rows)
    gram = similarity(rows)
    gram[np.diag_indices(len(rows))] += RIDGE
    factor = linalg.cho_factor(gram.T, overwrite_a=True, check_finite=False)
    targets = np.eye(K, dtype=np.float32)[y[sample]]
    return Chain([similarity, Linear(linalg.cho_solve(factor, targets, check_finite=False))])


def _class_sums(X: sparse.csr_array, y: np.ndarray, K: int) -> np.ndarray:
    cells = X.indices, np.repeat(y, np.diff(X.indptr))
    return sparse.coo_array((X.data, cells), (X.shape[1], K)).toarray()


@kernel()
def _sweep(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    y: np.ndarray,
    order: np.ndarray,
    scales: np.ndarray,
    squared_lengths: np.ndarray,
    C: float,
    weights: np.ndarray,
    duals: np.ndarray,
) -> None:
    """Move each row's K dual variables to their optimum, and the weights with them."""
    K = weights.shape[1]
    ridge = 1 / (2 * C)
    scores = np.empty(K, np.float32)
    for i in order:
        row = range(starts[i], starts[i + 1])
        scores[:] = 0
        for at in row:
            value = values[at]
            j = columns[at]
            for k in range(K):
                scores[k] += value * weights[j, k]
        for k in range(K):
            sign = 1.0 if y[i] == k else -1.0
            slope = sign * scores[k] - 1 + ridge * duals[i, k]
            step = max(-slope / (squared_lengths[i, k] + ridge), -duals[i, k])
            if step:  # Few classes are near enough to a row to move.
                duals[i, k] += step
                move = np.float32(sign * step)
                for at in row:
                    weights[columns[at], k] += move * values[at] * scales[columns[at], k]
