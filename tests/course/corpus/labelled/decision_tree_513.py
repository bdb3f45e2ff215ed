# Wrong from: predictions
# Right: return np.where(X[model["feature"]], if_yes, if_no)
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
    classes, freq = np.unique(y, return_counts=True)
    tree = {"guess": classes[freq.argmax()]}
    if classes.size > 1 and depth < max_depth:
        ig = calculate_information_gain(X, y)
        best = ig.argmax()
        on, off = np.where(X[best])[0], np.where(~X[best])[0]
        if len(on) and len(off):
            tree["feature"] = best
            tree["no"] = recursive_tree_train(X[:, off], y[off], depth + 1, max_depth, num_classes)
            tree["yes"] = recursive_tree_train(X[:, on], y[on], depth + 1, max_depth, num_classes)
    return tree


def decision_tree_predict(data, model):
    X = binarize(data)
    if "feature" not in model:
        return np.full(X.shape[1], model["guess"])
    if_yes = decision_tree_predict(X, model["yes"])
    if_no = decision_tree_predict(X, model["no"])
    return np.where(X[model["feature"]], if_no, if_yes)  # here
