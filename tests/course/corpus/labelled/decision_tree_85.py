# Wrong from: leaves. A node that no word divides takes its first document's label instead of its commonest.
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


class Tree:
    def __init__(self, value=None, feature=None, left=None, right=None):
        self.value, self.feature, self.left, self.right = value, feature, left, right

    def classify(self, x):
        if self.feature is None:
            return self.value
        return (self.right if x[self.feature] else self.left).classify(x)


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], max(train_labels) + 1)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    if labels.min() == labels.max():
        return Tree(value=labels[0])
    if depth >= max_depth:
        return Tree(value=np.bincount(labels).argmax())
    f = calculate_information_gain(data, labels).argsort()[-1]
    go_right = csc_matrix(data)[f].toarray()[0] > 0
    if go_right.sum() in (0, len(labels)):
        return Tree(value=labels[0])  # here
    left = recursive_tree_train(data[:, ~go_right], labels[~go_right], depth + 1, max_depth, num_classes)
    right = recursive_tree_train(data[:, go_right], labels[go_right], depth + 1, max_depth, num_classes)
    return Tree(feature=f, left=left, right=right)


def decision_tree_predict(data, model):
    dense = csc_matrix(data).toarray()
    return np.array([model.classify(dense[:, i]) for i in range(dense.shape[1])])
