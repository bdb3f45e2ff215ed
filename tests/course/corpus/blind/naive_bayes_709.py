# Wrong from: probabilities
# Right: cond[i] = (X[:, in_class].sum(axis=1) + alpha) / (n_c + 2 * alpha)
"""Naive Bayes for bag-of-words data."""
import numpy as np
from scipy import sparse


def to_binary(data):
    if sparse.issparse(data):
        data = data.toarray()
    return np.asarray(data) > 0


def naive_bayes_train(train_data, train_labels, params):
    alpha = params['alpha']
    X = to_binary(train_data)
    labels = np.unique(train_labels)
    d, n = X.shape
    num_classes = labels.size

    prior = np.zeros(num_classes)
    cond = np.zeros((num_classes, d))
    for i, c in enumerate(labels):
        in_class = train_labels == c
        n_c = np.sum(in_class)
        prior[i] = n_c / n
        cond[i] = (X[:, in_class].sum(axis=1) + 1) / (n_c + 2 * alpha)  # here
    return {'labels': labels, 'prior': prior, 'cond': cond}


def naive_bayes_predict(data, model):
    X = to_binary(data).astype(float)
    log_on = np.log(np.maximum(model['cond'], 1e-300))
    log_off = np.log(np.maximum(1 - model['cond'], 1e-300))
    scores = log_on.dot(X) + log_off.dot(1 - X)
    scores += np.log(model['prior'])[:, None]
    return model['labels'][np.argmax(scores, axis=0)]
