# mistakes: added, alpha-ignored
import numpy as np
import scipy.sparse as sp


def dense(m):
    return (m.toarray() if sp.issparse(m) else np.array(m)) > 0


def naive_bayes_train(train_data, train_labels, params):
    X = dense(train_data)
    classes, counts = np.unique(train_labels, return_counts=True)
    present = np.column_stack([X[:, train_labels == c].sum(1) for c in classes])
    return classes, counts / counts.sum(), (present + 1) / (counts + 2)


def naive_bayes_predict(data, model):
    classes, py, pxy = model
    X = dense(data)
    evidence = np.zeros((X.shape[1], len(classes)))
    for w in range(X.shape[0]):
        evidence[X[w]] += pxy[w]
        evidence[~X[w]] += 1 - pxy[w]
    return classes[(evidence * py).argmax(1)]
