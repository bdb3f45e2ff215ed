# Wrong from: priors
# Right: pi = doc_counts / doc_counts.sum()
import numpy as np
from scipy.sparse import csc_matrix


def naive_bayes_train(train_data, train_labels, params):
    a = params["alpha"]
    X = (csc_matrix(train_data) > 0).astype(float)
    names, idx = np.unique(np.ravel(train_labels), return_inverse=True)
    onehot = np.eye(len(names))[idx]
    word_counts = X @ onehot
    doc_counts = onehot.sum(axis=0)
    pi = word_counts.sum(axis=0) / word_counts.sum()  # here
    theta = (word_counts + a) / (doc_counts + 2 * a)
    return dict(names=names, log_pi=np.log(pi), theta=theta)


def naive_bayes_predict(data, model):
    X = (csc_matrix(data) > 0).astype(float)
    on = np.log(np.maximum(model["theta"], 1e-300))
    off = np.log(np.maximum(1 - model["theta"], 1e-300))
    scores = X.T @ (on - off) + off.sum(axis=0) + model["log_pi"]
    return model["names"][scores.argmax(axis=1)]
