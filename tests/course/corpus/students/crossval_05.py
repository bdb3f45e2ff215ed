# mistakes: empty-fold
import math
import numpy as np

def accuracy(a, b):
    return np.mean(np.asarray(a) == np.asarray(b))

def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    N = all_labels.shape[0]
    foldOf = np.arange(N) // math.ceil(N / folds)
    perFold = {}
    for k in range(folds):
        inside = np.flatnonzero(foldOf == k)
        outside = np.flatnonzero(foldOf != k)
        clf = trainer(all_data[:, outside], all_labels[outside], params)
        perFold[k] = accuracy(predictor(all_data[:, inside], clf), all_labels[inside])
    return np.mean(list(perFold.values()))
