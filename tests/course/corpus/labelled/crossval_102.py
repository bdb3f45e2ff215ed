# Wrong from: mean. The groups' accuracies are averaged with their sizes as weights, which pools the examples.
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    group = np.arange(all_data.shape[1]) % folds
    accuracy = np.zeros(folds)
    sizes = np.zeros(folds)
    for f in range(folds):
        held = group == f
        model = trainer(all_data[:, ~held], all_labels[~held], params)
        right = predictor(all_data[:, held], model) == all_labels[held]
        sizes[f] = held.sum()
        accuracy[f] = right.sum() / sizes[f]
    return np.average(accuracy, weights=sizes)  # here
