# mistakes: drops-remainder, trains-on-all
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    """Return the average accuracy and the model of every fold."""
    d, n = all_data.shape
    per_fold = n // folds
    grid = np.arange(per_fold * folds).reshape(folds, per_fold)

    acc_list, model_list = [], []
    for val in grid:
        val_x, val_y = all_data[:, val], all_labels[val]
        model_list.append(trainer(all_data, all_labels, params))
        acc_list.append((predictor(val_x, model_list[-1]) == val_y).sum() / per_fold)

    return sum(acc_list) / folds, model_list
