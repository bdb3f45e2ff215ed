# mistakes: depth-off-by-one, gain-threshold
from collections import Counter
from math import log
import numpy as np


def H(ys):
    return -sum(c / len(ys) * log(c / len(ys)) for c in Counter(ys).values())


def calculate_information_gain(data, labels):
    def remainder(row):
        buckets = ([], [])
        for bit, y in zip(row, labels):
            buckets[1 if bit else 0].append(y)
        return sum(len(b) * H(b) for b in buckets) / len(labels)
    return H(labels) - np.array([remainder(row) for row in data])


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 1, params["max_depth"], len(Counter(train_labels)))


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    if depth < max_depth:
        ig = calculate_information_gain(data, labels)
        top = int(ig.argmax())
        if ig[top] > 0.1:
            sel = data[top].astype(bool)
            lo = recursive_tree_train(data[:, ~sel], labels[~sel], depth + 1, max_depth, num_classes)
            hi = recursive_tree_train(data[:, sel], labels[sel], depth + 1, max_depth, num_classes)
            return "ask", top, lo, hi
    return "say", max(sorted(set(labels)), key=Counter(labels).get)


def decision_tree_predict(data, model):
    kind, value, *children = model
    out = np.full(data.shape[1], value)
    if kind == "ask":
        sel = data[value].astype(bool)
        out[~sel] = decision_tree_predict(data[:, ~sel], children[0])
        out[sel] = decision_tree_predict(data[:, sel], children[1])
    return out
