# Wrong from: leaves. The count of labels at a node stops one class short, so the last class can never be a leaf's label.
import numpy as np
from scipy import sparse, special


def unpack(data):
    return (data.toarray() if sparse.issparse(data) else np.asarray(data)).astype(int)


def calculate_information_gain(data, labels):
    X, n = unpack(data), labels.size
    gain = special.entr(X.sum(axis=1) / n) + special.entr((n - X.sum(axis=1)) / n)
    for c in np.unique(labels):
        size, held = np.sum(labels == c), X[:, labels == c].sum(axis=1)
        gain += special.entr(size / n) - special.entr(held / n) - special.entr((size - held) / n)
    return gain


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], int(train_labels.max()) + 1)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    data = unpack(data)
    if len(set(labels)) > 1 and depth < max_depth:
        gains = list(calculate_information_gain(data, labels))
        split = gains.index(max(gains))
        yes = data[split, :] > 0
        no = np.logical_not(yes)
        if yes.any() and no.any():
            return {
                "split": split,
                "no": recursive_tree_train(data[:, no], labels[no], depth + 1, max_depth, num_classes),
                "yes": recursive_tree_train(data[:, yes], labels[yes], depth + 1, max_depth, num_classes),
            }
    histogram = np.zeros(num_classes)
    for c in range(0, num_classes - 1):  # here
        histogram[c] = np.count_nonzero(labels == c)
    return {"class": histogram.argmax()}


def decision_tree_predict(data, model):
    data = unpack(data)
    labels = np.zeros(data.shape[1], dtype=int)
    if "class" in model:
        return labels + model["class"]
    yes = data[model["split"], :] > 0
    labels[yes] = decision_tree_predict(data[:, yes], model["yes"])
    labels[~yes] = decision_tree_predict(data[:, ~yes], model["no"])
    return labels
