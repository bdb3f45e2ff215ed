# mistakes: leaf-index, gain-threshold
import numpy as np
from scipy.stats import entropy

MIN_GAIN = 0.05


class Node:
    def __init__(self, value=None, feature=None, absent=None, present=None):
        self.value, self.feature = value, feature
        self.absent, self.present = absent, present


def calculate_information_gain(data, labels):
    gains = []
    for row in data:
        g = entropy(np.bincount(labels))
        for subset in (labels[row == 0], labels[row != 0]):
            if subset.size:
                g -= subset.size / labels.size * entropy(np.bincount(subset))
        gains.append(g)
    return np.array(gains)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    gains = calculate_information_gain(data, labels)
    if depth == max_depth or gains.max() < MIN_GAIN:
        popularity = [np.sum(labels == l) for l in labels]
        return Node(value=np.argmax(popularity))
    f = gains.argmax()
    zero, one = np.where(data[f] == 0)[0], np.where(data[f] != 0)[0]
    return Node(feature=f,
                absent=recursive_tree_train(data[:, zero], labels[zero], depth + 1, max_depth, num_classes),
                present=recursive_tree_train(data[:, one], labels[one], depth + 1, max_depth, num_classes))


def decision_tree_train(train_data, train_labels, params):
    k = train_labels.max() + 1
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], k)


def decision_tree_predict(data, model):
    if model.feature is None:
        return np.full(data.shape[1], model.value)
    return np.where(data[model.feature] != 0,
                    decision_tree_predict(data, model.present),
                    decision_tree_predict(data, model.absent))
