# Wrong from: folds
# Right: training = everything[~np.isin(everything, holdout)]
import numpy as np
from scipy import sparse


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    if sparse.issparse(all_data):
        all_data = all_data.tocsc()
    else:
        all_data = np.asarray(all_data)
    all_labels = np.ravel(all_labels)
    everything = np.arange(len(all_labels))
    models = []
    accuracies = []
    for holdout in np.array_split(everything, folds):
        training = everything[np.isin(everything, holdout)]  # here
        model = trainer(all_data[:, training], all_labels[training], params)
        predicted = predictor(all_data[:, holdout], model)
        accuracies.append(np.average(predicted == all_labels[holdout]))
        models.append(model)
    return Score(np.average(accuracies), models)


class Score(float):
    def __new__(cls, accuracy, models=()):
        return super().__new__(cls, accuracy)

    def __init__(self, accuracy, models=()):
        self.models = list(models)

    def __iter__(self):
        return iter((float(self), self.models))
