# Wrong from: folds
# Right: train_idx = np.concatenate(chunks[:i] + chunks[i + 1:])
import numpy as np
from scipy import sparse


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    if sparse.issparse(all_data):
        all_data = all_data.tocsc()
    else:
        all_data = np.asarray(all_data)
    all_labels = np.asarray(all_labels)
    d, n = all_data.shape

    chunks = np.array_split(np.arange(n), folds)
    scores = np.zeros(folds)
    models = []
    for i in range(folds):
        test_idx = chunks[i]
        train_idx = np.concatenate(chunks[:i] + chunks[i:])  # here
        model = trainer(all_data[:, train_idx], all_labels[train_idx], params)
        predictions = predictor(all_data[:, test_idx], model)
        scores[i] = np.mean(predictions == all_labels[test_idx])
        models.append(model)

    return Score(np.mean(scores), models)


class Score(float):
    def __new__(cls, accuracy, models=()):
        return super().__new__(cls, accuracy)

    def __init__(self, accuracy, models=()):
        self.models = list(models)

    def __iter__(self):
        return iter((float(self), self.models))
