# mistakes: same-fold
"""k-fold cross validation."""
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    n = all_data.shape[1]
    chunks = np.array_split(np.arange(n), folds)
    scores = np.zeros(folds)
    models = []
    for i in range(folds):
        remaining = list(chunks)
        test_idx = remaining.pop()
        train_idx = np.concatenate(remaining)
        model = trainer(all_data[:, train_idx], all_labels[train_idx], params)
        scores[i] = np.mean(predictor(all_data[:, test_idx], model) == all_labels[test_idx])
        models.append(model)
    return scores.mean(), models
