# mistakes: gini, leaf-index
import numpy as np
from scipy import sparse


def impurity(table):
    tot = np.maximum(table.sum(axis=0), 1)
    frac = table / tot
    return (frac * (1 - frac)).sum(axis=0)


def calculate_information_gain(data, labels):
    data = sparse.csr_matrix(data, dtype=float)
    kinds = np.unique(labels)
    whole = np.array([[np.sum(labels == k)] for k in kinds])
    yes = np.array([data.dot((labels == k) * 1.0) for k in kinds])
    share = yes.sum(axis=0) / labels.size
    return impurity(whole) - share * impurity(yes) - (1 - share) * impurity(whole - yes)


def decision_tree_train(train_data, train_labels, params):
    num_classes = np.unique(train_labels).size
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], num_classes)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    data = sparse.csr_matrix(data)
    ls = labels.tolist()
    votes = [ls.count(v) for v in ls]
    if depth < max_depth and max(votes) < len(ls):
        word = int(calculate_information_gain(data, labels).argmax())
        row = data[word].toarray()[0]
        sides = [np.flatnonzero(row == 0), np.flatnonzero(row != 0)]
        if min(map(len, sides)) > 0:
            kids = [recursive_tree_train(data[:, s], labels[s], depth + 1, max_depth, num_classes) for s in sides]
            return (word, kids[0], kids[1])
    return votes.index(max(votes))


def walk(x, t):
    if type(t) != tuple:
        return t
    return walk(x, t[2] if x[t[0]] else t[1])


def decision_tree_predict(data, model):
    return np.array([walk(x, model) for x in sparse.csr_matrix(data).toarray().T])
