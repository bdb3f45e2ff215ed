# Wrong from: epsilon
import numpy as np
from sklearn import tree


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.num = numBoostingIters
        self.dep = maxTreeDepth

    def fit(self, X, y):
        self.lab = np.unique(y)
        self.arr1 = []
        self.arr2 = []
        ww = np.array([1 / len(y) for _ in y])
        for a in range(self.num):
            tr = tree.DecisionTreeClassifier(max_depth=self.dep, random_state=0)
            tr.fit(X, y, sample_weight=ww)
            out = tr.predict(X)
            idx = [j for j in range(len(y)) if out[j] != y[j]]
            temp = 0.0
            for j in range(len(idx)):
                temp = temp + ww[j]  # here
            temp = min(max(temp, 1e-12), 1 - 1e-12)
            bb = 0.5 * (np.log((1 - temp) / temp) + np.log(len(self.lab) - 1))
            mult = np.full(len(y), np.exp(-bb))
            mult[idx] = np.exp(bb)
            ww = ww * mult
            ww = ww / sum(ww)
            self.arr1.append(tr)
            self.arr2.append(bb)

    def predict(self, X):
        s = {c: np.zeros(len(X)) for c in self.lab}
        for a in range(self.num):
            out = self.arr1[a].predict(X)
            for c in s:
                s[c][out == c] += self.arr2[a]
        return np.array([max(s, key=lambda c: s[c][j]) for j in range(len(X))])
