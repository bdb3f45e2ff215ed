"""Boolean arrays only, a class for nodes, and ties broken at random."""
import random
from collections import Counter
import numpy as np
from sklearn.metrics.cluster import contingency_matrix

def calculate_information_gain(data, labels):
    def information(x):
        p = contingency_matrix(x, labels) / len(x)
        return np.sum(p * np.log2(np.where(p > 0, p / np.outer(p.sum(1), p.sum(0)), 1)))
    return np.array([information(x) for x in data])

class Node:
    def __init__(self, data, labels, levels):
        counts = Counter(labels).most_common()
        self.label = random.choice([label for label, n in counts if n == counts[0][1]])
        self.word, useful = None, np.flatnonzero(data.any(1) & ~data.all(1))
        if levels > 0 and len(counts) > 1 and len(useful):
            gain = calculate_information_gain(data[useful], labels)
            self.word = random.choice(useful[np.isclose(gain, gain.max())])
            has = data[self.word]
            self.yes = Node(data[:, has], labels[has], levels - 1)
            self.no = Node(data[:, ~has], labels[~has], levels - 1)

    def __call__(self, x):
        return self.label if self.word is None else (self.yes if x[self.word] else self.no)(x)

def decision_tree_train(train_data, train_labels, params):
    return Node(train_data, train_labels, params["max_depth"])

def decision_tree_predict(data, model):
    return [model(x) for x in data.T]
