# Wrong from: other. The walk tests the node's word by truthiness, so a node that tests word 0 is taken for a leaf.
import numpy as np


def dense(data):
    return np.asarray(data.toarray() if hasattr(data, "toarray") else data, dtype=bool)


def calculate_information_gain(data, labels):
    def spread(counts):
        total = np.maximum(counts.sum(axis=-1, keepdims=True), 1)
        return -(counts * np.log(np.maximum(counts, 1) / total)).sum(axis=-1)

    onehot = (labels[:, None] == np.unique(labels)).astype(float)
    sizes, held = onehot.sum(axis=0), dense(data) @ onehot
    return (spread(sizes) - spread(held) - spread(sizes - held)) / len(labels)


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], len(np.unique(train_labels)))


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    node = dict(word=None, guess=np.argmax(np.bincount(labels)), absent=None, present=None)
    if depth >= max_depth or (labels == labels[0]).all():
        return node
    table = dense(data)
    top = int(np.argmax(calculate_information_gain(table, labels)))
    mask = table[top]
    if mask.min() == mask.max():
        return node
    node["word"] = top
    for name, part in [("absent", ~mask), ("present", mask)]:
        node[name] = recursive_tree_train(table[:, part], labels[part], depth + 1, max_depth, num_classes)
    return node


def decision_tree_predict(data, model):
    table = dense(data)
    guesses = np.zeros(table.shape[1], dtype=int)
    for i in range(len(guesses)):
        at = model
        while at["word"]:  # here
            at = at["present" if table[at["word"], i] else "absent"]
        guesses[i] = at["guess"]
    return guesses
