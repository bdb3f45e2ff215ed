# Wrong from: other
# Right: models.append(model)
import numpy as np
from scipy import sparse


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    features = all_data.tocsc() if sparse.issparse(all_data) else np.asarray(all_data)
    labels = np.ravel(all_labels)
    parts = np.array_split(np.arange(len(labels)), folds)
    scores, models = [], []
    for i in range(folds):
        test_part = parts[i]
        train_part = np.hstack([p for j, p in enumerate(parts) if j != i])
        model = trainer(features[:, train_part], labels[train_part], params)
        pred = predictor(features[:, test_part], model)
        scores.append(np.mean(pred == labels[test_part]))
        models = [model]  # here
    return Score(np.mean(scores), models)


class Score(float):
    def __new__(cls, accuracy, models=()):
        return super().__new__(cls, accuracy)

    def __init__(self, accuracy, models=()):
        self.models = list(models)

    def __iter__(self):
        return iter((float(self), self.models))
