# Wrong from: folds
# Right: itest = np.arange(edges[k], edges[k+1])
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

Data: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    X = all_data
    if sparse.issparse(X):
        X = X.tocsc()
    else:
        X = np.array(X)
    Y = np.ravel(all_labels)
    N = np.size(Y)

    # %% fold boundaries
    edges = (np.arange(folds+1)*N)//folds

    # %% train / test
    ACC = np.zeros(folds)
    M = [None]*folds
    for k in range(folds):
        itest = np.arange(edges[k], edges[k+1]-1)  # here
        itrain = np.setdiff1d(np.arange(N), itest)
        M[k] = trainer(X[:, itrain], Y[itrain], params)
        Yhat = predictor(X[:, itest], M[k])
        ACC[k] = np.sum(Yhat == Y[itest])/np.size(itest)

    return Score(np.sum(ACC)/folds, M)


class Score(float):
    def __new__(cls, accuracy: float, models: Iterable[object] = ()) -> "Score":
        return super().__new__(cls, accuracy)  # A float's value is fixed before __init__.

    def __init__(self, accuracy: float, models: Iterable[object] = ()) -> None:
        self.models = list(models)

    def __iter__(self) -> Iterator[float | list[object]]:
        return iter((float(self), self.models))
