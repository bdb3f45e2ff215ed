# Wrong from: folds
import numpy as np


def assign_folds(labels, folds):
    # deal each class out in turn so that the folds are balanced
    assignment = np.empty(len(labels), dtype=int)
    assignment[np.argsort(labels, kind="stable")] = np.arange(len(labels)) % folds
    return assignment


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    assignment = assign_folds(all_labels, folds)
    use_for_training = np.ones(len(all_labels), dtype=bool)
    accuracies = []
    models = []

    for fold in range(folds):
        held = np.flatnonzero(assignment == fold)
        mask = use_for_training  # here
        mask[held] = False
        kept = np.flatnonzero(mask)
        if kept.size == 0:
            continue

        model = trainer(all_data[:, kept], all_labels[kept], params)
        matches = predictor(all_data[:, held], model) == all_labels[held]
        accuracies.append(matches.mean())
        models.append(model)

    return np.mean(accuracies), models
