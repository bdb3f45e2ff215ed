# Wrong from: predictions
# Right: return child.walk(post)
import numpy as np
from scipy import sparse
from scipy.special import entr


def binarize(data):
    if sparse.issparse(data):
        data = data.toarray()
    return np.asarray(data) > 0


def calculate_information_gain(data, labels):
    X, y = binarize(data), np.ravel(labels)
    onehot = (y[:, None] == np.unique(y)).astype(float)
    gain = entr(onehot.mean(axis=0)).sum()
    for side in (X, ~X):
        size = side.sum(axis=1)
        h = entr(side @ onehot / np.maximum(size, 1)[:, None]).sum(axis=1)
        gain = gain - size / len(y) * h
    return np.round(gain, 12)


def decision_tree_train(train_data, train_labels, params):
    num_classes = len(np.unique(train_labels))
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], num_classes)


class Node:
    def __init__(self, label):
        self.label, self.word, self.absent, self.present = label, None, None, None

    def walk(self, post):
        if self.word is None:
            return self.label
        child = self.present if post[self.word] else self.absent
        return child.label  # here


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    posts, groups = binarize(data), np.ravel(labels)
    names, ids = np.unique(groups, return_inverse=True)
    node = Node(names[np.bincount(ids).argmax()])
    if len(names) > 1 and depth < max_depth:
        ranking = np.argsort(-calculate_information_gain(posts, groups), kind="stable")
        m = posts[ranking[0]]
        if 0 < m.sum() < m.size:
            node.word = ranking[0]
            node.absent, node.present = (
                recursive_tree_train(posts[:, s], groups[s], depth + 1, max_depth, num_classes)["root"] for s in (~m, m))
    return {"root": node}


def decision_tree_predict(data, model):
    return np.array([model["root"].walk(post) for post in binarize(data).T])
