# Wrong from: gains. The labels are cast to bool along with the data, so the gains only tell class 0 from the rest.
import numpy as np
from scipy.sparse import csc_matrix
from scipy.special import xlogy


def calculate_information_gain(data, labels):
    def spread(counts):
        return xlogy(counts.sum(0), counts.sum(0)) - xlogy(counts, counts).sum(0)

    classes, sizes = np.unique(labels, return_counts=True)
    held = np.array([data @ (labels == c).astype(float) for c in classes])
    return (spread(sizes) - spread(held) - spread(sizes[:, None] - held)) / len(labels)


def decision_tree_train(train_data, train_labels, params):
    k = len(np.unique(train_labels))
    return recursive_tree_train(csc_matrix(train_data).toarray(), train_labels, 0, params["max_depth"], k)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    majority = int(np.bincount(labels).argmax())
    if depth == max_depth or np.all(labels == majority):
        return majority
    word = np.argmax(calculate_information_gain(data.astype(bool), labels.astype(bool)))  # here
    sides = [np.flatnonzero(data[word] == v) for v in (0, 1)]
    if min(map(len, sides)) == 0:
        return majority
    return word, [recursive_tree_train(data[:, s], labels[s], depth + 1, max_depth, num_classes) for s in sides]


def walk(doc, node):
    return walk(doc, node[1][int(doc[node[0]])]) if isinstance(node, tuple) else node


def decision_tree_predict(data, model):
    return np.array([walk(doc, model) for doc in csc_matrix(data).toarray().T])
