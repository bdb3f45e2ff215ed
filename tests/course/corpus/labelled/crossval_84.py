# Wrong from: mean. The running average is halved with each new fold, so later folds count for more than earlier ones.
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    fold_of = np.arange(all_labels.size) % folds
    average = None

    for fold in range(folds):
        testing = fold_of == fold
        training = np.logical_not(testing)

        classifier = trainer(all_data[:, training], all_labels[training], params)
        errors = predictor(all_data[:, testing], classifier) != all_labels[testing]
        acc = 1.0 - errors.mean()

        if average is None:
            average = acc
        else:
            average = (average + acc) / 2  # here

    return average
