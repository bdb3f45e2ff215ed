# Wrong from: beta
# Right: beta_t = 0.5 * (log_odds + np.log(self.K - 1))
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier


class BoostedDT(ClassifierMixin, BaseEstimator):
    def __init__(self, numBoostingIters: int = 100, maxTreeDepth: int = 3) -> None:
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        X, y = np.asarray(X), np.asarray(y)
        n, d = X.shape
        self.classes = np.unique(y)
        self.K = len(self.classes)
        self.h = {}
        self.beta = {}

        # Step 1: uniform weights
        w_t = np.repeat(1 / n, n)

        for t in range(1, self.numBoostingIters + 1):
            # Step 2: train on the weighted data
            self.h[t] = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=0)
            self.h[t].fit(X, y, sample_weight=w_t)
            y_pred = self.h[t].predict(X)

            # Step 3: weighted training error
            epsilon_t = np.sum(w_t[y_pred != y])
            if epsilon_t == 0:
                self.beta[t] = 1e6
                break

            # Step 4: SAMME coefficient
            log_odds = np.log((1 - epsilon_t) / epsilon_t)
            beta_t = 0.5 * log_odds + np.log(self.K - 1)  # here
            self.beta[t] = beta_t

            # Step 5: update and normalise
            w_t[y_pred != y] *= np.exp(beta_t)
            w_t[y_pred == y] *= np.exp(-beta_t)
            w_t = w_t / np.sum(w_t)

        return self

    def predict(self, X):
        X = np.asarray(X)
        n = X.shape[0]
        score = np.zeros((n, self.K))
        for t in self.h:
            cols = np.searchsorted(self.classes, self.h[t].predict(X))
            score[np.arange(n), cols] += self.beta[t]
        return self.classes[np.argmax(score, axis=1)]
