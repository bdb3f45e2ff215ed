# Wrong from: gains. To stop a word being reused, its row is cleared in the array that all nodes share, so it has no gain in other branches either.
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
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], train_labels.max() + 1)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    def grow(words, docs, level):
        common = int(np.bincount(labels[docs], minlength=num_classes).argmax())
        if level >= max_depth or np.all(labels[docs] == common):
            return common
        w = int(calculate_information_gain(words[:, docs], labels[docs]).argmax())
        without, holding = docs[~words[w, docs]], docs[words[w, docs]]
        if without.size == 0 or holding.size == 0:
            return common
        remaining = words[:]  # here
        remaining[w] = False
        return w, grow(remaining, without, level + 1), grow(remaining, holding, level + 1)

    return grow(to_bool(data), np.arange(len(labels)), depth)


def decision_tree_predict(data, model):
    data = to_bool(data)
    if not isinstance(model, tuple):
        return np.full(data.shape[1], model)
    w, no, yes = model
    return np.where(data[w], decision_tree_predict(data, yes), decision_tree_predict(data, no))
