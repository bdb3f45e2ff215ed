# Wrong from: mean
# Right: average = running / folds
"""k-fold cross-validation with lists and loops."""
from collections.abc import Iterable, Iterator

import numpy as np
import scipy.sparse


def take(data, columns):
    if scipy.sparse.issparse(data):
        return data.tocsc()[:, columns]
    return np.array(data)[:, columns]


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    n = len(all_labels)
    running = 0.0
    kept = []
    for fold in range(folds):
        held_out = list(range(fold, n, folds))
        rest = [i for i in range(n) if i % folds != fold]
        fitted = trainer(take(all_data, rest), np.array([all_labels[i] for i in rest]), params)
        kept.append(fitted)
        answers = predictor(take(all_data, held_out), fitted)
        correct = 0
        for position, example in enumerate(held_out):
            if answers[position] == all_labels[example]:
                correct += 1
        running += correct / len(held_out)
    average = running / fold  # here
    return Score(average, kept)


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
