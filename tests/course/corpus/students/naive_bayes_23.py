# mistakes: added, wrong-denominator
from types import SimpleNamespace

import numpy as np


def naive_bayes_train(train_data, train_labels, params):
    """Estimate Pr(y) and Pr(x_w | y)."""
    n = train_labels.size
    ks = np.arange(train_labels.max() + 1)
    masks = ks[:, None] == train_labels
    both = np.einsum("kn,dn->kd", masks.astype(int), train_data.astype(int))
    return SimpleNamespace(py=masks.mean(axis=1),
                           px=(both + params["alpha"]) / (n + 2 * params["alpha"]))


def naive_bayes_predict(data, model):
    """Pick the best class for every column."""
    factors = np.where(data[None, :, :] > 0, model.px[:, :, None], 1 - model.px[:, :, None])
    return np.argmax(np.log(model.py)[:, None] + factors.sum(axis=1), axis=0)
