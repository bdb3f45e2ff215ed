# Wrong from: folds
import numpy as np


def take(data, labels, cols):
    cols = sorted(cols)
    return data[:, cols], labels[cols]


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    N = np.shape(all_data)[1]
    chunks = {}
    for c in range(folds):
        chunks[c] = set(range(c, N, folds))

    accs = []
    mods = []
    c = 0
    while c < folds:
        learn = set()
        for other in range(1, folds):  # here
            if other != c:
                learn |= chunks[other]
        a, b = take(all_data, all_labels, learn)
        ta, tb = take(all_data, all_labels, chunks[c])
        mod = trainer(a, b, params)
        same = [int(u == v) for u, v in zip(predictor(ta, mod), tb)]
        accs.append(sum(same) / len(same))
        mods.append(mod)
        c += 1

    return np.mean(accs), mods
