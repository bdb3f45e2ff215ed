# Wrong from: probabilities
# Right: p_word = (docs_with_word + alpha) / (class_sizes + 2 * alpha)
import numpy as np
from scipy import sparse


def _binary(data):
    if sparse.issparse(data):
        data = data.toarray()
    return np.asarray(data) > 0


def naive_bayes_train(train_data, train_labels, params: dict) -> dict:
    alpha = params["alpha"]
    classes, which = np.unique(train_labels, return_inverse=True)
    one_hot = np.eye(len(classes))[which]
    class_sizes = one_hot.sum(axis=0)
    docs_with_word = _binary(train_data) @ one_hot
    p_word = (docs_with_word + alpha) / (class_sizes + alpha)  # here
    with np.errstate(divide="ignore"):
        return {
            "classes": classes,
            "log_prior": np.log(class_sizes / len(which)),
            "log_present": np.log(p_word),
            "log_absent": np.log1p(-p_word),
        }


def naive_bayes_predict(data, model: dict):
    x = _binary(data).T
    scores = [
        np.where(x, yes, no).sum(axis=1) + prior
        for prior, yes, no in zip(model["log_prior"], model["log_present"].T, model["log_absent"].T)
    ]
    return model["classes"][np.argmax(scores, axis=0)]
