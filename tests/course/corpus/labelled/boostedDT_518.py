# Wrong from: weights
# Right: wt[~ok] *= np.exp(self.beta[t])
import numpy as np
from sklearn.tree import DecisionTreeClassifier as DT


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        """Train one tree per round on the reweighted data."""
        self.hs, self.beta = {}, {}
        self.cls = np.unique(y)
        numClasses = self.cls.shape[0]
        wt = np.repeat(1 / X.shape[0], X.shape[0])
        for t in range(1, self.numBoostingIters + 1):
            self.hs[t] = DT(max_depth=self.maxTreeDepth).fit(X, y, sample_weight=wt)
            ok = self.hs[t].predict(X) == y
            eps = wt[~ok].sum()
            if eps == 0:
                self.beta[t] = sum(self.beta.values()) + 1  # outvotes the rest
                break
            self.beta[t] = 0.5 * (np.log(1 - eps) - np.log(eps) + np.log(numClasses - 1))
            wt[ok] *= np.exp(-self.beta[t])
            wt[~ok] *= self.beta[t]  # here
            wt /= wt.sum()

    def predict(self, X):
        """Weighted majority vote."""
        allPreds = np.array([self.hs[t].predict(X) for t in self.hs])
        b = np.array([self.beta[t] for t in self.hs])
        perClass = np.array([b @ (allPreds == c) for c in self.cls])
        return self.cls[np.argmax(perClass, axis=0)]
