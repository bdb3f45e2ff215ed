# Wrong from: leaves
import numpy as np
from scipy.special import xlogy


def calculate_information_gain(data, labels):
    x = data.astype(float)
    d, n = x.shape
    n_on = x.sum(axis=1)
    n_off = n - n_on
    info = np.zeros(d)
    for c in np.unique(labels):
        n_c = np.sum(labels == c)
        c_on = x[:, labels == c].sum(axis=1)
        c_off = n_c - c_on
        info -= xlogy(n_c / n, n_c / n)
        info += xlogy(c_on / n, c_on / np.maximum(n_on, 1))
        info += xlogy(c_off / n, c_off / np.maximum(n_off, 1))
    return info


def decision_tree_train(train_data, train_labels, params):
    num_classes = len(np.unique(train_labels))
    return recursive_tree_train(train_data, train_labels, 1, params["max_depth"], num_classes)  # here


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    mode = int(np.argmax(np.bincount(labels)))
    if depth >= max_depth or np.all(labels == mode):
        return {"label": mode}
    info = calculate_information_gain(data, labels)
    feature = np.argsort(-info, kind="stable")[0]
    yes = data[feature, :].astype(bool)
    if yes.sum() in (0, len(labels)):
        return {"label": mode}
    absent = recursive_tree_train(data[:, ~yes], labels[~yes], depth + 1, max_depth, num_classes)
    present = recursive_tree_train(data[:, yes], labels[yes], depth + 1, max_depth, num_classes)
    return {"feature": feature, "absent": absent, "present": present}


def decision_tree_predict(data, model):
    if "label" in model:
        return np.full(data.shape[1], model["label"])
    yes = data[model["feature"], :].astype(bool)
    no_side = decision_tree_predict(data[:, ~yes], model["absent"])
    yes_side = decision_tree_predict(data[:, yes], model["present"])
    merged = np.zeros(data.shape[1], dtype=int)
    merged[np.r_[np.flatnonzero(~yes), np.flatnonzero(yes)]] = np.r_[no_side, yes_side]
    return merged
