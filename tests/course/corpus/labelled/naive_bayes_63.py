# Wrong from: probabilities. The word counts are a product of two boolean matrices, so each is only True or False.
import numpy as np
import scipy.sparse as sp


def naive_bayes_train(train_data, train_labels, params):
    """Fit Bernoulli naive Bayes with additive smoothing."""
    docs = sp.csr_matrix(train_data, dtype=bool).toarray()
    labels = np.unique(train_labels)
    is_class = train_labels[:, None] == labels[None, :]
    n_c = is_class.sum(axis=0)
    n_wc = docs @ is_class  # here
    model = dict(labels=labels)
    model["log_prior"] = np.log(n_c / n_c.sum())
    model["cond"] = (n_wc + params["alpha"]) / (n_c + 2 * params["alpha"])
    return model


def naive_bayes_predict(data, model):
    """Return the likeliest class of each column."""
    docs = sp.csr_matrix(data, dtype=float).T
    cond = np.clip(model["cond"], 1e-15, 1 - 1e-15)
    present, absent = np.log(cond), np.log1p(-cond)
    joint = docs @ present + (absent.sum(axis=0) - docs @ absent) + model["log_prior"]
    return model["labels"][np.argmax(joint, axis=1)]
