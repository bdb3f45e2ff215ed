# mistakes: no-prior, added
"""This module includes methods for training and predicting using naive Bayes."""
import numpy as np


def naive_bayes_train(train_data, train_labels, params):
    alpha = params['alpha']
    d, n = train_data.shape
    model = {}
    for c in np.unique(train_labels):
        docs = train_data[:, train_labels == c]
        have = np.asarray(docs.sum(axis=1)).ravel()
        model[c] = (have + alpha) / (docs.shape[1] + 2.0 * alpha)
    return model


def naive_bayes_predict(data, model):
    if hasattr(data, "toarray"):
        data = data.toarray()
    guesses = []
    for i in range(data.shape[1]):
        top = None
        for c in model:
            p = model[c]
            terms = np.where(data[:, i] != 0, p, 1 - p)
            val = sum(terms)
            if top is None or val > top:
                top, winner = val, c
        guesses.append(winner)
    return np.array(guesses)
