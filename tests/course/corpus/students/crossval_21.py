# mistakes: same-fold
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    assignment = np.arange(len(all_labels)) % folds
    members = []
    for k in range(folds):
        members.append(np.where(assignment == k)[0])

    history = []
    for fold in range(folds):
        holdout = members[k]
        rest = np.setdiff1d(np.arange(len(all_labels)), holdout)
        learned = trainer(all_data[:, rest], all_labels[rest], params)
        matches = predictor(all_data[:, holdout], learned) == all_labels[holdout]
        history.append(np.average(matches))
    return np.average(history)
