# Wrong from: mean
# Right: return Score(np.mean(history), model_list)
import numpy as np
from scipy import sparse


def columns(matrix, idx):
    if sparse.issparse(matrix):
        return matrix.tocsc()[:, idx]
    return np.asarray(matrix)[:, idx]


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    truth = np.ravel(all_labels)
    group = np.arange(truth.size) * folds // truth.size
    history, model_list = [], []
    for g in range(folds):
        inside, outside = np.where(group == g)[0], np.where(group != g)[0]
        model = trainer(columns(all_data, outside), truth[outside], params)
        hits = predictor(columns(all_data, inside), model) == truth[inside]
        accuracy = np.count_nonzero(hits) / inside.size
        history.append(accuracy)
        model_list.append(model)
    return Score(np.mean(accuracy), model_list)  # here


class Score(float):
    def __new__(cls, accuracy, models=()):
        return super().__new__(cls, accuracy)

    def __init__(self, accuracy, models=()):
        self.models = list(models)

    def __iter__(self):
        return iter((float(self), self.models))
