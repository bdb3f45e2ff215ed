# Wrong from: folds. Every group has n // folds examples, so the remainder is never tested.
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    n = len(all_labels)
    edges = [k * (n // folds) for k in range(folds + 1)]  # here
    scores, models = [], []
    for start, stop in zip(edges, edges[1:]):
        rest = np.r_[0:start, stop:n]
        model = trainer(all_data[:, rest], all_labels[rest], params)
        guesses = predictor(all_data[:, start:stop], model)
        scores.append(np.mean(guesses == all_labels[start:stop]))
        models.append(model)
    return sum(scores) / len(scores), models
