# Wrong from: word
# Right: if G[j] > G[split]:
import numpy as np
import scipy.sparse as sp
from scipy.special import entr


def to_dense(m):
    return m.toarray() if sp.issparse(m) else np.array(m)


def calculate_information_gain(data, labels):
    x, y = to_dense(data) > 0, np.ravel(labels)
    n1, n0 = x.sum(1), (~x).sum(1)
    h, h1, h0 = 0.0, 0.0, 0.0
    for c in np.unique(y):
        h += entr(np.mean(y == c))
        h1 += entr(x[:, y == c].sum(1) / np.maximum(n1, 1))
        h0 += entr((~x)[:, y == c].sum(1) / np.maximum(n0, 1))
    return (h - (n1 * h1 + n0 * h0) / len(y)).round(12)


def decision_tree_train(train_data, train_labels, params):
    num_classes = len(np.unique(train_labels))
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], num_classes)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    D, Y = to_dense(data) > 0, np.ravel(labels)
    majority = max(sorted(set(Y)), key=list(Y).count)
    if len(set(Y)) == 1 or depth >= max_depth:
        return {"is_leaf": True, "value": majority}
    G = calculate_information_gain(D, Y)
    split = 0
    for j in range(1, len(G)):
        if G[j] > G[0]:  # here
            split = j
    R = D[split, :]
    if R.sum() in (0, len(Y)):
        return {"is_leaf": True, "value": majority}
    return {"is_leaf": False, "split": split,
            0: recursive_tree_train(D[:, ~R], Y[~R], depth + 1, max_depth, num_classes),
            1: recursive_tree_train(D[:, R], Y[R], depth + 1, max_depth, num_classes)}


def decision_tree_predict(data, model):
    D, predictions = to_dense(data), []
    for i in range(D.shape[1]):
        cur = model
        while not cur["is_leaf"]:
            cur = cur[1] if D[cur["split"], i] > 0 else cur[0]
        predictions.append(cur["value"])
    return np.array(predictions)
