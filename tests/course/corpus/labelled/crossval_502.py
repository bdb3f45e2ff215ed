# Wrong from: folds
# Right: model = trainer(data[:, rest], labels[rest], params)
import numpy as np
from scipy import sparse


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    data = sparse.csc_array(all_data) if sparse.issparse(all_data) else np.array(all_data)
    labels = np.ravel(all_labels)
    n = labels.size
    fold_of = np.arange(n) % folds
    scores, models = np.zeros(folds), []
    for f in range(folds):
        held = np.flatnonzero(fold_of == f)
        rest = np.flatnonzero(fold_of != f)
        model = trainer(data[:, rest], labels[:len(rest)], params)  # here
        scores[f] = (predictor(data[:, held], model) == labels[held]).mean()
        models.append(model)
    return Score(scores.mean(), models)


class Score(float):
    def __new__(cls, accuracy, models=()):
        return super().__new__(cls, accuracy)

    def __init__(self, accuracy, models=()):
        self.models = list(models)

    def __iter__(self):
        return iter((float(self), self.models))
