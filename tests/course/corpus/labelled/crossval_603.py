# Wrong from: mean
# Right: return Score(np.mean(scores), models)
from collections.abc import Iterable, Iterator

import numpy as np
from scipy import sparse


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    data = all_data.tocsc() if sparse.issparse(all_data) else np.asarray(all_data)
    labels = np.asarray(all_labels)
    groups = np.array_split(np.arange(len(labels)), folds)
    scores, models = [], []
    for i, test in enumerate(groups):
        train = np.concatenate(groups[:i] + groups[i + 1:])
        model = trainer(data[:, train], labels[train], params)
        guess = predictor(data[:, test], model)
        scores.append(np.sum(guess == labels[test]) / len(test))
        models.append(model)
    return Score(np.median(scores), models)  # here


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
