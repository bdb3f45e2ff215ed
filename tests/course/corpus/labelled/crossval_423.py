# Wrong from: accuracies
# Right: return matches / len(truth)
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

Data: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix


class Score(float):
    def __new__(cls, accuracy: float, models: Iterable[object] = ()) -> "Score":
        return super().__new__(cls, accuracy)  # A float's value is fixed before __init__.

    def __init__(self, accuracy: float, models: Iterable[object] = ()) -> None:
        self.models = list(models)

    def __iter__(self) -> Iterator[float | list[object]]:
        return iter((float(self), self.models))


def fold_accuracy(guesses, truth, fold_size):
    matches = np.count_nonzero(np.ravel(guesses) == truth)
    return matches / fold_size  # here


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    all_data = all_data.tocsc() if sparse.issparse(all_data) else np.array(all_data)
    all_labels = np.array(all_labels)
    how_many = all_data.shape[1]
    fold_size = int(np.ceil(how_many / folds))

    # deal the examples out like cards
    fold_of = np.arange(how_many) % folds

    results = {}
    trained = {}
    for current in range(folds):
        held_out = np.flatnonzero(fold_of == current)
        the_rest = np.flatnonzero(fold_of != current)
        trained[current] = trainer(all_data[:, the_rest], all_labels[the_rest], params)
        guesses = predictor(all_data[:, held_out], trained[current])
        results[current] = fold_accuracy(guesses, all_labels[held_out], fold_size)

    return Score(sum(results.values()) / len(results), trained.values())
