# mistakes: added, no-prior
import numpy as np
from scipy.sparse import csc_matrix


def naive_bayes_train(train_data, train_labels, params):
    docs = csc_matrix(train_data).astype(np.float64)
    smoothing = params["alpha"]
    columns = []
    for group in range(np.max(train_labels) + 1):
        in_group = (train_labels == group).astype(float)
        columns.append((docs.dot(in_group) + smoothing) / (in_group.sum() + 2 * smoothing))
    return {"word_given_class": np.stack(columns, axis=1)}


def naive_bayes_predict(data, model):
    p = model["word_given_class"]
    docs = csc_matrix(data).astype(np.float64)
    totals = docs.T.dot(2 * p - 1) + (1 - p).sum(axis=0)
    return np.asarray(totals).argmax(axis=1)
