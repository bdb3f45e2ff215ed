# Wrong from: leaves
# Right: node = {"guess": kinds[np.bincount(codes).argmax()], "split": None}
import numpy as np
from scipy.sparse import issparse
from scipy.special import entr


def _bits(data):
    return (data.toarray() if issparse(data) else np.asarray(data)) > 0


def _row_entropy(counts):
    totals = np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    return entr(counts / totals).sum(axis=-1)


def calculate_information_gain(data, labels):
    X = _bits(data).astype(float)
    Y = (labels[:, None] == np.unique(labels)).astype(float)
    overall = Y.sum(axis=0)
    on = X @ Y
    off = overall - on
    share = X.mean(axis=1)
    conditional = share * _row_entropy(on) + (1 - share) * _row_entropy(off)
    return np.clip(_row_entropy(overall) - conditional, 0, None)


def decision_tree_train(train_data, train_labels, params):
    k = len(np.unique(train_labels))
    return recursive_tree_train(train_data, train_labels, depth=0, max_depth=params["max_depth"], num_classes=k)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    X = _bits(data)
    kinds, codes = np.unique(labels, return_inverse=True)
    node = {"guess": np.bincount(codes).argmax(), "split": None}  # here
    if kinds.size > 1 and depth < max_depth:
        ig = calculate_information_gain(X, labels).round(12)
        feature = int(ig.argmax())
        mask = X[feature]
        if 0 < mask.sum() < mask.size:
            node["split"] = feature
            node["kids"] = [
                recursive_tree_train(X[:, side], labels[side], depth + 1, max_depth, num_classes)
                for side in (~mask, mask)
            ]
    return node


def decision_tree_predict(data, model):
    X = _bits(data)
    if model["split"] is None:
        return np.full(X.shape[1], model["guess"])
    if_absent = decision_tree_predict(X, model["kids"][0])
    if_present = decision_tree_predict(X, model["kids"][1])
    return np.where(X[model["split"]], if_present, if_absent)
