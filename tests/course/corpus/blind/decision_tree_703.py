# Wrong from: gains
# Right: prob_y_given_not_x = (class_count - num_y_and_x) / np.maximum(n - num_x, 1)
"""Decision tree learning with information gain."""
import numpy as np
from scipy import sparse


def binarize(data):
    if sparse.issparse(data):
        data = data.toarray()
    return np.asarray(data) > 0


def plogp(p):
    return p * np.log(np.where(p > 0, p, 1))


def calculate_information_gain(data, labels):
    data = binarize(data)
    d, n = data.shape
    num_x = data.sum(axis=1)
    prob_x = num_x / n
    prob_not_x = 1 - prob_x
    gain = np.zeros(d)
    for c in np.unique(labels):
        class_count = np.sum(labels == c)
        num_y_and_x = data[:, labels == c].sum(axis=1)
        prob_y_given_x = num_y_and_x / np.maximum(num_x, 1)
        prob_y_given_not_x = (class_count - num_y_and_x) / n  # here
        gain -= plogp(class_count / n)
        gain += prob_x * plogp(prob_y_given_x) + prob_not_x * plogp(prob_y_given_not_x)
    return np.maximum(gain, 0)


def decision_tree_train(train_data, train_labels, params):
    num_classes = np.unique(train_labels).size
    return recursive_tree_train(train_data, train_labels, 0, params['max_depth'], num_classes)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    data = binarize(data)
    values, counts = np.unique(labels, return_counts=True)
    leaf = {'prediction': values[np.argmax(counts)]}
    if depth >= max_depth or len(values) == 1:
        return leaf
    gain = calculate_information_gain(data, labels)
    w = int(np.argmax(np.round(gain, 12)))
    has = data[w]
    if has.all() or not has.any():
        return leaf
    node = {'test': w}
    node['left'] = recursive_tree_train(data[:, ~has], labels[~has], depth + 1, max_depth, num_classes)
    node['right'] = recursive_tree_train(data[:, has], labels[has], depth + 1, max_depth, num_classes)
    return node


def predict_one(x, node):
    if 'prediction' in node:
        return node['prediction']
    child = node['right'] if x[node['test']] else node['left']
    return predict_one(x, child)


def decision_tree_predict(data, model):
    data = binarize(data)
    return np.array([predict_one(data[:, i], model) for i in range(data.shape[1])])
