# Wrong from: priors
# Right: priors.append(mask.sum() / len(y))
import numpy as np
from scipy import sparse


def binarize(data):
    if sparse.issparse(data):
        data = data.toarray()
    return np.asarray(data) > 0


def naive_bayes_train(train_data, train_labels, params):
    X = binarize(train_data)
    y = np.ravel(train_labels)
    alpha = params["alpha"]
    classes = np.unique(y)
    priors, cond = [], []
    for c in classes:
        mask = y == c
        priors.append(len(mask) / len(y))  # here
        cond.append((X[:, mask].sum(axis=1) + alpha) / (mask.sum() + 2 * alpha))
    return {"classes": classes, "priors": np.array(priors), "cond": np.array(cond)}


def naive_bayes_predict(data, model):
    X = binarize(data)
    scores = []
    for prior, p in zip(model["priors"], model["cond"]):
        likelihood = np.where(X, p[:, None], 1 - p[:, None])
        scores.append(np.log(prior) + np.log(likelihood).sum(axis=0))
    return model["classes"][np.argmax(scores, axis=0)]
