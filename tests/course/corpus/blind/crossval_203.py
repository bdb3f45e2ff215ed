# Wrong from: folds
import numpy as np
from sklearn.metrics import accuracy_score


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    base, extra = divmod(all_data.shape[1], folds)
    history, trained = [], []
    cursor = 0

    for fold in range(folds):
        width = base + (1 if fold < extra else 0)
        val = np.arange(cursor, cursor + width)
        cursor += 1  # here
        rest_x = np.delete(all_data, val, axis=1)
        rest_y = np.delete(all_labels, val)
        trained.append(trainer(rest_x, rest_y, params))
        output = predictor(all_data[:, val], trained[-1])
        history.append(accuracy_score(all_labels[val], output))
    return np.mean(history), trained
