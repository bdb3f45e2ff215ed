# Wrong from: scores
# Right: total += np.sum(np.log(1 - probs[~doc]))
import numpy as np
from scipy import sparse


def binarize(data):
    if sparse.issparse(data):
        data = data.toarray()
    return np.asarray(data) > 0


def naive_bayes_train(train_data, train_labels, params):
    X = binarize(train_data)
    y = np.ravel(train_labels)
    a = params["alpha"]
    model = {"labels": np.unique(y), "log_priors": [], "word_probs": []}
    for label in model["labels"]:
        cols = np.where(y == label)[0]
        model["log_priors"].append(np.log(len(cols) / len(y)))
        model["word_probs"].append((X[:, cols].sum(axis=1) + a) / (len(cols) + 2 * a))
    return model


def log_joint(doc, log_prior, probs):
    total = log_prior
    total += np.sum(np.log(probs[doc]))
    total += np.sum(1 - np.log(probs[~doc]))  # here
    return total


def naive_bayes_predict(data, model):
    result = []
    for doc in binarize(data).T:
        scores = [log_joint(doc, lp, p) for lp, p in zip(model["log_priors"], model["word_probs"])]
        result.append(model["labels"][np.argmax(scores)])
    return np.array(result)
