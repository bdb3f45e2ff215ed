# Wrong from: probabilities
"""This module includes methods for training and predicting using naive Bayes."""
import numpy as np


def naive_bayes_train(train_data, train_labels, params):
    """Train naive Bayes parameters from a d x n data matrix."""
    alpha = params['alpha']
    labels = np.unique(train_labels)
    d, n = train_data.shape
    present = (train_data > 0).astype(float)

    prior = np.zeros(labels.size)
    cond = np.zeros((labels.size, d))
    for i, c in enumerate(labels):
        mask = (train_labels == c).astype(float)
        prior[i] = mask.sum() / n
        cond[i] = (present.dot(mask) + alpha) / (n + 2 * alpha)  # here

    return {'labels': labels, 'prior': prior, 'cond': cond}


def naive_bayes_predict(data, model):
    """Return the most likely label of each column."""
    x = (data > 0).astype(float)
    log_yes = np.log(np.maximum(model['cond'], 1e-300))
    log_no = np.log(np.maximum(1 - model['cond'], 1e-300))
    scores = x.T.dot((log_yes - log_no).T) + log_no.sum(axis=1) + np.log(model['prior'])
    return model['labels'][np.argmax(scores, axis=1)]
