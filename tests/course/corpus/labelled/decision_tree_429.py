# Wrong from: stopping
# Right: done = (depth >= max_depth) or (nc == 1)
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import entr

Data: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix

# Gains that are closer than this differ only by floating-point error, so they count as equal.
ROUNDING = 1e-12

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

def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    A = words_present(data).toarray()
    b = np.array(labels).reshape(-1)
    cl = np.unique(b)
    nc = len(cl)
    tot = np.zeros(nc)
    for k in range(nc):
        tot[k] = np.sum(b==cl[k])
    s = {'type':'leaf', 'val':cl[np.argmax(tot)]}

    # base case
    done = (depth >= max_depth-1) or (nc == 1)  # here
    if done: return s

    gain = calculate_information_gain(A,b)
    jmax = np.where(gain==np.max(gain))[0][0]
    r = A[jmax,:]
    if np.min(r)==np.max(r): return s

    s0 = recursive_tree_train(A[:,r==0],b[r==0],depth+1,max_depth,num_classes)
    s1 = recursive_tree_train(A[:,r==1],b[r==1],depth+1,max_depth,num_classes)
    return {'type':'branch', 'j':jmax, 's0':s0, 's1':s1}

def evaltree(A, s):
    if s['type']=='leaf':
        return np.full(A.shape[1],s['val'])
    return np.where(A[s['j'],:],evaltree(A,s['s1']),evaltree(A,s['s0']))

def decision_tree_predict(data, model):
    return evaltree(words_present(data).toarray(),model)
