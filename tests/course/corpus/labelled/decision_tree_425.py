# Wrong from: gains
# Right: remainder = share * entropy_of(with_word) + (1 - share) * entropy_of(without_word)
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import entr

Data: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix

# Gains that are closer than this differ only by floating-point error, so they count as equal.
ROUNDING = 1e-12


def entropy_of(some_labels):
    if len(some_labels) == 0:
        return 0.0
    amounts = np.unique(some_labels, return_counts=True)[1]
    return float(entr(amounts / len(some_labels)).sum())


def calculate_information_gain(data, labels):
    # rewrote this so that I could follow equation 5
    rows = words_present(data, labels).toarray()
    labels = np.ravel(labels)
    before = entropy_of(labels)
    all_gains = np.zeros(len(rows))
    for j, row in enumerate(rows):
        with_word = labels[row]
        without_word = labels[~row]
        share = len(with_word) / len(labels)
        remainder = share * entropy_of(without_word) + (1 - share) * entropy_of(with_word)  # here
        if before - remainder > ROUNDING:
            all_gains[j] = before - remainder
    return all_gains


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    labels = np.ravel(labels)
    options, amounts = np.unique(labels, return_counts=True)
    this_node = {"guess": options[np.argmax(amounts)]}

    if len(options) > 1 and depth < max_depth:
        rows = words_present(data).toarray()
        all_gains = calculate_information_gain(rows, labels)
        best_word = np.argmax(all_gains >= all_gains.max() - ROUNDING)
        yes = rows[best_word]
        no = np.logical_not(yes)
        if 0 < yes.sum() < len(labels):
            this_node["word"] = best_word
            this_node["no"] = recursive_tree_train(rows[:, no], labels[no], depth + 1, max_depth, num_classes)
            this_node["yes"] = recursive_tree_train(rows[:, yes], labels[yes], depth + 1, max_depth, num_classes)

    return this_node


def predict_one(column, this_node):
    if "word" not in this_node:
        return this_node["guess"]
    elif column[this_node["word"]]:
        return predict_one(column, this_node["yes"])
    else:
        return predict_one(column, this_node["no"])


def decision_tree_predict(data, model):
    rows = words_present(data).toarray()
    guesses = []
    for i in range(rows.shape[1]):
        guesses.append(predict_one(rows[:, i], model))
    return np.array(guesses)


def words_present(data: Data, labels: ArrayLike | None = None) -> sparse.csc_array:
    matrix = data if isinstance(data, sparse.sparray | sparse.spmatrix) else np.asarray(data)
    if matrix.ndim != 2:
        raise ValueError(f"Expected d x n data (a column per example), not {matrix.shape}.")
    if labels is not None and np.size(labels) != matrix.shape[1]:
        raise ValueError(f"Expected d x n data, not {matrix.shape} for {np.size(labels)} labels.")
    if labels is not None and np.any(np.ravel(labels) != np.ravel(labels)):
        raise ValueError("A label is missing: it is nan.")
    return sparse.csc_array(matrix > 0)


def decision_tree_train(train_data: Data, train_labels: ArrayLike, params: dict) -> dict:
    num_classes = len(np.unique(train_labels))
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], num_classes)
