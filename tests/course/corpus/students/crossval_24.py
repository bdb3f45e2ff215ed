# mistakes: padded, last-fold-only
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    d, n = all_data.shape
    examples_per_fold = int(np.ceil(n / folds))
    ideal_length = examples_per_fold * folds
    indices = np.append(np.arange(n), -np.ones(ideal_length - n, dtype=int))
    indices = indices.reshape((examples_per_fold, folds)).T

    models = []
    for i in range(folds):
        testing = indices[i]
        training = np.delete(indices, i, axis=0).ravel()
        models.append(trainer(all_data[:, training], all_labels[training], params))
        predictions = predictor(all_data[:, testing], models[i])
        scores = np.mean(predictions == all_labels[testing])

    return np.mean(scores), models
