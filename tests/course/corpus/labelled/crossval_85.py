# Wrong from: other. The pair is returned the wrong way round, as (models, mean).
import numpy as np


def splits(n, k):
    size, extra = divmod(n, k)
    start = 0
    for i in range(k):
        stop = start + size + (i < extra)
        yield list(range(start)) + list(range(stop, n)), list(range(start, stop))
        start = stop


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    models = []
    accs = np.zeros(folds)
    for i, (tr, va) in enumerate(splits(len(all_labels), folds)):
        m = trainer(all_data[:, tr], all_labels[tr], params)
        models.append(m)
        accs[i] = (predictor(all_data[:, va], m) == all_labels[va]).sum() / len(va)
    return models, accs.mean()  # here
