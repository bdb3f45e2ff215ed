# Wrong from: leaves. A leaf stores the position of the commonest label among the node's distinct labels, not the label itself.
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


def make_leaf(labels):
    present, how_many = np.unique(labels, return_counts=True)
    return ["leaf", how_many.argmax()]  # here


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], len(np.unique(train_labels)))


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    if depth >= max_depth or labels.min() == labels.max():
        return make_leaf(labels)
    data = to_bool(data)
    w = calculate_information_gain(data, labels).argmax()
    branches = []
    for idx in (np.where(~data[w])[0], np.where(data[w])[0]):
        if len(idx) == 0:
            return make_leaf(labels)
        branches.append(recursive_tree_train(data[:, idx], labels[idx], depth + 1, max_depth, num_classes))
    return ["split", w] + branches


def predict_one(x, node):
    if node[0] == "leaf":
        return node[1]
    return predict_one(x, node[3] if x[node[1]] else node[2])


def decision_tree_predict(data, model):
    data = to_bool(data)
    return np.array([predict_one(data[:, i], model) for i in range(data.shape[1])])
