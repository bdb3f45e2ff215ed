# mistakes: roles-swapped
import numpy as np
from sklearn.model_selection import KFold
from sklearn.metrics import accuracy_score


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    """
    Perform cross validation.
    :return: tuple containing the average score and the learned models
    """
    kf = KFold(n_splits=folds)
    accs, models = [], []
    for val_idx, fit_idx in kf.split(all_labels):
        fit_part = (all_data[:, fit_idx], all_labels[fit_idx])
        val_part = (all_data[:, val_idx], all_labels[val_idx])
        mdl = trainer(fit_part[0], fit_part[1], params)
        acc = accuracy_score(val_part[1], predictor(val_part[0], mdl))
        accs = accs + [acc]
        models = models + [mdl]
    avg = float(np.average(accs))
    return (avg, models)
