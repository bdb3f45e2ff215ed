import numpy as np
from scipy.sparse import issparse
from scipy.special import entr

# the tree is a flat list of rules: ({word: value, ...}, label)

def dense(data):
    return (data.toarray() if issparse(data) else np.asarray(data)) != 0

def calculate_information_gain(data, labels):
    # G = H(X) + H(Y) - H(X, Y)
    B = dense(data) * 1.0
    Y = np.equal.outer(labels, np.unique(labels)) * 1.0
    joint = np.stack([(1 - B) @ Y, B @ Y], axis=1) / len(labels)
    return entr(joint.sum(2)).sum(1) + entr(Y.mean(0)).sum() - entr(joint).sum((1, 2))

def decision_tree_train(train_data, train_labels, params):
    labels = np.asarray(train_labels)
    return recursive_tree_train(train_data, labels, 0, params["max_depth"], len(set(labels)))

def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    B = dense(data)
    usable = np.flatnonzero(B.any(1) & ~B.all(1))
    if depth >= max_depth or (labels == labels[0]).all() or not len(usable):
        return [({}, max(sorted(set(labels)), key=list(labels).count))]
    w = usable[calculate_information_gain(B[usable], labels).argmax()]
    return [({w: v, **tests}, answer)
            for v in (False, True)
            for tests, answer in recursive_tree_train(B[:, B[w] == v], labels[B[w] == v],
                                                      depth + 1, max_depth, num_classes)]

def decision_tree_predict(data, model):
    B = dense(data)
    total = 0
    for tests, answer in model:
        fires = np.ones(B.shape[1], dtype=bool)
        for w, v in tests.items():
            fires &= B[w] == v
        total = total + answer * fires     # exactly one rule fires per column
    return total
