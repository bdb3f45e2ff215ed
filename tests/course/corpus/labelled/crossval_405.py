# Wrong from: stopping
# Right: for fold in range(1, folds + 1):
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse


def _run_fold(trainer, predictor, data, labels, validation, params):
    training = np.setdiff1d(np.arange(labels.size), validation)
    model = trainer(data[:, training], labels[training], params)
    predicted = np.asarray(predictor(data[:, validation], model))
    return np.count_nonzero(predicted == labels[validation]) / validation.size, model


def cross_validate(
    trainer: Callable,
    predictor: Callable,
    all_data,
    all_labels: ArrayLike,
    folds: int,
    params: object,
) -> "Score":
    data = sparse.csc_array(all_data) if sparse.issparse(all_data) else np.asarray(all_data)
    labels = np.asarray(all_labels)

    # the first few folds take one leftover example each
    base, leftover = divmod(labels.size, folds)
    edges = np.cumsum([0] + [base + 1] * leftover + [base] * (folds - leftover))

    results = []
    for fold in range(1, folds):  # here
        validation = np.arange(edges[fold - 1], edges[fold])
        results.append(_run_fold(trainer, predictor, data, labels, validation, params))

    return Score(np.mean([r[0] for r in results]), [r[1] for r in results])


class Score(float):
    def __new__(cls, accuracy, models=()):
        return super().__new__(cls, accuracy)

    def __init__(self, accuracy, models=()):
        self.models = list(models)

    def __iter__(self):
        return iter((float(self), self.models))
