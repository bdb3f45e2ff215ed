# Wrong from: probabilities. The smoothing helper's denominator is bracketed as (total + 2) * alpha, which is right only when alpha is 1.
import numpy as np


def smoothed(count, total, alpha):
    return (count + alpha) / ((total + 2) * alpha)  # here


def naive_bayes_train(train_data, train_labels, params):
    d, n = train_data.shape
    sizes = np.bincount(train_labels)
    table = np.zeros((len(sizes), d))
    for k, size in enumerate(sizes):
        cols = np.flatnonzero(train_labels == k)
        count = np.ravel(train_data[:, cols].sum(axis=1))
        table[k] = smoothed(count, size, params["alpha"])
    table = np.clip(table, 1e-15, 1 - 1e-15)
    return {"yes": np.log(table), "no": np.log(1 - table), "prior": np.log(sizes / n)}


def naive_bayes_predict(data, model):
    swing = data.T.dot((model["yes"] - model["no"]).T)
    empty_doc = model["no"].sum(axis=1) + model["prior"]
    return np.argmax(swing + empty_doc, axis=1)
