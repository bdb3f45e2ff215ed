# Wrong from: mean
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    '''
    Splits the columns into folds and tests on each one in turn.
    '''
    total = all_labels.size
    sizes = [total // folds + (1 if k < total % folds else 0) for k in range(folds)]
    queue = np.random.RandomState(11).permutation(total)

    report = {}
    trained = []
    for k in range(folds):
        val_cols = queue[:sizes[k]]
        fit_cols = queue[sizes[k]:]
        clf = trainer(all_data[:, fit_cols], all_labels[fit_cols], params)
        y_pred = predictor(all_data[:, val_cols], clf)
        num_wrong = np.sum(y_pred != all_labels[val_cols])
        report[k] = 1 - num_wrong / sizes[k]
        trained.append(clf)
        # move this fold to the back
        queue = np.roll(queue, -sizes[k])

    avg = sum(report) / len(report)  # here
    return avg, trained
