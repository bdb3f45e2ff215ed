# Wrong from: word
from collections import Counter
from math import log

import numpy as np


class Node:
    def __init__(self, label):
        self.label = label
        self.word = None
        self.children = []


def H(ys):
    return -sum(k / len(ys) * log(k / len(ys)) for k in Counter(ys).values())


def calculate_information_gain(data, labels):
    result = []
    for row in data:
        remainder = 0.0
        for value in (0, 1):
            part = [y for x, y in zip(row, labels) if x == value]
            remainder += len(part) / len(labels) * H(part)
        result.append(H(labels) - remainder)
    return np.array(result)


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], len(set(train_labels)))


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    tally = Counter(sorted(labels))
    node = Node(tally.most_common(1)[0][0])
    if len(tally) == 1 or depth == max_depth:
        return node
    best_word, best_gain = 0, -1.0
    for word, g in enumerate(calculate_information_gain(data, labels)):
        if g > best_gain:
            best_word = word  # here
    sides = [np.flatnonzero(data[best_word] == value) for value in (0, 1)]
    if min(len(s) for s in sides) > 0:
        node.word = best_word
        for s in sides:
            node.children.append(recursive_tree_train(data[:, s], labels[s], depth + 1, max_depth, num_classes))
    return node


def decision_tree_predict(data, model):
    guesses = []
    for doc in data.T:
        node = model
        while node.children:
            node = node.children[int(doc[node.word])]
        guesses.append(node.label)
    return np.array(guesses)
