# Wrong from: leaves. A leaf at the depth limit predicts the label of its first document, as a pure leaf does, instead of the commonest.
import numpy as np


def calculate_information_gain(data, labels):
    def mass(counts):  # number of documents times their entropy
        return -(counts * np.log(np.maximum(counts, 1) / np.maximum(counts.sum(axis=-1, keepdims=True), 1))).sum(axis=-1)

    onehot = (labels[:, None] == np.unique(labels)).astype(float)
    total, with_word = onehot.sum(axis=0), data @ onehot
    return (mass(total) - mass(with_word) - mass(total - with_word)) / max(len(labels), 1)


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], len(np.unique(train_labels)))


class Node:
    def __init__(self, label=None, word=None, children=None):
        self.label, self.word, self.children = label, word, children

    def classify(self, doc):
        if self.children is None:
            return self.label
        return self.children[int(doc[self.word])].classify(doc)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    if np.all(labels == labels[0]) or depth == max_depth:
        return Node(label=labels[0])  # here
    gains = calculate_information_gain(data, labels)
    best = np.argsort(gains)[-1]
    children = []
    for value in (0, 1):
        keep = np.flatnonzero(data[best, :] == value)
        if keep.size in (0, labels.size):
            return Node(label=np.argmax(np.bincount(labels)))
        children.append(recursive_tree_train(data[:, keep], labels[keep], depth + 1, max_depth, num_classes))
    return Node(word=best, children=children)


def decision_tree_predict(data, model):
    return np.array([model.classify(doc) for doc in data.T])
