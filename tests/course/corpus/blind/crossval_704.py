# Wrong from: folds
# Right: keep = np.setdiff1d(np.arange(N), holdout)
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    N = all_labels.shape[0]
    rs = np.random.RandomState(123)
    subsets = {number: [] for number in range(1, folds + 1)}
    turn = 0
    for c in np.unique(all_labels):
        for example in rs.permutation(np.where(all_labels == c)[0]):
            subsets[turn % folds + 1].append(example)
            turn += 1

    acc = {}
    for number in range(1, folds + 1):
        holdout = np.array(subsets[number])
        keep = np.setdiff1d(np.arange(N), number)  # here
        classifier = trainer(all_data[:, keep], all_labels[keep], params)
        predicted = predictor(all_data[:, holdout], classifier)
        hits = sum(1 for p, t in zip(predicted, all_labels[holdout]) if p == t)
        acc[number] = hits / len(holdout)

    average = sum(acc.values()) / folds
    return average
