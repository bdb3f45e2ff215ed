# Wrong from: folds
# Right: testing = testing[testing >= 0]
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    """Returns the average held-out accuracy."""
    num_examples = all_data.shape[1]
    shuffled = np.random.RandomState(7).permutation(num_examples)
    by_class = np.concatenate([shuffled[all_labels[shuffled] == c] for c in np.unique(all_labels)])

    # pad with -1 so that the indices fit in a table with one row per fold
    per_fold = int(np.ceil(num_examples / folds))
    padded = -np.ones(per_fold * folds, dtype=int)
    padded[:num_examples] = by_class
    table = padded.reshape((per_fold, folds)).T

    fold_scores = []
    fold = 0
    while fold < folds:
        testing = table[fold]
        testing = testing[testing > 0]  # here
        training = np.delete(table, fold, axis=0).ravel()
        training = training[training >= 0]

        model = trainer(all_data[:, training], all_labels[training], params)
        output = predictor(all_data[:, testing], model)
        num_wrong = np.sum(output != all_labels[testing])
        fold_scores.append(1 - num_wrong / testing.size)
        fold += 1

    score = np.average(fold_scores)
    return float(score)
