# Wrong from: folds
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    d, n = all_data.shape
    indices = np.arange(n)
    chunks = np.array_split(indices, folds)

    scores = np.zeros(folds)
    models = []
    for i in range(folds):
        test_idx = chunks[i]
        train_idx = np.concatenate(chunks[:i] + chunks[i:])  # here
        model = trainer(all_data[:, train_idx], all_labels[train_idx], params)
        models.append(model)
        predictions = predictor(all_data[:, test_idx], model)
        scores[i] = np.mean(predictions == all_labels[test_idx])
    score = np.mean(scores)
    return score, models
