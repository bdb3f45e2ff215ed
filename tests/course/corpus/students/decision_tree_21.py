# mistakes: leaf-index, gini
import numpy as np

def impurity(y):
    return 1.0 - sum((np.sum(y == c) / len(y)) ** 2 for c in set(y))

def calculate_information_gain(data, labels):
    d, n = data.shape
    G = np.zeros(d)
    before = impurity(labels)
    for w in range(d):
        a = labels[data[w, :] > 0]
        b = labels[data[w, :] == 0]
        G[w] = before - (len(a) * impurity(a) + len(b) * impurity(b)) / n
    return G

def decision_tree_train(train_data, train_labels, params):
    num_classes = len(np.unique(train_labels))
    return recursive_tree_train(train_data, train_labels, 0, params['max_depth'], num_classes)

def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    here = sorted(set(labels))
    leaf = {'leaf': True, 'label': max(range(len(here)), key=lambda i: list(labels).count(here[i]))}
    if len(here) < 2 or depth == max_depth:
        return leaf
    split = calculate_information_gain(data, labels).argmax()
    node = {'leaf': False, 'word': split}
    for outcome in (False, True):
        keep = (data[split, :] > 0) == outcome
        if keep.sum() == 0:
            return leaf
        node[outcome] = recursive_tree_train(data[:, keep], labels[keep], depth + 1, max_depth, num_classes)
    return node

def walk(node, column):
    return node['label'] if node['leaf'] else walk(node[bool(column[node['word']])], column)

def decision_tree_predict(data, model):
    return np.array([walk(model, data[:, i]) for i in range(data.shape[1])])
