# Wrong from: folds. The first folds get one extra example each, but the next fold's start moves on by the base size only, so folds overlap and the last examples are never tested.
import numpy as np


def fold_ranges(n, folds):
    base, extra = divmod(n, folds)
    start = 0
    for i in range(folds):
        size = base + 1 if i < extra else base
        yield start, start + size
        start += base  # here


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    d, n = all_data.shape
    total, models = 0.0, []
    for lo, hi in fold_ranges(n, folds):
        others = np.r_[0:lo, hi:n]
        models.append(trainer(all_data[:, others], all_labels[others], params))
        output = predictor(all_data[:, lo:hi], models[-1])
        total += (output == all_labels[lo:hi]).sum() / (hi - lo)
    return total / folds, models
