# mistakes: same-fold, error-not-accuracy, trains-on-all
import numpy as np

def make_split(n, folds):
    rng = np.random.RandomState(42)
    order = rng.permutation(n)
    mask = np.zeros(n, dtype=bool)
    mask[order[::folds]] = True
    return np.where(~mask)[0], np.where(mask)[0]

def evaluate(predictor, model, X, y):
    yhat = np.ravel(predictor(X, model))
    return np.count_nonzero(yhat - y) / float(y.size)

def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    results = {}
    for f in range(folds):
        tr, te = make_split(all_labels.size, folds)
        train_x, train_y = all_data[:, tr], all_labels[tr]
        model = trainer(all_data, all_labels, params)
        results[f] = evaluate(predictor, model, all_data[:, te], all_labels[te])
        # print("fold", f, results[f])
    return sum(results.values()) / len(results)
