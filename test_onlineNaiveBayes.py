"""Online against batch naive Bayes, on handwritten digits. Run it with python or with pytest."""

import numpy as np

from naiveBayes import OnlineNaiveBayes
from test_naiveBayes import batch_hits, digits_split, report


def online_hits():
    """Return, for each test digit, whether a model that learned row by row gets it right."""
    X, y, X_test, y_test = digits_split()
    model = OnlineNaiveBayes(useLaplaceSmoothing=True)
    for row, label in zip(X, y, strict=True):
        model.fit(row, label)
    return model.predict(X_test) == y_test


def test_online_equals_batch():
    assert np.array_equal(online_hits(), batch_hits())


if __name__ == "__main__":
    report("Batch naive Bayes", batch_hits())
    report("Online naive Bayes", online_hits())
