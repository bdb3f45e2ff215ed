# mistakes: leaf-index
from collections import namedtuple
import numpy as np
from scipy import sparse
from scipy.special import xlogy
Split = namedtuple("Split", ["word", "without", "having"])


def _full(data):
    return sparse.csr_matrix(data).toarray() != 0


def _scaled_entropy(counts):
    total = counts.sum(axis=0)
    return xlogy(total, total) - xlogy(counts, counts).sum(axis=0)


def calculate_information_gain(data, labels):
    X = _full(data)
    classes, sizes = np.unique(labels, return_counts=True)
    ones = np.array([X[:, labels == c].sum(axis=1) for c in classes])
    return (_scaled_entropy(sizes) - _scaled_entropy(ones) - _scaled_entropy(sizes[:, None] - ones)) / len(labels)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    hist = np.bincount(labels, minlength=num_classes)
    if depth < max_depth and np.count_nonzero(hist) > 1:
        X = _full(data)
        word = np.argmax(calculate_information_gain(X, labels))
        if 0 < X[word].sum() < len(labels):
            def grow(m):
                return recursive_tree_train(X[:, m], labels[m], depth + 1, max_depth, num_classes)
            return Split(word, grow(~X[word]), grow(X[word]))
    return int(np.argmax(hist[labels]))


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], int(train_labels.max()) + 1)


def decision_tree_predict(data, model):
    X = _full(data)
    result = np.zeros(X.shape[1], dtype=int)
    todo = [(model, np.ones(X.shape[1], dtype=bool))]
    for node, reach in todo:
        if isinstance(node, Split):
            todo += [(node.without, reach & ~X[node.word]), (node.having, reach & X[node.word])]
        else:
            result[reach] = node
    return result
