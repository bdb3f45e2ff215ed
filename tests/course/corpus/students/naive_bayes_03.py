# mistakes: raw-prior, wrong-denominator
import numpy as np
from scipy import sparse


def naive_bayes_train(train_data, train_labels, params):
    A = sparse.csr_matrix(train_data, dtype=float)
    Y = np.eye(train_labels.max() + 1)[train_labels]
    sizes = Y.sum(0)
    a = params["alpha"]
    theta = (A @ Y + a) / (sizes + a * A.shape[0])
    theta = np.clip(theta, 1e-12, 1 - 1e-12)
    return dict(on=np.log(theta), off=np.log1p(-theta), pi=sizes / sizes.sum())


def naive_bayes_predict(data, model):
    B = sparse.csr_matrix(data, dtype=float).T
    ll = B @ (model["on"] - model["off"]) + model["off"].sum(0)
    return np.argmax(ll + model["pi"], axis=1)
