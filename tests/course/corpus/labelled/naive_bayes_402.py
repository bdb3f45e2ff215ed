# Wrong from: scores
# Right: log_lik = model["log_p"] @ X + model["log_q"] @ (1 - X)
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

LOG_ZERO = -1e30  # stands in for -inf so that 0 * log(0) is 0


def _indicator(data) -> NDArray:
    dense = data.toarray() if sparse.issparse(data) else np.asarray(data)
    return (dense > 0).astype(float)


def _log(p):
    with np.errstate(divide="ignore"):
        return np.maximum(np.log(p), LOG_ZERO)


def naive_bayes_train(train_data, train_labels: ArrayLike, params: dict) -> dict:
    X = _indicator(train_data)
    classes, idx, sizes = np.unique(train_labels, return_inverse=True, return_counts=True)
    membership = np.eye(len(classes))[idx]  # n x K
    a = params["alpha"]
    p = ((X @ membership + a) / (sizes + 2 * a)).T  # K x d
    return {
        "classes": classes,
        "log_prior": np.log(sizes / sizes.sum()),
        "log_p": _log(p),
        "log_q": _log(1 - p),
    }


def naive_bayes_predict(data, model: dict) -> NDArray:
    X = _indicator(data)
    log_lik = model["log_p"] @ X  # here
    log_post = log_lik + model["log_prior"][:, None]
    return model["classes"][log_post.argmax(axis=0)]
