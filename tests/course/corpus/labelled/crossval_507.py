# Wrong from: accuracies
# Right: return len(matches[0]) / len(actual)
import numpy as np
from scipy import sparse


def accuracy(predicted, actual):
    matches = np.where(np.asarray(predicted) == actual)
    return len(matches) / len(actual)  # here


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    A = sparse.csc_matrix(all_data) if sparse.issparse(all_data) else np.asarray(all_data)
    b = np.ravel(all_labels)
    edges = [len(b) * k // folds for k in range(folds + 1)]
    models, acc = [], []
    for lo, hi in zip(edges, edges[1:]):
        keep = np.r_[0:lo, hi:len(b)]
        m = trainer(A[:, keep], b[keep], params)
        models.append(m)
        acc.append(accuracy(predictor(A[:, lo:hi], m), b[lo:hi]))
    return Score(np.mean(acc), models)


class Score(float):
    def __new__(cls, accuracy, models=()):
        return super().__new__(cls, accuracy)

    def __init__(self, accuracy, models=()):
        self.models = list(models)

    def __iter__(self):
        return iter((float(self), self.models))
