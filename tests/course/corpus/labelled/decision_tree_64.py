# Wrong from: word. The words are ranked by gain and the one at position depth is taken, as if the higher ones had been used already.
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
    num_classes = np.unique(train_labels).size
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], num_classes)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    X = dense(data)
    votes = [np.sum(labels == c) for c in range(num_classes)]
    tree = {"leaf": True, "label": int(np.argmax(votes))}
    if depth == max_depth or max(votes) == len(labels):
        return tree
    ranking = np.argsort(-calculate_information_gain(X, labels), kind="stable")
    feature = ranking[depth]  # here
    if 0 < X[feature].sum() < len(labels):
        tree.update(leaf=False, feature=feature)
        for value in (False, True):
            keep = X[feature] == value
            tree[value] = recursive_tree_train(X[:, keep], labels[keep], depth + 1, max_depth, num_classes)
    return tree


def decision_tree_predict(data, model):
    X = dense(data)
    result = np.empty(X.shape[1], dtype=int)
    todo = [(model, np.arange(X.shape[1]))]
    while todo:
        tree, cols = todo.pop()
        if tree["leaf"]:
            result[cols] = tree["label"]
        else:
            todo += [(tree[v], cols[X[tree["feature"], cols] == v]) for v in (False, True)]
    return result
