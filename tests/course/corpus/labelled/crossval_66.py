# Wrong from: mean. The running average halves the sum of the old average and the new accuracy, so later folds count for more.
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    n = all_labels.shape[0]
    edges = [n * i // folds for i in range(folds + 1)]
    average = None
    trained = []
    done = 0
    for first, last in zip(edges, edges[1:]):
        test_cols = list(range(first, last))
        train_cols = list(range(first)) + list(range(last, n))
        clf = trainer(all_data[:, train_cols], all_labels[train_cols], params)
        acc = np.equal(predictor(all_data[:, test_cols], clf), all_labels[test_cols]).mean()
        trained.append(clf)
        done += 1
        if done == 1:
            average = acc
        else:
            average = (average + acc) / 2  # here
    return average, trained
