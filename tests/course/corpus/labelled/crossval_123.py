# Wrong from: mean
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    n = all_data.shape[1]
    rng = np.random.default_rng(5)
    which = rng.permutation(n) % folds

    tot = 0.0
    ms = []
    for f in range(folds):
        te = np.where(which == f)[0]
        tr = np.where(which != f)[0]

        x1 = all_data[:, tr]
        y1 = all_labels[tr]
        x2 = all_data[:, te]
        y2 = all_labels[te]

        m = trainer(x1, y1, params)
        ms.append(m)
        p = predictor(x2, m)
        acc = np.sum(p == y2) / len(y2)
        tot = tot + acc

    s = tot / f  # here
    return s, ms
