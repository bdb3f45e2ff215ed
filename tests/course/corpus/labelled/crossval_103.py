# Wrong from: accuracies. Each group's right answers are divided by the padded group size instead of the group's own size.
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    d, n = all_data.shape
    per_fold = int(np.ceil(n / folds))
    indices = -np.ones(per_fold * folds, dtype=int)
    indices[:n] = np.arange(n)
    indices = indices.reshape((per_fold, folds)).T
    scores = np.zeros(folds)
    models = []
    for i in range(folds):
        test = indices[i][indices[i] >= 0]
        train = np.delete(indices, i, axis=0).ravel()
        train = train[train >= 0]
        models.append(trainer(all_data[:, train], all_labels[train], params))
        predictions = predictor(all_data[:, test], models[i])
        scores[i] = np.count_nonzero(predictions == all_labels[test]) / per_fold  # here
    return scores.mean(), models
