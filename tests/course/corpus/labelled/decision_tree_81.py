# Wrong from: gains. Below the root the gains pair the node's documents with the first labels of the whole set instead of their own.
import numpy as np
from scipy.sparse import csc_matrix
from scipy.special import entr


def calculate_information_gain(data, labels):
    member = (labels[:, None] == np.unique(labels)).astype(float)
    total = member.sum(axis=0)
    on = csc_matrix(data, dtype=float) @ member
    gain = entr(total / len(labels)).sum()
    for side in (on, total - on):
        size = side.sum(axis=1)
        gain = gain - size / len(labels) * entr(side / np.maximum(size, 1)[:, None]).sum(axis=1)
    return gain


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], train_labels.max() + 1)


def recursive_tree_train(data, labels, depth, max_depth, num_classes, idx=None):
    if idx is None:
        idx = np.arange(len(labels))
    counts = np.bincount(labels[idx], minlength=num_classes)
    if depth >= max_depth or counts.max() == len(idx):
        return {"prediction": counts.argmax()}
    gain = calculate_information_gain(data[:, idx], labels[:len(idx)])  # here
    w = int(gain.argmax())
    has = csc_matrix(data[[w], :]).toarray()[0, idx] != 0
    if has.all() or not has.any():
        return {"prediction": counts.argmax()}
    kids = [recursive_tree_train(data, labels, depth + 1, max_depth, num_classes, idx[s]) for s in (~has, has)]
    return {"test": w, "left": kids[0], "right": kids[1]}


def decision_tree_predict(data, model):
    if "prediction" in model:
        return np.full(data.shape[1], model["prediction"])
    has = csc_matrix(data[[model["test"]], :]).toarray()[0] != 0
    return np.where(has, decision_tree_predict(data, model["right"]), decision_tree_predict(data, model["left"]))
