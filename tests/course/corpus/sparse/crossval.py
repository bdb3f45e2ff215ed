"""Sparse matrices only: blocks side by side, of which the last takes what is left over."""
import numpy as np
from scipy.sparse import hstack

def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    data, n = all_data.tocsc(), len(all_labels)
    edges, scores = [i * (n // folds) for i in range(folds)] + [n], []
    for a, b in zip(edges, edges[1:]):
        model = trainer(hstack([data[:, :a], data[:, b:]]), np.r_[all_labels[:a], all_labels[b:]], params)
        scores.append(np.mean(predictor(data[:, a:b], model) == all_labels[a:b]))
    return float(np.mean(scores))
