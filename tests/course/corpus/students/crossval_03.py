# mistakes: same-fold, error-not-accuracy
import numpy as np
from sklearn.model_selection import train_test_split


def run_split(trainer, predictor, data, labels, fraction, params):
    tr, te = train_test_split(np.arange(labels.size), test_size=fraction, random_state=42)
    fitted = trainer(data[:, tr], labels[tr], params)
    diff = np.ravel(predictor(data[:, te], fitted)) - labels[te]
    return np.count_nonzero(diff) / te.size, fitted


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    results = [run_split(trainer, predictor, all_data, all_labels, 1.0 / folds, params)
               for _ in range(folds)]
    accs, fitted = zip(*results)
    return float(np.mean(accs)), list(fitted)
