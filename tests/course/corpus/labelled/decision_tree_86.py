# Wrong from: other. The walk tests the root's word at every node instead of the node's own.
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
    num_classes = int(train_labels.max()) + 1
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], num_classes)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    values, freq = np.unique(labels, return_counts=True)
    leaf = {"is_leaf": True, "class": values[freq.argmax()]}
    if values.size == 1 or depth >= max_depth:
        return leaf
    split = int(np.argmax(calculate_information_gain(data, labels)))
    column = csc_matrix(data)[split].toarray().ravel().astype(bool)
    node = {"is_leaf": False, "split": split}
    for name, keep in (("no", ~column), ("yes", column)):
        if not keep.any():
            return leaf
        node[name] = recursive_tree_train(data[:, keep], labels[keep], depth + 1, max_depth, num_classes)
    return node


def decision_tree_predict(data, model):
    data = csc_matrix(data).toarray()
    labels = np.empty(data.shape[1], dtype=int)
    for j in range(len(labels)):
        cur = model
        while not cur["is_leaf"]:
            cur = cur["yes"] if data[model["split"], j] else cur["no"]  # here
        labels[j] = cur["class"]
    return labels
