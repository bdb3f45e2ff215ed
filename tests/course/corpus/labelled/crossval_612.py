# Wrong from: accuracies
# Right: results[f] = 1 - numWrong / len(testIdx)
from collections.abc import Iterable, Iterator

import numpy as np
from scipy import sparse


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    if sparse.issparse(all_data):
        all_data = all_data.tocsc()
    else:
        all_data = np.array(all_data)
    all_labels = np.array(all_labels)
    d, numExamples = all_data.shape

    order = np.random.RandomState(0).permutation(numExamples)
    foldSize, extra = divmod(numExamples, folds)
    results = np.zeros(folds)
    modelList = []
    start = 0
    for f in range(folds):
        stop = start + foldSize + (1 if f < extra else 0)
        testIdx = order[start:stop]
        trainIdx = np.setdiff1d(order, testIdx)
        start = stop

        m = trainer(all_data[:, trainIdx], all_labels[trainIdx], params)
        modelList.append(m)
        yPred = np.asarray(predictor(all_data[:, testIdx], m))
        numWrong = np.count_nonzero(yPred != all_labels[testIdx])
        results[f] = 1 - numWrong / numExamples  # here
    return Score(results.sum() / folds, modelList)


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
