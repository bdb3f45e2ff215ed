# Wrong from: folds. The documents are shuffled but their labels are not, so the models get mismatched pairs.
import numpy as np


def run_fold(trainer, predictor, X, y, test, params):
    train = np.setdiff1d(np.arange(y.size), test)
    model = trainer(X[:, train], y[train], params)
    return float((predictor(X[:, test], model) == y[test]).mean())


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    order = np.random.RandomState(0).permutation(all_labels.size)
    X, y = all_data[:, order], all_labels  # here
    chunks = np.array_split(np.arange(y.size), folds)
    return np.mean([run_fold(trainer, predictor, X, y, chunk, params) for chunk in chunks])
