# Wrong from: predictions
# Right: fold_acc.append(np.mean(predictor(X[:, te], model) == y[te]))
import numpy as np
from scipy import sparse


def make_splits(n, k):
    order = np.arange(n)
    for part in np.array_split(order, k):
        yield np.delete(order, part), part


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    X = all_data.tocsr() if sparse.issparse(all_data) else np.asarray(all_data)
    y = np.ravel(all_labels)
    splits = list(make_splits(y.size, folds))
    models = [trainer(X[:, tr], y[tr], params) for tr, te in splits]
    fold_acc = []
    for model, (tr, te) in zip(models, splits):
        fold_acc.append(np.mean(predictor(X[:, te], models[-1]) == y[te]))  # here
    return Score(np.mean(fold_acc), models)


class Score(float):
    def __new__(cls, accuracy, models=()):
        return super().__new__(cls, accuracy)

    def __init__(self, accuracy, models=()):
        self.models = list(models)

    def __iter__(self):
        return iter((float(self), self.models))
