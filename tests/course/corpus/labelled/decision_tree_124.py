# Wrong from: predictions
"""This module includes methods for training and predicting using decision trees."""
import numpy as np
from scipy import sparse, stats


def _presence(data):
    return (sparse.csr_matrix(data) > 0).toarray()


def calculate_information_gain(data, labels):
    """Information gain of every word, in nats."""
    codes = np.unique(labels, return_inverse=True)[1]
    before = stats.entropy(np.bincount(codes))
    gains = np.full(data.shape[0], before)
    for word, occurs in enumerate(_presence(data)):
        for side in (codes[occurs], codes[~occurs]):
            if side.size:
                gains[word] -= side.size / codes.size * stats.entropy(np.bincount(side))
    return gains


def decision_tree_train(train_data, train_labels, params):
    """Grow a tree greedily."""
    num_classes = len(np.unique(train_labels))
    return recursive_tree_train(_presence(train_data), train_labels, 0, params["max_depth"], num_classes)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    classes, votes = np.unique(labels, return_counts=True)
    majority = classes[np.argmax(votes)]
    if depth >= max_depth or classes.size == 1:
        return {"is_leaf": True, "prediction": majority}
    best_word = np.argmax(calculate_information_gain(data, labels))
    occurs = _presence(data)[best_word]
    if occurs.min() == occurs.max():
        return {"is_leaf": True, "prediction": majority}
    left = recursive_tree_train(data[:, ~occurs], labels[~occurs], depth + 1, max_depth, num_classes)
    right = recursive_tree_train(data[:, occurs], labels[occurs], depth + 1, max_depth, num_classes)
    return {"is_leaf": False, "word": best_word, "left": left, "right": right}


def _descend(example, node):
    if node["is_leaf"]:
        return node["prediction"]
    branch = "left" if example[node["word"]] else "right"  # here
    return _descend(example, node[branch])


def decision_tree_predict(data, model):
    """Label every column of data."""
    return np.array([_descend(example, model) for example in _presence(data).T])
