# Wrong from: predictions
import numpy as np


def splits(n: int, folds: int):
    """Yield (train, test) column indices."""
    shuffled = np.random.default_rng(0).permutation(n)
    for test in np.array_split(shuffled, folds):
        yield np.setdiff1d(shuffled, test), np.sort(test)


def cross_validate(trainer, predictor, all_data, all_labels, folds: int, params: dict):
    """K-fold cross-validation of any trainer and predictor."""
    partitions = list(splits(all_data.shape[1], folds))

    models = []
    for train, _ in partitions:
        model = trainer(all_data[:, train], all_labels[train], params)
        models.append(model)

    per_fold = []
    for number, (_, test) in enumerate(partitions):
        predicted = predictor(all_data[:, test], model)  # here
        per_fold.append((predicted == all_labels[test]).mean())

    return sum(per_fold) / folds, models
