"""A recursive tree with gains in bits, whose ties go to the last word and the highest label."""

import numpy as np


def entropy(labels):
    p = np.unique(labels, return_counts=True)[1] / len(labels)
    return -(p * np.log2(p)).sum()


def calculate_information_gain(data, labels):
    after = [sum(side.mean() * entropy(labels[side]) for side in (x, ~x)) for x in data > 0]
    return entropy(labels) - np.array(after)


def decision_tree_train(train_data, train_labels, params):
    num_classes = len(np.unique(train_labels))
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], num_classes)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    leaf = {"label": max(sorted(set(labels), reverse=True), key=list(labels).count)}
    if depth >= max_depth or len(set(labels)) == 1:
        return leaf
    gain = calculate_information_gain(data, labels)
    word = len(gain) - 1 - gain[::-1].argmax()
    has = data[word] > 0
    if has.all() or not has.any():
        return leaf
    yes, no = (
        recursive_tree_train(data[:, side], labels[side], depth + 1, max_depth, num_classes)
        for side in (has, ~has)
    )
    return {"word": word, "yes": yes, "no": no}


def decision_tree_predict(data, model):
    labels = []
    for x in data.T:
        node = model
        while "word" in node:
            node = node["yes"] if x[node["word"]] else node["no"]
        labels.append(node["label"])
    return np.array(labels)
