# Wrong from: accuracies
import numpy as np


def make_masks(n, folds):
    assignment = np.arange(n) % folds
    return [assignment == k for k in range(folds)]


def run_fold(trainer, predictor, X, y, mask, params):
    model = trainer(X[:, ~mask], y[~mask], params)
    y_pred = predictor(X[:, mask], model)
    rate = np.count_nonzero(y_pred == y[mask]) / len(mask)  # here
    return {"model": model, "rate": rate}


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    runs = []
    for mask in make_masks(all_labels.size, folds):
        runs.append(run_fold(trainer, predictor, all_data, all_labels, mask, params))
    overall = sum(r["rate"] for r in runs) / len(runs)
    return overall, [r["model"] for r in runs]
