# mistakes: other
# other: the used word's row is deleted before recursing, but prediction looks the shifted indexes up in the full data
import numpy as np
from scipy.stats import entropy


def calculate_information_gain(data, labels):
    labels = np.asarray(labels, dtype=int)
    gains = np.full(len(data), entropy(np.bincount(labels)))
    for value in (False, True):
        for w, row in enumerate(data.astype(bool)):
            part = labels[row == value]
            if part.size:
                gains[w] -= part.size / labels.size * entropy(np.bincount(part))
    return gains


def decision_tree_train(train_data, train_labels, params):
    if not isinstance(train_data, np.ndarray):
        train_data = train_data.toarray()
    return recursive_tree_train(train_data, train_labels, 0, params['max_depth'], int(train_labels.max()) + 1)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    hist = [np.sum(labels == c) for c in range(num_classes)]
    leaf = ['leaf', int(np.argmax(hist))]
    if depth >= max_depth or max(hist) == len(labels) or len(data) == 0:
        return leaf
    best = np.argmax(calculate_information_gain(data, labels))
    rest = np.delete(data, best, axis=0)
    tree = ['split', best]
    for value in (False, True):
        keep = data[best].astype(bool) == value
        if keep.sum() == 0:
            tree.append(leaf)
        else:
            tree.append(recursive_tree_train(rest[:, keep], labels[keep], depth + 1, max_depth, num_classes))
    return tree


def decision_tree_predict(data, model):
    if not isinstance(data, np.ndarray):
        data = data.toarray()
    out = np.zeros(data.shape[1], dtype=int)
    todo = [(model, np.arange(data.shape[1]))]
    while todo:
        t, cols = todo.pop()
        if t[0] == 'leaf':
            out[cols] = t[1]
        else:
            todo.append((t[2], cols[data[t[1], cols] == 0]))
            todo.append((t[3], cols[data[t[1], cols] != 0]))
    return out
