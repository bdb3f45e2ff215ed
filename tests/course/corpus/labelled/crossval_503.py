# Wrong from: folds
# Right: train_idx = [j for j in range(n) if j < start or j >= stop]
import numpy as np
from scipy import sparse


def columns(matrix, idx):
    if sparse.issparse(matrix):
        return matrix.tocsc()[:, idx]
    return np.asarray(matrix)[:, idx]


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    y = np.ravel(all_labels)
    n = len(y)
    trained, results = [], []
    for i in range(folds):
        start, stop = i * n // folds, (i + 1) * n // folds
        val_idx = list(range(start, stop))
        train_idx = [j for j in range(n) if j < start or j > stop]  # here
        clf = trainer(columns(all_data, train_idx), y[train_idx], params)
        guesses = predictor(columns(all_data, val_idx), clf)
        results.append(np.sum(guesses == y[val_idx]) / len(val_idx))
        trained.append(clf)
    return Score(sum(results) / folds, trained)


class Score(float):
    def __new__(cls, accuracy, models=()):
        return super().__new__(cls, accuracy)

    def __init__(self, accuracy, models=()):
        self.models = list(models)

    def __iter__(self):
        return iter((float(self), self.models))
