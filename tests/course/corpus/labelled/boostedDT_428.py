# Wrong from: stopping
# Right: if err >= 1 - 1 / k and self.stages_:
from collections import namedtuple

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier

Stage = namedtuple("Stage", "tree beta")


class BoostedDT(ClassifierMixin, BaseEstimator):
    def __init__(self, numBoostingIters: int = 100, maxTreeDepth: int = 3) -> None:
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y) -> "BoostedDT":
        self.classes_, target = np.unique(y, return_inverse=True)
        k = len(self.classes_)
        log_w = np.zeros(len(target))  # log domain, for stability
        self.stages_ = []

        for _ in range(self.numBoostingIters):
            w = softmax(log_w)
            tree = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=0)
            miss = tree.fit(X, target, sample_weight=w).predict(X) != target
            err = w[miss].sum()
            if err == 0:
                self.stages_ = [Stage(tree, 1.0)]
                break
            # no better than guessing
            if err >= 0.5 and self.stages_:  # here
                break
            beta = 0.5 * (np.log1p(-err) - np.log(err) + np.log(k - 1))
            self.stages_.append(Stage(tree, beta))
            log_w += np.where(miss, beta, -beta)
        return self

    def predict(self, X):
        picks = np.column_stack([s.tree.predict(X) for s in self.stages_])
        betas = [s.beta for s in self.stages_]
        votes = np.array([np.bincount(row, betas, len(self.classes_)) for row in picks])
        return self.classes_[votes.argmax(1)]
