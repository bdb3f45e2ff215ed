"""Cross-validation of any trainer and predictor (hw1, task 5).

Columns are examples: data is d x n, dense or sparse.
"""

from collections.abc import Callable, Iterable, Iterator
from numbers import Integral
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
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
    """Return the held-out accuracy, averaged over the folds: a float that also holds the models.

    `trainer(data, labels, params)` returns a model and `predictor(data, model)` returns
    labels. Every example is held out exactly once.
    """
    # TASK: Train without each fold in turn and test on it. Return Score(mean accuracy, models).
    data, labels = _check_examples(all_data, all_labels, folds)
    fold_of = assign_folds(labels, folds)
    accuracies = []
    models = []
    for fold in range(folds):
        train = fold_of != fold
        held_out = fold_of == fold
        model = trainer(data[:, train], labels[train], params)
        predicted = predictor(data[:, held_out], model)
        accuracies.append(_accuracy(predicted, labels[held_out]))
        models.append(model)
    mean_accuracy = float(np.mean(accuracies))
    return Score(mean_accuracy, models)
    # END


def assign_folds(labels: NDArray, folds: int, seed: int | np.random.Generator = 0) -> NDArray:
    """Return each example's fold: shuffle, sort by label, then deal like cards.

    So each fold gets its share of every class. The same whole-number seed gives the same folds.
    """
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    by_label = shuffled[np.argsort(labels[shuffled], kind="stable")]
    fold_of = np.empty(len(labels), dtype=int)
    fold_of[by_label] = np.arange(len(labels)) % folds
    return fold_of


def _accuracy(predicted: ArrayLike, labels: NDArray) -> float:
    """Return the share of the predictions that are right."""
    if np.size(predicted) != len(labels):
        raise ValueError(f"Got {np.size(predicted)} predictions for {len(labels)} examples.")
    return float(np.mean(np.ravel(predicted) == labels))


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


def _check_examples(data: Data, labels: ArrayLike, folds: int) -> tuple:
    """Return the data in a form whose columns can be taken, and the labels as a vector."""
    X = data.tocsc() if isinstance(data, sparse.sparray | sparse.spmatrix) else np.asarray(data)
    y = np.ravel(labels)
    if X.ndim != 2 or X.shape[1] != len(y):
        raise ValueError(
            f"Expected d x n data (a column per example) and n labels, not {X.shape} and {len(y)}."
        )
    if not isinstance(folds, Integral) or not 2 <= int(folds) <= len(y):
        raise ValueError(
            f"Cannot make {folds} folds of {len(y)} examples: "
            "use a whole number from 2 to the number of examples."
        )
    return X, y
