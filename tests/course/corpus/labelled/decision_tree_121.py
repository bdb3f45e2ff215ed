# Wrong from: gains
import numpy as np


def dense(data):
    return (data.toarray() if hasattr(data, "toarray") else np.asarray(data)) > 0


def entropy(labels):
    if len(labels) == 0:
        return 0.0
    p = np.unique(labels, return_counts=True)[1] / len(labels)
    return -np.sum(p * np.log(p))


def calculate_information_gain(data, labels):
    gains = []
    for row in dense(data):
        share = row.mean()
        after = share * entropy(labels[~row]) + (1 - share) * entropy(labels[row])  # here
        gains.append(entropy(labels) - after)
    return np.array(gains)


def decision_tree_train(train_data, train_labels, params):
    num_classes = np.unique(train_labels).size
    return recursive_tree_train(dense(train_data), train_labels, 0, params['max_depth'], num_classes)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    values, counts = np.unique(labels, return_counts=True)
    leaf = {'prediction': values[counts.argmax()]}
    if depth >= max_depth or len(values) == 1:
        return leaf
    w = int(np.argmax(calculate_information_gain(data, labels)))
    has = dense(data)[w]
    if has.all() or not has.any():
        return leaf
    return {'test': w,
            'left': recursive_tree_train(data[:, ~has], labels[~has], depth + 1, max_depth, num_classes),
            'right': recursive_tree_train(data[:, has], labels[has], depth + 1, max_depth, num_classes)}


def decision_tree_predict(data, model):
    out = []
    for x in dense(data).T:
        node = model
        while 'test' in node:
            node = node['right'] if x[node['test']] else node['left']
        out.append(node['prediction'])
    return np.array(out)
