# Wrong from: accuracies
import numpy as np


def accuracy(predicted, actual):
    correct = 0
    for k in range(len(actual) - 1):  # here
        if predicted[k] == actual[k]:
            correct += 1
    return correct / len(actual)


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    n = len(all_labels)
    running = 0.0
    fitted = []
    for f in range(folds):
        lo, hi = f * n // folds, (f + 1) * n // folds
        held = list(range(lo, hi))
        kept = [j for j in range(n) if j < lo or j >= hi]
        clf = trainer(all_data[:, kept], np.asarray(all_labels)[kept], params)
        acc = accuracy(predictor(all_data[:, held], clf), all_labels[held])
        running += acc
        fitted.append(clf)
    average = running / folds
    return average, fitted
