# mistakes: no-perfect-guard, k-is-rounds, returns-indexes
'''
hw3 adaboost SAMME
'''
import numpy as np
from sklearn.tree import DecisionTreeClassifier as DT


class BoostedDT:

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.K = numBoostingIters
        self.D = maxTreeDepth
        self.models = None

    def fit(self, X, y):
        self.models = {}
        wts = np.ones(y.shape[0]) / y.shape[0]
        k = 0
        while k < self.K:
            m = DT(max_depth=self.D).fit(X, y, sample_weight=wts)
            agree = np.where(m.predict(X) == y, 1, -1)
            eps = wts[agree < 0].sum()
            B = (np.log(1 - eps) - np.log(eps) + np.log(self.K - 1)) / 2
            wts = wts * np.exp(-B * agree)
            wts = wts / wts.sum()
            self.models[k] = (B, m)
            k = k + 1
        # print(wts)

    def predict(self, X):
        total = 0
        for B, m in self.models.values():
            onehot = m.predict(X).reshape(-1, 1) == m.classes_
            total = total + B * onehot
        return np.argmax(total, axis=1)
