# Wrong from: folds
# Right: start, stop = k * n // folds, (k + 1) * n // folds
import numpy as np
import scipy.sparse as sp


def get_split(n, folds, k):
    start, stop = k * (n // folds), (k + 1) * (n // folds)  # here
    held = list(range(start, stop))
    rest = list(range(0, start)) + list(range(stop, n))
    return rest, held


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    X = sp.csc_array(all_data) if sp.issparse(all_data) else np.array(all_data)
    y = np.array(all_labels)
    accs, fitted = [], []
    for k in range(folds):
        rest, held = get_split(len(y), folds, k)
        m = trainer(X[:, rest], y[rest], params)
        hits = np.sum(predictor(X[:, held], m) == y[held])
        accs.append(hits / len(held))
        fitted.append(m)
    return Score(sum(accs) / len(accs), fitted)


class Score(float):
    def __new__(cls, accuracy, models=()):
        return super().__new__(cls, accuracy)

    def __init__(self, accuracy, models=()):
        self.models = list(models)

    def __iter__(self):
        return iter((float(self), self.models))
