# Wrong from: other. Nodes at depth max_depth are still split, so the tree grows one level too deep.
import numpy as np
from scipy.special import entr


def calculate_information_gain(data, labels):
    x, n = data.astype(float), len(labels)
    gain = entr(x.sum(axis=1) / n) + entr((1 - x).sum(axis=1) / n)
    for c in np.unique(labels):
        part = x[:, labels == c]
        gain += entr(part.shape[1] / n) - entr(part.sum(axis=1) / n) - entr((1 - part).sum(axis=1) / n)
    return gain


def decision_tree_train(train_data, train_labels, params):
    num_classes = int(train_labels.max()) + 1
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], num_classes)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    counts = np.bincount(labels, minlength=num_classes)
    if depth <= max_depth and counts.max() < labels.size:  # here
        w = int(calculate_information_gain(data, labels).argmax())
        sides = [data[w] == 0, data[w] == 1]
        if all(s.any() for s in sides):
            kids = [recursive_tree_train(data[:, s], labels[s], depth + 1, max_depth, num_classes) for s in sides]
            return (w, kids[0], kids[1])
    return int(counts.argmax())


def decision_tree_predict(data, model):
    if not isinstance(model, tuple):
        return np.full(data.shape[1], model)
    w, without, holding = model
    return np.where(data[w], decision_tree_predict(data, holding), decision_tree_predict(data, without))
