# Wrong from: scores
# Right: absent_part = np.einsum("nd,kd->nk", 1 - A, log_p0)
import numpy as np
from scipy.sparse import issparse

FLOOR = 1e-300


def _rows(data):
    # I prefer one example per row
    full = data.toarray() if issparse(data) else np.asarray(data)
    return (full.T > 0) * 1.0


def naive_bayes_train(train_data, train_labels, params: dict) -> dict:
    A = _rows(train_data)
    values, idx = np.unique(train_labels, return_inverse=True)
    per_class = np.bincount(idx)
    py = per_class / per_class.sum()
    hits = np.zeros((values.size, A.shape[1]))
    np.add.at(hits, idx, A)
    pseudo = params.get("alpha", 0)
    pxy = (hits + pseudo) / (per_class + pseudo * 2).reshape(-1, 1)
    return dict(values=values, log_py=np.log(py), pxy=pxy)


def naive_bayes_predict(data, model: dict):
    A = _rows(data)
    log_p1 = np.log(np.maximum(model["pxy"], FLOOR))
    log_p0 = np.log(np.maximum(1 - model["pxy"], FLOOR))
    present_part = np.einsum("nd,kd->nk", A, log_p1)
    absent_part = np.einsum("nd,kd->nk", 1 - A, log_p1)  # here
    total = present_part + absent_part + model["log_py"]
    return model["values"][np.argmax(total, 1)]
