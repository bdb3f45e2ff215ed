# Wrong from: scores. The log chance of a missing word is taken as 1 - ln p instead of ln(1 - p).
import numpy as np
from scipy import sparse


class Model:
    pass


def naive_bayes_train(train_data, train_labels, params):
    X = sparse.csc_matrix(train_data).astype(np.float64)
    alpha, n = params["alpha"], X.shape[1]
    Y = sparse.csr_matrix((np.ones(n), (np.arange(n), train_labels)))
    per_class = np.bincount(train_labels)
    m = Model()
    m.log_py = np.log((per_class + alpha) / (n + len(per_class) * alpha))
    m.log_pxy = np.log((X @ Y).toarray() + alpha) - np.log(per_class + 2 * alpha)
    m.log_pxy = np.clip(m.log_pxy, -700, -1e-15)
    return m


def naive_bayes_predict(data, model):
    X = sparse.csc_matrix(data).toarray().T.astype(float)
    has = X @ model.log_pxy
    lacks = (1 - X) @ (1 - model.log_pxy)  # here
    return (has + lacks + model.log_py).argmax(axis=1)
