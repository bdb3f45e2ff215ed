# Wrong from: leaves. The commonest label is sought by max over (label, count) pairs, which gives the largest label present.
from collections import Counter, namedtuple

import numpy as np
from scipy.sparse import csc_matrix
from scipy.special import xlogy


def calculate_information_gain(data, labels):
    def spread(counts):
        return xlogy(counts.sum(0), counts.sum(0)) - xlogy(counts, counts).sum(0)

    classes, sizes = np.unique(labels, return_counts=True)
    held = np.array([data @ (labels == c).astype(float) for c in classes])
    return (spread(sizes) - spread(held) - spread(sizes[:, None] - held)) / len(labels)


Node = namedtuple("Node", "word absent present answer")


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(csc_matrix(train_data), train_labels, 0, params["max_depth"], len(set(train_labels)))


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    tally = Counter(labels.tolist())
    if len(tally) > 1 and depth < max_depth:
        w = int(np.argmax(calculate_information_gain(data, labels)))
        row = csc_matrix(data)[w].toarray().ravel()
        no, yes = np.where(row == 0)[0], np.where(row != 0)[0]
        if len(no) and len(yes):
            absent = recursive_tree_train(data[:, no], labels[no], depth + 1, max_depth, num_classes)
            present = recursive_tree_train(data[:, yes], labels[yes], depth + 1, max_depth, num_classes)
            return Node(w, absent, present, None)
    label, _ = max(tally.items())  # here
    return Node(None, None, None, label)


def decision_tree_predict(data, model):
    data = csc_matrix(data).tocsr()
    result = np.zeros(data.shape[1], dtype=int)
    todo = [(model, np.arange(data.shape[1]))]
    while todo:
        node, docs = todo.pop()
        if node.word is None:
            result[docs] = node.answer
        else:
            holds = data[node.word].toarray().ravel()[docs] != 0
            todo += [(node.absent, docs[~holds]), (node.present, docs[holds])]
    return result
