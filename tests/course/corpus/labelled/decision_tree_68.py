# Wrong from: gains. The right child is given the first labels of the node, cut to length, instead of the labels of its own documents.
import numpy as np
from scipy.sparse import issparse
from scipy.special import entr


def to_bool(data):
    return np.array(data.toarray() if issparse(data) else data, dtype=bool)


def calculate_information_gain(data, labels):
    X, n = to_bool(data), len(labels)
    gain = entr(np.bincount(labels) / n).sum()
    for side in (X, ~X):
        joint = np.array([side[:, labels == c].sum(axis=1) for c in np.unique(labels)]) / n
        gain = gain - entr(joint).sum(axis=0) + entr(joint.sum(axis=0))
    return gain


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], np.unique(train_labels).size)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    mode = np.bincount(labels, minlength=num_classes).argmax()
    if depth >= max_depth or np.ptp(labels) == 0:
        return (None, mode)
    data = to_bool(data)
    w = np.nanargmax(calculate_information_gain(data, labels))
    zeros, ones = np.flatnonzero(~data[w]), np.flatnonzero(data[w])
    if min(len(zeros), len(ones)) == 0:
        return (None, mode)
    y_left = np.array([labels[i] for i in zeros])
    y_right = np.array([labels[i] for i in range(len(ones))])  # here
    return (w, (recursive_tree_train(data[:, zeros], y_left, depth + 1, max_depth, num_classes),
                recursive_tree_train(data[:, ones], y_right, depth + 1, max_depth, num_classes)))


def decision_tree_predict(data, model):
    def descend(doc, tree):
        test, payload = tree
        return payload if test is None else descend(doc, payload[int(doc[test])])

    return np.array([descend(doc, model) for doc in to_bool(data).T])
