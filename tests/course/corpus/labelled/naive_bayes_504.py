# Wrong from: probabilities
# Right: prob = (hits + alpha) / (sizes[:, None] + 2 * alpha)
import numpy as np
from scipy import sparse


def binarize(data):
    if sparse.issparse(data):
        data = data.toarray()
    return np.asarray(data) > 0


def naive_bayes_train(train_data, train_labels, params):
    alpha = params["alpha"]
    X, y = binarize(train_data), np.ravel(train_labels)
    d, n = X.shape
    labels, sizes = np.unique(y, return_counts=True)
    hits = np.stack([X[:, y == c].sum(axis=1) for c in labels])
    prob = (hits + alpha) / (sizes[:, None] + d * alpha)  # here
    return {"labels": labels, "log_prior": np.log(sizes / n),
            "log_p": np.log(prob), "log_not_p": np.log(1 - prob)}


def naive_bayes_predict(data, model):
    X = binarize(data).T
    scores = np.zeros((len(X), len(model["labels"])))
    for k in range(len(model["labels"])):
        terms = np.where(X, model["log_p"][k], model["log_not_p"][k])
        scores[:, k] = model["log_prior"][k] + terms.sum(axis=1)
    return model["labels"][np.argmax(scores, axis=1)]
