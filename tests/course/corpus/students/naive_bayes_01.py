# mistakes: added
"""Bernoulli naive Bayes for the newsgroups data."""
import numpy as np


def naive_bayes_train(train_data, train_labels, params):
    alpha = params['alpha']
    d, n = train_data.shape
    num_classes = int(train_labels.max()) + 1
    prior = np.zeros(num_classes)
    cond = np.zeros((num_classes, d))
    for c in range(num_classes):
        idx = np.where(train_labels == c)[0]
        prior[c] = idx.size / n
        hits = np.asarray(train_data[:, idx].sum(axis=1)).ravel()
        cond[c] = (hits + alpha) / (idx.size + 2 * alpha)
    return {'prior': prior, 'cond': cond}


def naive_bayes_predict(data, model):
    x = data.toarray() if hasattr(data, 'toarray') else np.asarray(data)
    x = x.astype(float)
    score = model['cond'].dot(x) + (1 - model['cond']).dot(1 - x)
    score += model['prior'][:, None]
    return score.argmax(axis=0)
