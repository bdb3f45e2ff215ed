# Wrong from: leaves
import numpy as np
from scipy.sparse import issparse
from scipy.special import entr


def as_bool(data):
    if issparse(data):
        data = data.toarray()
    return data > 0


def calculate_information_gain(data, labels):
    X = as_bool(data).astype(float)
    Y = (labels[:, None] == np.unique(labels)).astype(float)
    n = len(labels)
    gain = np.full(X.shape[0], entr(Y.mean(axis=0)).sum())
    for table in (X @ Y, (1 - X) @ Y):
        size = table.sum(axis=1)
        gain -= size / n * entr(table / np.maximum(size, 1)[:, None]).sum(axis=1)
    return np.maximum(gain, 0)


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], len(set(train_labels)))


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    data = as_bool(data)
    present, counts = np.unique(labels, return_counts=True)
    node = {"label": np.argmax(counts)}  # here
    if depth < max_depth and present.size > 1:
        word = calculate_information_gain(data, labels).argmax()
        if 0 < data[word].sum() < labels.size:
            node["word"] = word
            node["children"] = [
                recursive_tree_train(data[:, m], labels[m], depth + 1, max_depth, num_classes)
                for m in (~data[word], data[word])
            ]
    return node


def predict_one(x, node):
    if "word" not in node:
        return node["label"]
    return predict_one(x, node["children"][int(x[node["word"]])])


def decision_tree_predict(data, model):
    return np.array([predict_one(x, model) for x in as_bool(data).T])
