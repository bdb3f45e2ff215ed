# Wrong from: scores. The absent words are found with ~ on an integer array, which gives -1 and -2 instead of 1 and 0.
import numpy as np
from scipy.sparse import issparse


def prepare(data):
    if issparse(data):
        data = data.toarray()
    return data.T.astype(int)


def naive_bayes_train(train_data, train_labels, params):
    docs = prepare(train_data)
    alpha = params["alpha"]
    model = []
    for label in sorted(set(train_labels)):
        mine = docs[train_labels == label]
        chance = (mine.sum(axis=0) + alpha) / (len(mine) + alpha + alpha)
        model.append((label, len(mine) / len(docs), chance))
    return model


def naive_bayes_predict(data, model):
    held = prepare(data)
    missing = ~held  # here
    table = np.zeros((len(held), len(model)))
    for j, (_, share, chance) in enumerate(model):
        table[:, j] = np.log(share)
        table[:, j] += held.dot(np.log(np.fmax(chance, 1e-300)))
        table[:, j] += missing.dot(np.log(np.fmax(1 - chance, 1e-300)))
    return np.array([entry[0] for entry in model])[table.argmax(axis=1)]
