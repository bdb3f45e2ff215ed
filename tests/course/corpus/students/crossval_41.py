# mistakes: same-fold, sum-not-mean
"""This module includes utilities to run cross-validation."""
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    d, n = all_data.shape
    pieces = np.array_split(np.arange(n), folds)
    models = []
    score = 0

    for i in range(folds):
        queue = list(pieces)
        held = queue.pop()
        rest = np.concatenate(queue)

        m = trainer(all_data[:, rest], all_labels[rest], params)
        models.append(m)
        p = predictor(all_data[:, held], m)

        right = 0
        for k in range(len(held)):
            if p[k] == all_labels[held[k]]:
                right += 1
        score += right / len(held)

    return score, models
