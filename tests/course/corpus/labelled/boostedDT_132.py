# Wrong from: beta
import numpy as np
from sklearn.preprocessing import LabelEncoder
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def one_round(self, X, z, w):
        stump = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=446)
        stump.fit(X, z, sample_weight=w)
        off = stump.predict(X) != z
        eps = max(w[off].sum(), 1e-12)
        odds = (1 - eps) / eps
        beta = 0.5 * (np.log2(odds) + np.log2(self.k - 1))  # here
        new_w = w * np.exp(beta * off - beta * ~off)
        return stump, beta, new_w / new_w.sum()

    def fit(self, X, y):
        self.enc = LabelEncoder()
        z = self.enc.fit_transform(y)
        self.k = len(self.enc.classes_)
        w = np.ones(z.size) / z.size
        self.stumps, self.betas = [], []
        for _ in range(self.numBoostingIters):
            stump, beta, w = self.one_round(X, z, w)
            self.stumps.append(stump)
            self.betas.append(beta)
        return self

    def predict(self, X):
        P = np.stack([s.predict(X) for s in self.stumps], axis=1)
        best = [np.bincount(row, weights=self.betas, minlength=self.k).argmax() for row in P]
        return self.enc.inverse_transform(best)
