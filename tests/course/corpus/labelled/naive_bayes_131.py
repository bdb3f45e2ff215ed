# Wrong from: priors
import numpy as np
from scipy.sparse import issparse


def class_priors(labels, classes):
    priors = {}
    remaining = np.asarray(labels)
    for c in classes:
        priors[c] = np.sum(remaining == c) / len(remaining)  # here
        remaining = remaining[remaining != c]
    return priors


def word_probabilities(data, labels, classes, alpha):
    table = {}
    for c in classes:
        subset = data[:, labels == c] > 0
        table[c] = (np.count_nonzero(subset, axis=1) + alpha) / (subset.shape[1] + 2 * alpha)
    return table


def naive_bayes_train(train_data, train_labels, params):
    if issparse(train_data):
        train_data = train_data.toarray()
    classes = np.unique(train_labels)
    return {"classes": classes,
            "priors": class_priors(train_labels, classes),
            "words": word_probabilities(train_data, train_labels, classes, params["alpha"])}


def naive_bayes_predict(data, model):
    if issparse(data):
        data = data.toarray()
    present = data > 0
    scores = []
    for c in model["classes"]:
        p = model["words"][c].reshape(-1, 1)
        chance = p * present + (1 - p) * ~present
        scores.append(np.log(chance).sum(axis=0) + np.log(model["priors"][c]))
    return model["classes"][np.argmax(scores, axis=0)]
