# Wrong from: mean
# Right: total += acc
import numpy as np
from scipy.sparse import issparse

def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    D = all_data.tocsc() if issparse(all_data) else np.asarray(all_data)
    L = np.ravel(all_labels)
    which = np.sort(np.arange(L.size) % folds)
    total = 0.0
    ms = []
    f = 0
    while f < folds:
        te = np.flatnonzero(which == f)
        tr = np.flatnonzero(which != f)
        ms.append(trainer(D[:, tr], L[tr], params))
        acc = (L[te] == predictor(D[:, te], ms[-1])).mean()
        total = acc  # here
        f += 1
    return Score(total/folds, ms)


class Score(float):
    def __new__(cls, accuracy, models=()):
        return super().__new__(cls, accuracy)

    def __init__(self, accuracy, models=()):
        self.models = list(models)

    def __iter__(self):
        return iter((float(self), self.models))
