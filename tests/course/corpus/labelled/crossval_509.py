# Wrong from: mean
# Right: score = np.mean(scores)
import numpy as np
from scipy import sparse


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    X = all_data.tocsc() if sparse.issparse(all_data) else np.asarray(all_data)
    y = np.ravel(all_labels)

    def run_fold(val):
        fit = np.delete(np.arange(y.size), val)
        model = trainer(X[:, fit], y[fit], params)
        return np.mean(predictor(X[:, val], model) == y[val]), model

    scores, models = zip(*map(run_fold, np.array_split(np.arange(y.size), folds)))
    score = np.max(scores)  # here
    return Score(score, models)


class Score(float):
    def __new__(cls, accuracy, models=()):
        return super().__new__(cls, accuracy)

    def __init__(self, accuracy, models=()):
        self.models = list(models)

    def __iter__(self):
        return iter((float(self), self.models))
