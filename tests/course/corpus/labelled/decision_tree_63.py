# Wrong from: word. The argmax is taken over only the positive gains, and that position is used as the word's index in the full vocabulary.
import numpy as np
from scipy import sparse, special


def unpack(data):
    return (data.toarray() if sparse.issparse(data) else np.asarray(data)).astype(int)


def calculate_information_gain(data, labels):
    X, n = unpack(data), labels.size
    gain = special.entr(X.sum(axis=1) / n) + special.entr((n - X.sum(axis=1)) / n)
    for c in np.unique(labels):
        size, held = np.sum(labels == c), X[:, labels == c].sum(axis=1)
        gain += special.entr(size / n) - special.entr(held / n) - special.entr((size - held) / n)
    return gain


class Node:
    def __init__(self, label):
        self.label, self.word, self.children = label, None, []

    def classify(self, doc):
        return self.label if self.word is None else self.children[int(doc[self.word])].classify(doc)


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], len(set(train_labels)))


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    data = unpack(data)
    values, counts = np.unique(labels, return_counts=True)
    node = Node(values[counts.argmax()])
    if depth < max_depth and len(values) > 1:
        gain = calculate_information_gain(data, labels)
        useful = gain > 1e-12
        best = np.argmax(gain[useful]) if useful.any() else np.argmax(gain)  # here
        sides = [data[best] == 0, data[best] == 1]
        if all(s.any() for s in sides):
            node.word = best
            node.children = [recursive_tree_train(data[:, s], labels[s], depth + 1, max_depth, num_classes) for s in sides]
    return node


def decision_tree_predict(data, model):
    return np.array([model.classify(doc) for doc in unpack(data).T])
