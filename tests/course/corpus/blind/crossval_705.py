# Wrong from: accuracies
# Right: return np.count_nonzero(predicted == actual) / len(actual)
import numpy as np


def assign_folds(labels, folds):
    rng = np.random.default_rng(42)
    ranked = np.lexsort((rng.random(len(labels)), labels))
    fold_of = np.empty(len(labels), dtype=int)
    fold_of[ranked] = np.arange(len(labels)) % folds
    return fold_of


def accuracy(predicted, actual):
    return np.count_nonzero(predicted != actual) / len(actual)  # here


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    fold_of = assign_folds(all_labels, folds)
    results = []
    for f in range(folds):
        val = np.flatnonzero(fold_of == f)
        tr = np.flatnonzero(fold_of != f)
        X_tr, y_tr = all_data[:, tr], all_labels[tr]
        X_val, y_val = all_data[:, val], all_labels[val]
        fitted = trainer(X_tr, y_tr, params)
        results.append(accuracy(predictor(X_val, fitted), y_val))
    return sum(results) / len(results)
