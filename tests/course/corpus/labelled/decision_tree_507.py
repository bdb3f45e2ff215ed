# Wrong from: leaves
# Right: leaf = {"prediction": values[np.argmax(counts)]}
import numpy as np
from scipy import sparse
from scipy.special import entr


def binarize(data):
    if sparse.issparse(data):
        data = data.toarray()
    return np.asarray(data) > 0


def calculate_information_gain(data, labels):
    X, y = binarize(data), np.ravel(labels)
    onehot = (y[:, None] == np.unique(y)).astype(float)
    gain = entr(onehot.mean(axis=0)).sum()
    for side in (X, ~X):
        size = side.sum(axis=1)
        h = entr(side @ onehot / np.maximum(size, 1)[:, None]).sum(axis=1)
        gain = gain - size / len(y) * h
    return np.round(gain, 12)


def decision_tree_train(train_data, train_labels, params):
    num_classes = len(np.unique(train_labels))
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], num_classes)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    X, y = binarize(data), np.ravel(labels)
    values, counts = np.unique(y, return_counts=True)
    leaf = {"prediction": y[np.argmax(counts)]}  # here
    if depth >= max_depth or len(values) == 1:
        return leaf
    w = int(np.argmax(calculate_information_gain(X, y)))
    has = X[w]
    if has.all() or not has.any():
        return leaf
    left = recursive_tree_train(X[:, ~has], y[~has], depth + 1, max_depth, num_classes)
    right = recursive_tree_train(X[:, has], y[has], depth + 1, max_depth, num_classes)
    return {"test": w, "left": left, "right": right}


def decision_tree_predict(data, model):
    out = []
    for x in binarize(data).T:
        node = model
        while "test" in node:
            node = node["right"] if x[node["test"]] else node["left"]
        out.append(node["prediction"])
    return np.array(out)
