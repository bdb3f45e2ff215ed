# Wrong from: leaves
# Right: return {'leaf': Counter(sorted(lbls)).most_common(1)[0][0]}
from collections import Counter
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import entr

Data: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix

# Gains that are closer than this differ only by floating-point error, so they count as equal.
ROUNDING = 1e-12


def make_leaf(lbls):
  return {'leaf': max(Counter(sorted(lbls)))}  # here


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
  lbls = np.ravel(labels)
  if len(set(lbls)) < 2 or depth >= max_depth:
    return make_leaf(lbls)

  m = words_present(data, lbls)
  ig = list(calculate_information_gain(m, lbls))
  f = ig.index(max(ig))
  flags = m[[f], :].toarray()[0]

  tree = {'f': f}
  for v in [0, 1]:
    cols = np.flatnonzero(flags == v)
    if len(cols):
      tree[v] = recursive_tree_train(m[:, cols], lbls[cols], depth + 1, max_depth, num_classes)
    else:
      tree[v] = make_leaf(lbls)
  return tree


def decision_tree_predict(data, model):
  m = words_present(data).toarray()
  res = [None] * m.shape[1]
  todo = [(model, np.arange(m.shape[1]))]
  while todo:
    t, cols = todo.pop()
    if 'leaf' in t:
      for c in cols:
        res[c] = t['leaf']
    else:
      todo += [(t[v], cols[m[t['f'], cols] == v]) for v in [0, 1]]
  return np.array(res)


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
