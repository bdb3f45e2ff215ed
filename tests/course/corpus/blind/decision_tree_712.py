# Wrong from: gains
# Right: children = p1 * label_entropy(labels[row]) + (1 - p1) * label_entropy(labels[~row])
import numpy as np
import scipy.sparse
import scipy.stats


class Node:
    def __init__(self, prediction, test=None, left=None, right=None):
        self.prediction = prediction
        self.test = test
        self.left = left
        self.right = right

    def classify(self, x):
        if self.test is None:
            return self.prediction
        if x[self.test]:
            return self.right.classify(x)
        return self.left.classify(x)


def presence(data):
    if scipy.sparse.issparse(data):
        return data.toarray() > 0
    return np.asarray(data) > 0


def label_entropy(y):
    _, counts = np.unique(y, return_counts=True)
    return scipy.stats.entropy(counts) if len(y) else 0.0


def calculate_information_gain(data, labels):
    parent = label_entropy(labels)
    info = []
    for row in presence(data):
        p1 = row.mean()
        children = (1 - p1) * label_entropy(labels[row]) + p1 * label_entropy(labels[~row])  # here
        info.append(max(0.0, parent - children))
    return np.array(info)


def decision_tree_train(train_data, train_labels, params):
    root = recursive_tree_train(train_data, train_labels, 0, params['max_depth'], len(set(train_labels)))
    return {'root': root}


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    data = presence(data)
    uniq, cnt = np.unique(labels, return_counts=True)
    common = uniq[cnt.argmax()]
    pure = len(uniq) == 1
    if pure or depth >= max_depth:
        return Node(common)
    info = calculate_information_gain(data, labels)
    w = np.flatnonzero(info >= info.max() - 1e-12)[0]
    go_right = data[w, :]
    go_left = np.logical_not(go_right)
    if go_left.sum() == 0 or go_right.sum() == 0:
        return Node(common)
    lo = recursive_tree_train(data[:, go_left], labels[go_left], depth + 1, max_depth, num_classes)
    hi = recursive_tree_train(data[:, go_right], labels[go_right], depth + 1, max_depth, num_classes)
    return Node(common, w, lo, hi)


def decision_tree_predict(data, model):
    return np.array([model['root'].classify(x) for x in presence(data).T])
