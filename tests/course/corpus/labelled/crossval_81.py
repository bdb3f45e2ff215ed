# Wrong from: folds. The held-out examples are deleted from the shuffled order by position instead of by value, so models train on some of their test examples.
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    """Mean held-out accuracy over shuffled folds, and the models."""
    n = all_data.shape[1]
    order = np.random.RandomState(0).permutation(n)
    scores = []
    models = []

    for test_idx in np.array_split(order, folds):
        train_idx = np.delete(order, test_idx)  # here

        model = trainer(all_data[:, train_idx], all_labels[train_idx], params)
        guess = predictor(all_data[:, test_idx], model)

        scores.append(np.mean(guess == all_labels[test_idx]))
        models.append(model)

    return np.mean(scores), models
