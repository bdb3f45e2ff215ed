# Wrong from: probabilities. The documents that lack a word are counted from the already smoothed count, so that table loses its alpha.
import numpy as np


def to_dense(m):
    return np.asarray(m.todense() if hasattr(m, "todense") else m, dtype=float)


def naive_bayes_train(train_data, train_labels, params):
    X, alpha = to_dense(train_data), params["alpha"]
    labels = np.unique(train_labels)
    p1, p0, py = [], [], []
    for y in labels:
        subset = X[:, train_labels == y]
        m = subset.shape[1]
        with_word = subset.sum(axis=1) + alpha
        without_word = m - with_word + alpha  # here
        p1.append(with_word / (m + 2 * alpha))
        p0.append(without_word / (m + 2 * alpha))
        py.append(m / X.shape[1])
    return dict(labels=labels, p1=np.array(p1), p0=np.array(p0), py=np.array(py))


def naive_bayes_predict(data, model):
    X = to_dense(data)
    total = np.log2(model["p1"] + 1e-300) @ X
    total += np.log2(model["p0"] + 1e-300) @ (1 - X)
    total += np.log2(model["py"]).reshape(-1, 1)
    return model["labels"][np.argmax(total, axis=0)]
