# Wrong from: probabilities
# Right: mu[:, j] = (n_wc + alpha) / (freq[j] + 2 * alpha)
import numpy as np
from scipy.sparse import csc_matrix


def naive_bayes_train(train_data, train_labels, params):
    X = csc_matrix(train_data) > 0
    y = np.ravel(train_labels)
    alpha = params["alpha"]
    cats, freq = np.unique(y, return_counts=True)
    mu = np.empty((X.shape[0], cats.size))
    for j in range(cats.size):
        n_wc = np.asarray(X[:, np.flatnonzero(y == cats[j])].sum(axis=1)).ravel()
        mu[:, j] = (n_wc + alpha) / (freq[j] + alpha)  # here
    return {"cats": cats, "prior": np.log(freq) - np.log(y.size), "mu": mu}


def naive_bayes_predict(data, model):
    X = (csc_matrix(data) > 0).toarray()
    scores = np.tile(model["prior"], (X.shape[1], 1))
    for w, mu_w in enumerate(model["mu"]):
        scores[X[w]] += np.log(mu_w)
        scores[~X[w]] += np.log(1 - mu_w)
    return model["cats"][scores.argmax(1)]
