"""Sparse matrices only, in 32 bits, with a smoothed prior and np.matrix results."""
import numpy as np

def naive_bayes_train(train_data, train_labels, params):
    alpha, classes = params["alpha"], np.unique(train_labels)
    sizes = np.array([np.sum(train_labels == c) for c in classes])
    counts = np.hstack([train_data.tocsc()[:, train_labels == c].sum(1) for c in classes])
    p = ((counts + alpha) / (sizes + 2 * alpha)).astype(np.float32)
    return np.log(p), np.log(1 - p), np.log((sizes + alpha) / (sizes.sum() + len(classes) * alpha))

def naive_bayes_predict(data, model):
    yes, no, prior = model
    return np.argmax(data.T * (yes - no) + no.sum(0) + prior, 1)
