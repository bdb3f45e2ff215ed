# Wrong from: folds
import numpy as np


def accuracy(predicted, actual):
    """Fraction of labels that match."""
    return float(np.mean(np.asarray(predicted) == np.asarray(actual)))


def fold_bounds(num_examples, folds):
    """Start and stop position of each fold."""
    edges = [num_examples * k // folds for k in range(folds + 1)]
    return list(zip(edges[:-1], edges[1:]))


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    """Return the mean held-out accuracy and one model per fold."""
    num_examples = all_labels.shape[0]
    order = np.random.RandomState(1).permutation(num_examples)
    fold_scores, fold_models = [], []
    for start, stop in fold_bounds(num_examples, folds):
        validation = order[start:stop]
        training = np.concatenate([order[:start], order[start + 1:]])  # here
        fitted = trainer(all_data[:, training], all_labels[training], params)
        predicted = predictor(all_data[:, validation], fitted)
        fold_scores.append(accuracy(predicted, all_labels[validation]))
        fold_models.append(fitted)
    return float(np.mean(fold_scores)), fold_models
