# Wrong from: gains. The gains are worked out on the labels after np.sort, so they no longer line up with the documents.
import numpy as np


def dense(data):
    return np.asarray(data.toarray() if hasattr(data, "toarray") else data, dtype=bool)


def calculate_information_gain(data, labels):
    def spread(counts):
        total = np.maximum(counts.sum(axis=-1, keepdims=True), 1)
        return -(counts * np.log(np.maximum(counts, 1) / total)).sum(axis=-1)

    onehot = (labels[:, None] == np.unique(labels)).astype(float)
    sizes, held = onehot.sum(axis=0), dense(data) @ onehot
    return (spread(sizes) - spread(held) - spread(sizes - held)) / len(labels)


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], len(np.unique(train_labels)))


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    data = dense(data)
    y = np.sort(labels)
    leaf = {"prediction": np.bincount(y).argmax()}
    if y[0] == y[-1] or depth >= max_depth:
        return leaf
    word = np.argmax(calculate_information_gain(data, y))  # here
    has = data[word]
    if has.all() or not has.any():
        return leaf
    left = recursive_tree_train(data[:, ~has], labels[~has], depth + 1, max_depth, num_classes)
    right = recursive_tree_train(data[:, has], labels[has], depth + 1, max_depth, num_classes)
    return {"test": word, "left": left, "right": right}


def decision_tree_predict(data, model):
    out = []
    for doc in dense(data).T:
        node = model
        while "test" in node:
            node = node["right"] if doc[node["test"]] else node["left"]
        out.append(node["prediction"])
    return np.array(out)
