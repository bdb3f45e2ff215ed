# Wrong from: folds. The training mask is made once and never set back to True, so each model also loses all the earlier folds.
import numpy as np


def accuracy(truth, guess):
    return np.count_nonzero(truth == guess) / len(truth)


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    n = len(all_labels)
    group = np.arange(n) % folds
    use = np.ones(n, dtype=bool)
    results = []
    for k in range(folds):
        test = np.flatnonzero(group == k)
        use[test] = False  # here
        train = np.flatnonzero(use)

        fitted = trainer(all_data[:, train], all_labels[train], params)
        predicted = predictor(all_data[:, test], fitted)
        results.append(accuracy(all_labels[test], predicted))
    return sum(results) / len(results)
