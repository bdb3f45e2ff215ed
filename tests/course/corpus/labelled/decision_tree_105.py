# Wrong from: leaves. A leaf predicts the position of the commonest label among the node's own labels, not that label.
import numpy as np


def calculate_information_gain(data, labels):
    def mass(counts):  # number of documents times their entropy
        return -(counts * np.log(np.maximum(counts, 1) / np.maximum(counts.sum(axis=-1, keepdims=True), 1))).sum(axis=-1)

    onehot = (labels[:, None] == np.unique(labels)).astype(float)
    total, with_word = onehot.sum(axis=0), data @ onehot
    return (mass(total) - mass(with_word) - mass(total - with_word)) / max(len(labels), 1)


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], len(np.unique(train_labels)))


def make_leaf(labels):
    values, counts = np.unique(labels, return_counts=True)
    return ["leaf", np.argmax(counts)]  # here


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    splittable = np.flatnonzero(data.any(axis=1) & ~data.all(axis=1))
    if depth >= max_depth or labels.min() == labels.max() or len(splittable) == 0:
        return make_leaf(labels)
    feature = splittable[np.argmax(calculate_information_gain(data, labels)[splittable])]
    L, R = np.where(data[feature] == 0)[0], np.where(data[feature] != 0)[0]
    return ["split", feature,
            recursive_tree_train(data[:, L], labels[L], depth + 1, max_depth, num_classes),
            recursive_tree_train(data[:, R], labels[R], depth + 1, max_depth, num_classes)]


def predict_one(x, tree):
    if tree[0] == "leaf":
        return tree[1]
    return predict_one(x, tree[3] if x[tree[1]] else tree[2])


def decision_tree_predict(data, model):
    return np.array([predict_one(data[:, j], model) for j in range(data.shape[1])])
