# Wrong from: weights
# Right: sample_weight = sample_weight * np.exp(2 * beta * incorrect)
import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier

TINY = 1e-15


class BoostedDT(ClassifierMixin, BaseEstimator):
    def __init__(self, numBoostingIters: int = 100, maxTreeDepth: int = 3) -> None:
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X: ArrayLike, y: ArrayLike) -> "BoostedDT":
        y = np.asarray(y)
        self.classes_ = np.unique(y)
        n_classes = self.classes_.size
        self.estimators_, self.betas_ = [], []
        sample_weight = np.full(y.size, 1 / y.size)

        for _ in range(self.numBoostingIters):
            estimator = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=0)
            incorrect = estimator.fit(X, y, sample_weight=sample_weight).predict(X) != y
            epsilon = max(np.average(incorrect, weights=sample_weight), TINY)
            beta = 0.5 * (np.log((1 - epsilon) / epsilon) + np.log(max(n_classes - 1, 1)))
            self.estimators_.append(estimator)
            self.betas_.append(beta)
            if not incorrect.any():
                break
            sample_weight = sample_weight * np.exp(beta * incorrect)  # here
            sample_weight /= sample_weight.sum()
        return self

    def predict(self, X: ArrayLike) -> NDArray:
        votes = sum(
            beta * (estimator.predict(X)[:, None] == self.classes_)
            for beta, estimator in zip(self.betas_, self.estimators_)
        )
        return self.classes_[votes.argmax(axis=1)]
