# Wrong from: priors
import numpy as np
from scipy.special import softmax, xlogy


class NaiveBayes:
    """Multinomial naive Bayes."""

    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self._reset()

    def _reset(self):
        self.feature_totals = {}
        self.class_sizes = {}

    def _update(self, X, y):
        for label in np.unique(y):
            block = X[y == label]
            if label not in self.class_sizes:
                self.class_sizes[label] = 0
                self.feature_totals[label] = np.zeros(X.shape[1])
            self.class_sizes[label] += block.sum()  # here
            self.feature_totals[label] += block.sum(axis=0)
        self.classes_ = np.array(sorted(self.class_sizes))
        sizes = np.array([self.class_sizes[c] for c in self.classes_])
        table = np.array([self.feature_totals[c] for c in self.classes_])
        table = table + int(self.useLaplaceSmoothing)
        self.priors_ = sizes / sizes.sum()
        self.theta_ = table / table.sum(axis=1, keepdims=True)
        return self

    def fit(self, X, y):
        self._reset()
        return self._update(X, y)

    def _joint(self, X):
        return np.log(self.priors_) + xlogy(X[:, None, :], self.theta_).sum(axis=2)

    def predict(self, X):
        return self.classes_[np.argmax(self._joint(X), axis=1)]

    def predictProbs(self, X):
        return softmax(self._joint(X), axis=1)


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        return self._update(np.atleast_2d(X), np.atleast_1d(y))
