# Wrong from: gains. The gains are worked out for the commonest class against the rest, instead of for all the labels.
import numpy as np
from scipy.special import entr


def calculate_information_gain(data, labels):
    x, n = data.astype(float), len(labels)
    gain = entr(x.sum(axis=1) / n) + entr((1 - x).sum(axis=1) / n)
    for c in np.unique(labels):
        part = x[:, labels == c]
        gain += entr(part.shape[1] / n) - entr(part.sum(axis=1) / n) - entr((1 - part).sum(axis=1) / n)
    return gain


def decision_tree_train(train_data, train_labels, params):
    num_classes = int(train_labels.max()) + 1
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], num_classes)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    node = {"label": max(range(num_classes), key=lambda c: np.sum(labels == c)), "word": None}
    agrees = labels == node["label"]
    if agrees.all() or depth >= max_depth:
        return node
    gain = calculate_information_gain(data, agrees.astype(int))  # here
    word = gain.argmax()
    yes = data[word].astype(bool)
    if 0 < yes.sum() < len(yes):
        node["word"] = word
        node["no"] = recursive_tree_train(data[:, ~yes], labels[~yes], depth + 1, max_depth, num_classes)
        node["yes"] = recursive_tree_train(data[:, yes], labels[yes], depth + 1, max_depth, num_classes)
    return node


def decision_tree_predict(data, model):
    result = np.empty(data.shape[1], dtype=int)
    todo = [(model, np.arange(data.shape[1]))]
    while todo:
        node, docs = todo.pop()
        if node["word"] is None:
            result[docs] = node["label"]
        else:
            yes = data[node["word"], docs] > 0
            todo += [(node["yes"], docs[yes]), (node["no"], docs[~yes])]
    return result
