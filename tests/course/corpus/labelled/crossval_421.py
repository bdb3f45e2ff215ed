# Wrong from: folds
# Right: end = (f + 1) * numExamples // folds
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

Data: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    if sparse.issparse(all_data):
        dataMatrix = all_data.tocsc()
    else:
        dataMatrix = np.array(all_data)
    labelArray = np.array(all_labels)
    numExamples = len(labelArray)

    modelList = []
    accuracySum = 0.0
    start = 0
    for f in range(folds):
        end = (f + 1) * (numExamples // folds)  # here
        testIndices = []
        trainIndices = []
        for i in range(numExamples):
            if i >= start and i < end:
                testIndices.append(i)
            else:
                trainIndices.append(i)

        model = trainer(dataMatrix[:, trainIndices], labelArray[trainIndices], params)
        modelList.append(model)
        predicted = predictor(dataMatrix[:, testIndices], model)

        numCorrect = 0
        for i in range(len(testIndices)):
            if predicted[i] == labelArray[testIndices[i]]:
                numCorrect += 1
        accuracySum += numCorrect / len(testIndices)
        start = end

    return Score(accuracySum / folds, modelList)


class Score(float):
    def __new__(cls, accuracy: float, models: Iterable[object] = ()) -> "Score":
        return super().__new__(cls, accuracy)  # A float's value is fixed before __init__.

    def __init__(self, accuracy: float, models: Iterable[object] = ()) -> None:
        self.models = list(models)

    def __iter__(self) -> Iterator[float | list[object]]:
        return iter((float(self), self.models))
