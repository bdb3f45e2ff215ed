# Wrong from: epsilon
# Right: model.fit(X, y, sample_weight=self.w)
import numpy as np
from numpy import exp, log
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier


class BoostedDT(ClassifierMixin, BaseEstimator):

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        X = np.array(X, dtype=float)
        y = np.array(y).flatten()
        N = X.shape[0]
        self.C = np.unique(y)
        self.w = np.ones(N) / float(N)
        self.H = list()
        self.B = list()
        for it in range(self.numBoostingIters):
            model = DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            model.fit(X, y)  # here
            y_pred = model.predict(X)
            E = 0
            for wi, a, b in zip(self.w, y, y_pred):
                if a != b:
                    E = E + wi
            self.H.append(model)
            if E == 0:  # avoid dividing by zero
                self.B.append(float("inf"))
                break
            B = (log((1 - E) / E) + log(len(self.C) - 1)) * 0.5
            self.B.append(B)
            same = (y == y_pred).astype(int) * 2 - 1
            self.w = self.w * exp(-1 * B * same)
            Z = sum(self.w)
            self.w = self.w / Z
        return self

    def predict(self, X):
        X = np.array(X, dtype=float)
        S = np.zeros((X.shape[0], len(self.C)))
        for model, B in zip(self.H, self.B):
            S += np.where(model.predict(X).reshape(-1, 1) == self.C.reshape(1, -1), B, 0)
        return np.take(self.C, np.argmax(S, axis=1))
