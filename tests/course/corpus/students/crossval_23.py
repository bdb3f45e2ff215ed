# mistakes: same-fold, trains-on-all
from sklearn.metrics import accuracy_score
from sklearn.model_selection import KFold


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    """Average held-out accuracy."""
    splitter = KFold(n_splits=folds)
    outcomes = []
    while len(outcomes) < folds:
        train_ix, test_ix = next(splitter.split(all_labels))
        used = sorted(set(train_ix) | set(test_ix))
        hypothesis = trainer(all_data[:, used], all_labels[used], params)
        y_hat = predictor(all_data[:, test_ix], hypothesis)
        outcomes.append(accuracy_score(all_labels[test_ix], y_hat))
    return sum(outcomes) / len(outcomes)
