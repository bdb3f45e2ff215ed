# Wrong from: accuracies. np.where returns a tuple and its length is taken, so every fold counts exactly one right answer.
import numpy as np


def accuracy(predicted, actual):
    matches = np.where(np.ravel(predicted) == actual)  # here
    return len(matches) / len(actual)


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    d, n = all_data.shape
    edges = [n * f // folds for f in range(folds + 1)]
    results = {}
    models = []
    for f, (lo, hi) in enumerate(zip(edges, edges[1:])):
        keep = np.r_[0:lo, hi:n]
        models.append(trainer(all_data[:, keep], all_labels[keep], params))
        predicted = predictor(all_data[:, lo:hi], models[-1])
        results[f] = accuracy(predicted, all_labels[lo:hi])
    score = sum(results.values()) / len(results)
    return score, models
