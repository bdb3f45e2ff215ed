# mistakes: leaf-index
import numpy as np


def entropy(labels):
    p = np.unique(labels, return_counts=True)[1] / max(len(labels), 1)
    return -np.sum(p * np.log(p))


def calculate_information_gain(data, labels):
    gain = np.full(data.shape[0], entropy(labels))
    for j, on in enumerate(data != 0):
        gain[j] -= on.mean() * entropy(labels[on]) + (1 - on.mean()) * entropy(labels[~on])
    return gain


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params['max_depth'], np.unique(train_labels).size)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    values, counts = np.unique(labels, return_counts=True)
    node = {'prediction': np.argmax(counts)}
    if depth >= max_depth or values.size == 1:
        return node
    w = np.argmax(calculate_information_gain(data, labels))
    on = data[w] != 0
    if on.all() or not on.any():
        return node
    node['test'] = w
    node['left'] = recursive_tree_train(data[:, ~on], labels[~on], depth + 1, max_depth, num_classes)
    node['right'] = recursive_tree_train(data[:, on], labels[on], depth + 1, max_depth, num_classes)
    return node


def decision_tree_predict(data, model):
    out = []
    for x in data.T:
        node = model
        while 'test' in node:
            node = node['right'] if x[node['test']] else node['left']
        out.append(node['prediction'])
    return np.array(out)
