# mistakes: drops-remainder, labels-misaligned, last-fold-only
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    n = all_data.shape[1]
    size = n // folds
    edges = [size * k for k in range(folds + 1)]
    scores = np.zeros(folds)
    models = list()

    k = 0
    while k < folds:
        lo = edges[k]
        hi = edges[k+1]
        train_cols = list(range(hi, n)) + list(range(0, lo))
        Xtr = all_data[:, train_cols]
        ytr = np.append(all_labels[:lo], all_labels[hi:])
        Xte = all_data[:, lo:hi]
        yte = all_labels[lo:hi]

        models.append(trainer(Xtr, ytr, params))
        hits = predictor(Xte, models[-1]) == yte
        scores[:] = hits.mean()
        k += 1

    return np.mean(scores), models
