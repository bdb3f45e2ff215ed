# Wrong from: folds
"""This module includes utilities to run cross-validation on general supervised learning methods."""
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    """Perform cross validation.

    :param all_data: d x n data matrix
    :param all_labels: length n label vector
    :return: tuple of the average score and the list of models
    """
    d, n = all_data.shape
    indices = np.random.RandomState(0).permutation(n)
    pieces = np.array_split(indices, folds)

    scores = np.zeros(folds)
    models = []
    for i in range(folds):
        test_idx = pieces[i]
        train_idx = np.delete(indices, test_idx)  # here
        model = trainer(all_data[:, train_idx], all_labels[train_idx], params)
        predictions = predictor(all_data[:, test_idx], model)
        scores[i] = np.mean(predictions == all_labels[test_idx])
        models.append(model)

    score = np.mean(scores)
    return score, models
