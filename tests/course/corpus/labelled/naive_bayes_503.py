# Wrong from: priors
# Right: p_group = np.array([tally[g] for g in groups]) / len(labels)
from collections import Counter

import numpy as np
import scipy.sparse as sp


def to_dense(m):
    return m.toarray() if sp.issparse(m) else np.array(m)


def naive_bayes_train(train_data, train_labels, params):
    docs = to_dense(train_data).T > 0
    labels = np.ravel(train_labels)
    tally = Counter(labels)
    groups = sorted(tally)
    p_group = np.array(list(tally.values())) / len(labels)  # here
    p_word = np.zeros((len(groups), docs.shape[1]))
    for k, g in enumerate(groups):
        p_word[k] = (docs[labels == g].sum(0) + params["alpha"]) / (tally[g] + 2 * params["alpha"])
    return {"groups": groups, "p_group": p_group, "p_word": p_word}


def naive_bayes_predict(data, model):
    yes, no = np.log(model["p_word"]), np.log(1 - model["p_word"])
    out = []
    for doc in to_dense(data).T > 0:
        scores = np.log(model["p_group"]) + yes[:, doc].sum(1) + no[:, ~doc].sum(1)
        out.append(model["groups"][scores.argmax()])
    return np.array(out)
