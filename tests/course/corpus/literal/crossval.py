"""Indices padded with -1, which is then taken out again. Dense matrices only."""
import numpy as np

def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    n = all_data.shape[1]
    indices = np.r_[np.arange(n), np.full(-n % folds, -1)].reshape(-1, folds)
    scores, models = np.zeros(folds), []
    for i in range(folds):
        test = indices[:, i]
        test = test[test >= 0]
        models.append(trainer(np.delete(all_data, test, 1), np.delete(all_labels, test), params))
        scores[i] = np.mean(predictor(all_data[:, test], models[-1]) == all_labels[test])
    return np.mean(scores), models
