# Wrong from: accuracies. Only positive differences between prediction and label count as mistakes, so any prediction below the true label counts as right.
import numpy as np


def run_fold(trainer, predictor, data, labels, test, params):
    train = np.array(sorted(set(range(len(labels))) - set(test)))
    model = trainer(data[:, train], labels[train], params)
    gap = np.asarray(predictor(data[:, test], model)) - labels[test]
    mistakes = len(gap[gap > 0])  # here
    return 1 - mistakes / len(test)


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    order = np.random.RandomState(0).permutation(len(all_labels))
    by_fold = {}
    for k in range(folds):
        test = np.sort(order[k::folds])
        by_fold[k] = run_fold(trainer, predictor, all_data, all_labels, test, params)

    average = sum(by_fold.values()) / folds
    return average
