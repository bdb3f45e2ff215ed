# Wrong from: folds
# Right: sizes = [n // k + (1 if j < n % k else 0) for j in range(k)]
import numpy as np


def splits(labels, k):
    n = len(labels)
    mixed = np.random.default_rng(0).permutation(n)
    grouped = sorted(mixed, key=lambda i: labels[i])
    lineup = np.concatenate([grouped[j::k] for j in range(k)])
    sizes = [n // k for j in range(k)]  # here
    start = 0
    for size in sizes:
        stop = start + size
        outside = np.concatenate((lineup[:start], lineup[stop:]))
        inside = lineup[start:stop]
        yield outside, inside
        start = stop


def run_fold(trainer, predictor, data, labels, train, test, params):
    model = trainer(data[:, train], labels[train], params)
    y_pred = np.asarray(predictor(data[:, test], model))
    y_true = labels[test]
    return (y_pred == y_true).mean()


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    accs = [run_fold(trainer, predictor, all_data, all_labels, train, test, params)
            for train, test in splits(all_labels, folds)]
    return float(np.mean(accs))
