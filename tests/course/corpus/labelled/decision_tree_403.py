# Wrong from: predictions
# Right: if example[tree["splitWord"]] > 0:
from collections import Counter
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import entr

Data: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix

# Gains that are closer than this differ only by floating-point error, so they count as equal.
ROUNDING = 1e-12


def toDense(data):
    if sparse.issparse(data):
        return data.toarray()
    return np.array(data)


def mostCommon(labels):
    counter = Counter(labels)
    return max(sorted(counter), key=counter.get)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    data = toDense(data)
    labels = np.array(labels)
    if len(set(labels)) == 1:
        return {"answer": labels[0]}
    if depth >= max_depth:
        return {"answer": mostCommon(labels)}

    infoGains = list(calculate_information_gain(data, labels))
    splitWord = infoGains.index(max(infoGains))

    yesCols = []
    noCols = []
    for col in range(len(labels)):
        if data[splitWord][col] > 0:
            yesCols.append(col)
        else:
            noCols.append(col)
    if yesCols == [] or noCols == []:
        return {"answer": mostCommon(labels)}

    noTree = recursive_tree_train(data[:, noCols], labels[noCols], depth + 1, max_depth, num_classes)
    yesTree = recursive_tree_train(data[:, yesCols], labels[yesCols], depth + 1, max_depth, num_classes)
    return {"splitWord": splitWord, "no": noTree, "yes": yesTree}


def predictOne(example, tree):
    if "answer" in tree:
        return tree["answer"]
    if example[tree["splitWord"]] == 1:  # here
        return predictOne(example, tree["yes"])
    else:
        return predictOne(example, tree["no"])


def decision_tree_predict(data, model):
    data = toDense(data)
    results = []
    for col in range(data.shape[1]):
        results.append(predictOne(data[:, col], model))
    return np.array(results)


def calculate_information_gain(data: Data, labels: ArrayLike) -> NDArray:
    present = words_present(data, labels)
    labels = np.ravel(labels)
    in_class = sparse.csc_array(labels[:, None] == np.unique(labels), dtype=int)  # n x K
    class_counts = in_class.sum(axis=0)
    with_word = (present @ in_class).toarray()  # d x K

    # Equation (5): G(Y, X_j) = H(Y) - sum over x_j of Pr(X_j = x_j) H(Y | X_j = x_j).
    gain = _entropy(class_counts)
    for counts in (class_counts - with_word, with_word):  # These have x_j = 0, and then x_j = 1.
        probability = counts.sum(axis=1) / max(len(labels), 1)
        gain = gain - probability * _entropy(counts)
    return np.where(gain > ROUNDING, gain, 0.0)


def _entropy(counts: NDArray) -> NDArray:
    total = np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    return entr(counts / total).sum(axis=-1)  # entr(p) is -p ln p, and 0 where p is 0.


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
