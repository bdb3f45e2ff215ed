# Wrong from: leaves
# Right: node = {"label": max(votes, key=votes.get), "word": None, "kids": []}
from collections import Counter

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
    words, labels = to_dense(data) > 0, np.ravel(labels)
    votes = Counter(sorted(labels))
    node = {"label": max(votes), "word": None, "kids": []}  # here
    usable = np.flatnonzero(words.any(axis=1) & ~words.all(axis=1))
    if len(votes) > 1 and depth < max_depth and usable.size > 0:
        gains = calculate_information_gain(words, labels)
        node["word"] = usable[np.argmax(gains[usable])]
        for value in (False, True):
            keep = words[node["word"]] == value
            node["kids"].append(recursive_tree_train(words[:, keep], labels[keep], depth + 1, max_depth, num_classes))
    return node


def classify(doc, node):
    if node["word"] is None:
        return node["label"]
    return classify(doc, node["kids"][int(doc[node["word"]] > 0)])


def decision_tree_predict(data, model):
    return np.array([classify(doc, model) for doc in to_dense(data).T])
