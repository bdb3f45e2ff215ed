# Wrong from: scores
import numpy as np
from scipy.sparse import csr_matrix


def naive_bayes_train(train_data, train_labels, params):
    """Fit the model and store it as a linear classifier."""
    docs = csr_matrix(train_data.T > 0, dtype=float)
    alpha = float(params["alpha"])
    labels, totals = np.unique(train_labels, return_counts=True)

    counts = np.vstack([
        np.asarray(docs[np.flatnonzero(train_labels == c)].sum(axis=0)) for c in labels
    ])
    p = (counts + alpha) / (totals[:, None] + 2 * alpha)
    log_p = np.log(p.clip(1e-300))
    log_q = np.log((1 - p).clip(1e-300))
    log_prior = np.log(totals / docs.shape[0])

    slope = log_p  # here
    bias = log_prior + log_q.sum(axis=1)
    return {"labels": labels, "slope": slope, "bias": bias}


def naive_bayes_predict(data, model):
    """One label per column of data."""
    docs = csr_matrix(data.T > 0, dtype=float)
    activation = docs @ model["slope"].T + model["bias"]
    return model["labels"][activation.argmax(axis=1)]
