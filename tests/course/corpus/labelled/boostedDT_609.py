# Wrong from: stopping
# Right: if err >= 1 - 1 / self.classes_.size and self.models_:
import numpy as np
from sklearn.tree import DecisionTreeClassifier

TINY = 1e-10


def weighted_error(weights, truth, predicted):
    return float(np.clip(weights @ (truth != predicted), TINY, 1 - TINY))


def samme_beta(err, k):
    odds = (1 - err) / err
    return np.log(odds * (k - 1)) / 2


def reweight(weights, truth, predicted, beta):
    agreement = 2 * (truth == predicted).astype(int) - 1
    updated = weights * np.exp(-beta * agreement)
    return updated / np.sum(updated)


class BoostedDT:
    """AdaBoost-SAMME, one helper for each formula."""

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        y = np.ravel(y)
        self.classes_ = np.unique(y)
        self.models_, self.betas_ = [], []
        weights = np.full(y.size, 1 / y.size)
        for _ in range(self.numBoostingIters):
            model = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=42)
            predicted = model.fit(X, y, sample_weight=weights).predict(X)
            err = weighted_error(weights, y, predicted)
            if err >= 1 / self.classes_.size and self.models_:  # here
                break  # no better than guessing
            beta = samme_beta(err, self.classes_.size)
            weights = reweight(weights, y, predicted, beta)
            self.models_.append(model)
            self.betas_.append(beta)
        return self

    def predict(self, X):
        outputs = np.array([m.predict(X) for m in self.models_])  # T x n
        support = [np.dot(self.betas_, outputs == c) for c in self.classes_]
        return self.classes_[np.argmax(support, axis=0)]
