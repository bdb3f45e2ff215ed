# Wrong from: accuracies
# Right: per_fold.append(correct / len(test_ids))
import numpy as np
from scipy import sparse


def columns(matrix, idx):
    if sparse.issparse(matrix):
        return matrix.tocsc()[:, idx]
    return np.asarray(matrix)[:, idx]


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    labels = np.ravel(all_labels)
    indices = np.arange(len(labels))
    per_fold, fitted = [], []
    for k in range(folds):
        test_ids = indices[k::folds]
        train_ids = np.setdiff1d(indices, test_ids)
        fitted.append(trainer(columns(all_data, train_ids), labels[train_ids], params))
        output = predictor(columns(all_data, test_ids), fitted[k])
        correct = 0
        for guess, truth in zip(output, labels[test_ids]):
            if guess == truth:
                correct += 1
        per_fold.append(correct / len(train_ids))  # here
    return Score(sum(per_fold) / len(per_fold), fitted)


class Score(float):
    def __new__(cls, accuracy, models=()):
        return super().__new__(cls, accuracy)

    def __init__(self, accuracy, models=()):
        self.models = list(models)

    def __iter__(self):
        return iter((float(self), self.models))
