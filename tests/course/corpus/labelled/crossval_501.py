# Wrong from: folds
# Right: train = np.concatenate(chunks[:k] + chunks[k + 1:])
import numpy as np
from scipy import sparse


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    X = all_data.tocsc() if sparse.issparse(all_data) else np.asarray(all_data)
    y = np.ravel(all_labels)
    chunks = np.array_split(np.arange(len(y)), folds)
    models, accs = [], []
    for k, test in enumerate(chunks):
        train = np.concatenate(chunks[:k] + chunks[k:])  # here
        models.append(trainer(X[:, train], y[train], params))
        accs.append(np.mean(predictor(X[:, test], models[-1]) == y[test]))
    return Score(np.mean(accs), models)


class Score(float):
    def __new__(cls, accuracy, models=()):
        return super().__new__(cls, accuracy)

    def __init__(self, accuracy, models=()):
        self.models = list(models)

    def __iter__(self):
        return iter((float(self), self.models))
