# Wrong from: scores
# Right: scores[i] = np.sum(terms, axis=1) + model["logprior"]
import numpy as np
from scipy.sparse import csc_matrix


def naive_bayes_train(train_data, train_labels, params):
    present = (csc_matrix(train_data) > 0).toarray()
    classes, which, n_c = np.unique(np.ravel(train_labels), return_inverse=True, return_counts=True)
    counts = np.zeros((len(classes), present.shape[0]))
    np.add.at(counts, which, present.T)
    p = (counts + params["alpha"]) / (n_c[:, np.newaxis] + 2 * params["alpha"])
    return {"classes": classes, "logprior": np.log(n_c / n_c.sum()),
            "log1": np.log(p), "log0": np.log(1 - p)}


def naive_bayes_predict(data, model):
    present = (csc_matrix(data) > 0).toarray()
    d, n = present.shape
    scores = np.zeros((n, len(model["classes"])))
    for i in range(n):
        terms = np.where(present[:, i], model["log1"], model["log0"])
        scores[i] = np.sum(terms + model["logprior"][:, np.newaxis], axis=1)  # here
    return model["classes"][np.argmax(scores, axis=1)]
