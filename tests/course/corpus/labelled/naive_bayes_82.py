# Wrong from: priors. The log prior is the quotient of two logarithms instead of their difference.
import numpy as np
import scipy.sparse as sp


def naive_bayes_train(train_data, train_labels, params):
    """Returns the classes and three tables of base-10 logarithms."""
    a = params["alpha"]
    X = sp.csc_matrix(train_data, dtype=float)
    classes, sizes = np.unique(train_labels, return_counts=True)
    log_prior = np.log10(sizes) / np.log10(len(train_labels))  # here
    indicator = np.equal.outer(train_labels, classes).astype(float)
    theta = (X @ indicator + a) / (sizes + 2 * a)
    log_on = np.log10(theta.clip(1e-300))
    log_off = np.log10((1 - theta).clip(1e-300))
    return classes, log_prior, log_on, log_off


def naive_bayes_predict(data, model):
    classes, log_prior, log_on, log_off = model
    Xt = sp.csr_matrix(data.T, dtype=float)
    joint = Xt @ log_on - Xt @ log_off + log_off.sum(axis=0) + log_prior
    return classes[joint.argmax(axis=1)]
