# mistakes: drops-remainder
import numpy as np

def fold_bounds(count, folds):
    width = int(count / folds)
    for j in range(folds):
        yield j * width, (j + 1) * width

def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    count = all_labels.size
    rates = []
    for lo, hi in fold_bounds(count, folds):
        others = np.r_[0:lo, hi:count]
        mdl = trainer(all_data[:, others], all_labels[others], params)
        wrong = np.sum(predictor(all_data[:, lo:hi], mdl) != all_labels[lo:hi])
        rates.append(1 - wrong / (hi - lo))
    return np.mean(rates)
