# Wrong from: weights
# Right: D = D * np.exp(2 * alpha * miss)
import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier


class BoostedDT(ClassifierMixin, BaseEstimator):
    def __init__(self, numBoostingIters: int = 100, maxTreeDepth: int = 3) -> None:
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X: ArrayLike, y: ArrayLike) -> "BoostedDT":
        X, y = np.asarray(X), np.asarray(y)
        self.classes_ = np.unique(y)
        K = self.classes_.size
        self.estimators_, self.alphas_ = [], []
        D = np.full(y.size, 1 / y.size)

        for m in range(self.numBoostingIters):
            clf = DecisionTreeClassifier(max_depth=self.maxTreeDepth).fit(X, y, sample_weight=D)
            miss = (clf.predict(X) != y).astype(float)
            err = D @ miss
            if err <= 0:
                self.estimators_, self.alphas_ = [clf], [1.0]
                break
            # SAMME
            alpha = (np.log((1 - err) / err) + np.log(K - 1)) / 2
            D = D * np.exp(alpha * miss)  # here
            D /= D.sum()
            self.estimators_.append(clf)
            self.alphas_.append(alpha)

        return self

    def predict(self, X: ArrayLike) -> NDArray:
        tally = sum(
            a * (clf.predict(X)[:, None] == self.classes_)
            for a, clf in zip(self.alphas_, self.estimators_)
        )
        return self.classes_[tally.argmax(axis=1)]
