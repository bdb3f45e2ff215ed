# Wrong from: folds. The groups after the held-out one are taken from k + 1 up to but not including the last, so the last group is never trained on.
import numpy as np


def deal(n, folds):
    groups = [[] for _ in range(folds)]
    for i in range(n):
        groups[i % folds].append(i)
    return groups


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    groups = deal(len(all_labels), folds)
    total = 0.0
    for k in range(folds):
        held = groups[k]
        others = groups[:k] + groups[k + 1:-1]  # here
        rest = [i for group in others for i in group]
        fitted = trainer(all_data[:, rest], all_labels[rest], params)
        answers = predictor(all_data[:, held], fitted)
        total += np.count_nonzero(answers == all_labels[held]) / len(held)
    return total / folds
