# Wrong from: folds
# Right: yield (where >= lo) & (where < hi)
from collections.abc import Iterable, Iterator

import numpy as np
from scipy.sparse import csc_matrix, issparse


class Score(float):
    """The mean accuracy, to be used as the plain float that the handout asks for.

    The course's own notebooks also unpack it, as `score, models = cross_validate(...)`.
    """

    def __new__(cls, accuracy: float, models: Iterable[object] = ()) -> "Score":
        return super().__new__(cls, accuracy)  # A float's value is fixed before __init__.

    def __init__(self, accuracy: float, models: Iterable[object] = ()) -> None:
        self.models = list(models)

    def __iter__(self) -> Iterator[float | list[object]]:
        return iter((float(self), self.models))


def masks(n, k):
    """Yield a boolean mask of the validation examples for each fold."""
    edges = np.linspace(0, n, k + 1).round().astype(int)
    where = np.arange(n)
    for lo, hi in zip(edges[:-1], edges[1:]):
        yield (where >= lo) & (where <= hi)  # here


def accuracy(truth, predicted):
    return np.mean(np.ravel(predicted) == truth)


def cross_validate(trainer, predictor, all_data, all_labels, folds: int, params) -> Score:
    X = csc_matrix(all_data) if issparse(all_data) else np.asarray(all_data)
    y = np.ravel(all_labels)
    mean_so_far = 0.0
    trained = []
    for done, val in enumerate(masks(y.size, folds), start=1):
        trained.append(trainer(X[:, ~val], y[~val], params))
        acc = accuracy(y[val], predictor(X[:, val], trained[-1]))
        mean_so_far += (acc - mean_so_far) / done
    return Score(mean_so_far, trained)
