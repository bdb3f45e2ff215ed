# Wrong from: folds
# Right: train_idx = np.concatenate(chunks[:k] + chunks[k + 1:])
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

Data: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix


def cross_validate(
    trainer: Callable,
    predictor: Callable,
    all_data: Data,
    all_labels: ArrayLike,
    folds: int,
    params: object,
) -> "Score":
    X = sparse.csc_array(all_data) if sparse.issparse(all_data) else np.asarray(all_data)
    y = np.ravel(all_labels)
    chunks = np.array_split(np.arange(y.size), folds)

    def run_fold(k: int) -> tuple[float, object]:
        train_idx = np.concatenate(chunks[:k] + chunks[k:])  # here
        fitted = trainer(X[:, train_idx], y[train_idx], params)
        return np.mean(predictor(X[:, chunks[k]], fitted) == y[chunks[k]]), fitted

    accuracies, fitted_models = zip(*map(run_fold, range(folds)))
    return Score(np.mean(accuracies), fitted_models)


class Score(float):
    def __new__(cls, accuracy: float, models: Iterable[object] = ()) -> "Score":
        return super().__new__(cls, accuracy)  # A float's value is fixed before __init__.

    def __init__(self, accuracy: float, models: Iterable[object] = ()) -> None:
        self.models = list(models)

    def __iter__(self) -> Iterator[float | list[object]]:
        return iter((float(self), self.models))
