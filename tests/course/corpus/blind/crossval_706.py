# Wrong from: mean
# Right: return float(np.mean(scores))
"""Cross-validation for any trainer and predictor."""
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    d, n = all_data.shape
    order = np.random.RandomState(0).permutation(n)
    order = order[np.argsort(all_labels[order], kind='stable')]
    parts = [order[i::folds] for i in range(folds)]

    scores = np.zeros(folds)
    for i in range(folds):
        test_idx = parts[i]
        train_idx = np.concatenate(parts[:i] + parts[i + 1:])
        model = trainer(all_data[:, train_idx], all_labels[train_idx], params)
        predictions = predictor(all_data[:, test_idx], model)
        scores[i] = np.mean(predictions == all_labels[test_idx])
    return float(np.mean(scores[i]))  # here
