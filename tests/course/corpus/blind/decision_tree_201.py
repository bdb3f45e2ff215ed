# Wrong from: leaves
import numpy as np


def entropy(labels):
    if len(labels) == 0:
        return 0.0
    p = np.unique(labels, return_counts=True)[1] / len(labels)
    return -np.sum(p * np.log(p))


def calculate_information_gain(data, labels):
    d, n = data.shape
    gain = np.zeros(d)
    for j in range(d):
        on = data[j] != 0
        frac = on.sum() / n
        gain[j] = entropy(labels) - frac * entropy(labels[on]) - (1 - frac) * entropy(labels[~on])
    return gain


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params['max_depth'], np.unique(train_labels).size)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    values, counts = np.unique(labels, return_counts=True)
    leaf = {'prediction': labels[np.argmax(counts)]}  # here
    if depth >= max_depth or len(values) == 1:
        return leaf
    gain = calculate_information_gain(data, labels)
    w = np.argmax(gain)
    on = data[w] != 0
    if on.all() or not on.any():
        return leaf
    node = {'test': w}
    node['left'] = recursive_tree_train(data[:, ~on], labels[~on], depth + 1, max_depth, num_classes)
    node['right'] = recursive_tree_train(data[:, on], labels[on], depth + 1, max_depth, num_classes)
    return node


def predict_one(x, node):
    if 'prediction' in node:
        return node['prediction']
    if x[node['test']]:
        return predict_one(x, node['right'])
    return predict_one(x, node['left'])


def decision_tree_predict(data, model):
    return np.array([predict_one(data[:, i], model) for i in range(data.shape[1])])
