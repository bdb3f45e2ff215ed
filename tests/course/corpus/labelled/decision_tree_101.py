# Wrong from: other. The test for an empty side takes the length of the mask, so identical documents with different labels grow an empty child and raise ValueError.
import numpy as np


def calculate_information_gain(data, labels):
    def mass(counts):  # number of documents times their entropy
        return -(counts * np.log(np.maximum(counts, 1) / np.maximum(counts.sum(axis=-1, keepdims=True), 1))).sum(axis=-1)

    onehot = (labels[:, None] == np.unique(labels)).astype(float)
    total, with_word = onehot.sum(axis=0), data @ onehot
    return (mass(total) - mass(with_word) - mass(total - with_word)) / max(len(labels), 1)


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], len(np.unique(train_labels)))


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    majority = np.bincount(labels).argmax()
    if depth >= max_depth or len(set(labels)) == 1:
        return {"prediction": majority}
    word = np.argmax(calculate_information_gain(data, labels))
    has = data[word] != 0
    if len(has) == 0 or len(~has) == 0:  # here
        return {"prediction": majority}
    left = recursive_tree_train(data[:, ~has], labels[~has], depth + 1, max_depth, num_classes)
    right = recursive_tree_train(data[:, has], labels[has], depth + 1, max_depth, num_classes)
    return {"test": word, "left": left, "right": right}


def decision_tree_predict(data, model):
    out = np.zeros(data.shape[1], dtype=int)
    for i in range(len(out)):
        node = model
        while "prediction" not in node:
            node = node["right"] if data[node["test"], i] else node["left"]
        out[i] = node["prediction"]
    return out
