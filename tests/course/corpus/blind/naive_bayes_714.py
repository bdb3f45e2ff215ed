# Wrong from: priors
# Right: model["log_prior"] = np.log(sizes / sizes.sum())
import numpy as np
import scipy.sparse as sp

TINY = 1e-300


def naive_bayes_train(train_data, train_labels, params):
    """Estimate everything with one matrix product."""
    alpha = params["alpha"]
    present = sp.csr_matrix(train_data > 0, dtype=float)
    classes, which, sizes = np.unique(train_labels, return_inverse=True, return_counts=True)
    member = np.eye(len(classes))[which]
    hits = present @ member
    misses = sizes - hits
    log_total = np.log(sizes + 2 * alpha)

    model = dict(classes=classes)
    model["log_prior"] = np.log(hits.sum(axis=0) / hits.sum())  # here
    model["log_true"] = np.log(hits + alpha + TINY) - log_total
    model["log_false"] = np.log(misses + alpha + TINY) - log_total
    return model


def naive_bayes_predict(data, model):
    """Start from an empty post and correct for the words that are there."""
    present = sp.csr_matrix(data > 0, dtype=float)
    baseline = model["log_prior"] + model["log_false"].sum(axis=0)
    swing = model["log_true"] - model["log_false"]
    log_joint = present.T @ swing + baseline
    return model["classes"][log_joint.argmax(axis=1)]
