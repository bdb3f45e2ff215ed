import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    everything = np.arange(len(all_labels))
    scores, models = [], []
    for test in np.array_split(everything, folds):
        train = np.setdiff1d(everything, test)
        model = trainer(all_data[:, train], all_labels[train], params)
        scores.append(np.mean(predictor(all_data[:, test], model) == all_labels[test]))
        models.append(model)
    return np.mean(scores), models
