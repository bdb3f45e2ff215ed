"""Sparse matrices only; stops when nothing is gained; predicts a whole branch at a time."""
import numpy as np
from scipy import sparse

def calculate_information_gain(data, labels):
    member = sparse.csr_matrix((np.ones(len(labels)), (np.arange(len(labels)), labels)))
    total, has = np.asarray(member.sum(0)), (data * member).toarray()
    def disorder(counts):
        return -(counts * np.log(counts / (counts.sum(1, keepdims=True) + 1e-8) + 1e-8)).sum(1)
    return (disorder(total) - disorder(has) - disorder(total - has)) / len(labels)

def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], np.unique(train_labels).size)

def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    counts = [np.count_nonzero(labels == c) for c in range(num_classes)]
    if depth < max_depth:
        gain = calculate_information_gain(data, labels)
        if gain.max() > 1e-5:
            has = data[gain.argmax()].toarray().ravel() > 0
            grow = lambda side: recursive_tree_train(data[:, side], labels[side], depth + 1, max_depth, num_classes)
            return gain.argmax(), grow(~has), grow(has)
    return np.argmax(counts)

def decision_tree_predict(data, model):
    labels = np.zeros(data.shape[1])
    if not isinstance(model, tuple):
        return labels + model
    has = data[model[0]].toarray().ravel() > 0
    labels[~has] = decision_tree_predict(data[:, ~has], model[1])
    labels[has] = decision_tree_predict(data[:, has], model[2])
    return labels
