import numpy as np

class Fold:
    def __init__(self, start, stop, n):
        around = np.roll(np.arange(n), -start)
        self.test = around[:stop - start]
        self.train = np.sort(around[stop - start:])

def carve(start, n, left):
    # take a fair share of what remains, then do the rest
    if left == 0:
        return []
    stop = start - (start - n) // left
    return [Fold(start, stop, n)] + carve(stop, n, left - 1)

def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    plan = carve(0, all_data.shape[1], folds)
    models = [trainer(all_data[:, f.train], all_labels[f.train], params) for f in plan]
    mean = 0.0
    for seen, (f, m) in enumerate(zip(plan, models), 1):
        acc = np.mean(np.ravel(predictor(all_data[:, f.test], m)) == all_labels[f.test])
        mean += (acc - mean) / seen
    return mean, models
