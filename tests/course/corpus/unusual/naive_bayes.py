import numpy as np
from scipy import sparse


def stacked(data):
    # each word gets two rows, "there" and "not there"
    B = (data.toarray() if sparse.issparse(data) else np.asarray(data)) != 0
    return np.concatenate([B, ~B])


def naive_bayes_train(train_data, train_labels, params):
    S = stacked(train_data)
    labels = np.ravel(train_labels)
    a = params["alpha"]

    def surprise(c):
        mine = labels == c
        p = (np.count_nonzero(S[:, mine], axis=1) + a) / (mine.sum() + 2 * a)
        with np.errstate(divide="ignore"):
            cost = -np.log2(p)
        return lambda T: np.where(T, cost[:, None], 0).sum(axis=0) - np.log2(mine.mean())

    return tuple((c, surprise(c)) for c in np.unique(labels))


def naive_bayes_predict(data, model):
    T = stacked(data)
    holder = np.full(T.shape[1], model[0][0])
    record = np.full(T.shape[1], np.inf)
    for c, f in model:
        bits = f(T)
        holder = np.where(bits < record, c, holder)
        record = np.minimum(bits, record)
    return holder
