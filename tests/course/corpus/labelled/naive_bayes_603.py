# Wrong from: scores
# Right: scores = X.T @ (model["on"] - model["off"]).T + baseline
"""Bernoulli naive Bayes, with sparse products."""
import numpy as np
from scipy import sparse


def naive_bayes_train(train_data, train_labels, params):
    alpha = params["alpha"]
    X = (sparse.csr_array(train_data) > 0).astype(float)
    labels = np.ravel(train_labels)
    classes, sizes = np.unique(labels, return_counts=True)
    indicator = (labels[:, None] == classes).astype(float)
    log_prior = np.log(sizes) - np.log(labels.size)
    counts = (X @ indicator).T  # K x d
    p = (counts + alpha) / (sizes[:, None] + 2 * alpha)
    p = np.clip(p, 1e-300, None)
    q = np.clip(1 - p, 1e-300, None)
    return {"classes": classes, "prior": log_prior, "on": np.log(p), "off": np.log(q)}


def naive_bayes_predict(data, model):
    X = (sparse.csr_array(data) > 0).astype(float)
    baseline = model["prior"] + model["off"].sum(axis=1)
    scores = X.T @ model["on"].T + baseline  # here
    return model["classes"][scores.argmax(axis=1)]
