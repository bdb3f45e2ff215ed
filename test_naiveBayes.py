"""Multinomial naive Bayes on handwritten digits. Run it with python or with pytest."""

import numpy as np
from sklearn.datasets import load_digits

from naiveBayes import NaiveBayes


def digits_split():
    """Return X_train, y_train, X_test and y_test, by the course's 50:50 split."""
    X, y = load_digits(return_X_y=True)
    train, test = np.split(np.random.RandomState(13).permutation(len(y)), [len(y) // 2])
    return X[train], y[train], X[test], y[test]


def batch_hits():
    """Return, for each test digit, whether naive Bayes gets it right."""
    X, y, X_test, y_test = digits_split()
    model = NaiveBayes(useLaplaceSmoothing=True)
    model.fit(X, y)
    return model.predict(X_test) == y_test


def report(name, hits):
    print(f"{name} accuracy = {hits.mean():.4f} ({hits.sum()}/{len(hits)})")


def test_naive_bayes_gets_801_of_899_digits():
    assert batch_hits().sum() == 801


if __name__ == "__main__":
    report("Naive Bayes", batch_hits())
