# Wrong from: word. The best word's position among the words that divide the node is used as if it were its row in the data.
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
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], np.unique(train_labels).size)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    data = csc_matrix(data).toarray().astype(bool)
    node = {"label": np.bincount(labels).argmax(), "word": None}
    usable = np.flatnonzero(data.any(axis=1) & ~data.all(axis=1))
    if depth < max_depth and len(set(labels)) > 1 and usable.size:
        gains = calculate_information_gain(data, labels)
        best = np.argmax(gains[usable])  # here
        on = data[best]
        if 0 < on.sum() < on.size:
            node["word"] = best
            node[False] = recursive_tree_train(data[:, ~on], labels[~on], depth + 1, max_depth, num_classes)
            node[True] = recursive_tree_train(data[:, on], labels[on], depth + 1, max_depth, num_classes)
    return node


def decision_tree_predict(data, model):
    out = []
    for x in csc_matrix(data).toarray().T:
        node = model
        while node["word"] is not None:
            node = node[bool(x[node["word"]])]
        out.append(node["label"])
    return np.array(out)
