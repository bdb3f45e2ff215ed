# mistakes: leaf-index, depth-off-by-one
from collections import Counter
import numpy as np
from scipy.sparse import issparse
from scipy.special import entr

def as_array(m):
    return (m.toarray() if issparse(m) else np.asarray(m)).astype(bool)

def calculate_information_gain(data, labels):
    n = len(labels)
    Y = (labels[:, None] == np.unique(labels)).astype(float)
    yes = as_array(data) @ Y / n
    no = np.maximum(Y.mean(0) - yes, 0)
    cond = entr(yes).sum(1) + entr(no).sum(1) - entr(yes.sum(1)) - entr(no.sum(1))
    return entr(Y.mean(0)).sum() - cond

def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], len(set(train_labels)))

def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    data = as_array(data)
    tally = list(Counter(labels).values())
    if len(tally) > 1 and depth <= max_depth:
        word = int(calculate_information_gain(data, labels).argmax())
        sides = (~data[word], data[word])
        if all(s.any() for s in sides):
            kids = [recursive_tree_train(data[:, s], labels[s], depth + 1, max_depth, num_classes) for s in sides]
            return (word, kids[0], kids[1])
    return tally.index(max(tally))

def classify(x, t):
    if not isinstance(t, tuple):
        return t
    return classify(x, t[2] if x[t[0]] else t[1])

def decision_tree_predict(data, model):
    return np.array([classify(x, model) for x in as_array(data).T])
