# Wrong from: mean
# Right: return Score(total / folds, models)
import numpy as np
from scipy import sparse


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    data = all_data.tocsc() if sparse.issparse(all_data) else np.array(all_data)
    targets = np.ravel(all_labels)
    n = len(targets)
    models = []
    total = 0.0
    for fold in range(folds):
        test = [i for i in range(n) if i % folds == fold]
        train = [i for i in range(n) if i % folds != fold]
        models.append(trainer(data[:, train], targets[train], params))
        acc = np.mean(predictor(data[:, test], models[fold]) == targets[test])
        total += acc
    return Score(total / fold, models)  # here


class Score(float):
    def __new__(cls, accuracy, models=()):
        return super().__new__(cls, accuracy)

    def __init__(self, accuracy, models=()):
        self.models = list(models)

    def __iter__(self):
        return iter((float(self), self.models))
