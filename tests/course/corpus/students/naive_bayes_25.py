# mistakes: blank
"""This module includes methods for training and predicting using naive Bayes."""
import numpy as np


def naive_bayes_train(train_data, train_labels, params):
    """Train naive Bayes parameters from a d x n binary matrix."""
    alpha = params['alpha']
    model = {}
    for y in np.unique(train_labels):
        n_y = np.count_nonzero(train_labels == y)
        p = (train_data @ np.where(train_labels == y, 1.0, 0.0) + alpha) / (n_y + 2 * alpha)
        model[y] = (np.log(n_y / len(train_labels)), np.log(p), np.log(1 - p))
    return model


def naive_bayes_predict(data, model):
    """Use a trained model to return a length-n array of labels."""
    pass
