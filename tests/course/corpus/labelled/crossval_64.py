# Wrong from: accuracies. Each fold's number of right answers is divided by the padded fold size, which is too large for the shorter folds.
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    d, n = all_data.shape

    # pad the indices with -1 so that they fill a folds x per_fold grid
    per_fold = int(np.ceil(n / folds))
    grid = np.append(np.arange(n), -np.ones(per_fold * folds - n, dtype=int))
    grid = grid.reshape(per_fold, folds).T

    scores, models = [], []
    for i in range(folds):
        val_idx = grid[i][grid[i] >= 0]
        train_idx = np.setdiff1d(np.arange(n), val_idx)
        model = trainer(all_data[:, train_idx], all_labels[train_idx], params)
        right = np.sum(predictor(all_data[:, val_idx], model) == all_labels[val_idx])
        scores.append(right / len(grid[i]))  # here
        models.append(model)

    return np.mean(scores), models
