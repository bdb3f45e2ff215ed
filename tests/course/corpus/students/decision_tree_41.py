# mistakes: leaf-index, depth-off-by-one
import numpy as np

def entropy(labels):
    if len(labels) == 0:
        return 0
    p = np.unique(labels, return_counts=True)[1] / len(labels)
    return -np.sum(p * np.log(p))

def calculate_information_gain(data, labels):
    d, n = data.shape
    gain = np.zeros(d)
    for j in range(d):
        on = data[j] == 1
        gain[j] = entropy(labels) - on.sum() / n * entropy(labels[on]) - (n - on.sum()) / n * entropy(labels[~on])
    return gain

def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params['max_depth'], len(np.unique(train_labels)))

def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    vals, cnts = np.unique(labels, return_counts=True)
    node = {'prediction': np.argmax(cnts)}
    if depth > max_depth or len(vals) == 1:
        return node
    w = np.argmax(calculate_information_gain(data, labels))
    r = data[w] == 1
    if r.all() or not r.any():
        return node
    node['test'] = w
    node['left'] = recursive_tree_train(data[:, ~r], labels[~r], depth + 1, max_depth, num_classes)
    node['right'] = recursive_tree_train(data[:, r], labels[r], depth + 1, max_depth, num_classes)
    return node

def decision_tree_predict(data, model):
    labels = np.zeros(data.shape[1])
    for i in range(data.shape[1]):
        cur = model
        while 'test' in cur:
            cur = cur['right'] if data[cur['test'], i] else cur['left']
        labels[i] = cur['prediction']
    return labels
