# Wrong from: beta. K is taken from the second dimension of X, so it is the number of features and not of classes.
import numpy as np
from sklearn.tree import DecisionTreeClassifier as DTC


class BoostedDT(object):
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.iters, self.depth = numBoostingIters, maxTreeDepth

    def fit(self, X, y):
        self.names, target = np.unique(y, return_inverse=True)
        n, K = X.shape  # here
        w = np.repeat(1.0 / n, n)
        self.h = []
        self.alpha = np.zeros(self.iters)
        for m in range(self.iters):
            self.h.append(DTC(max_depth=self.depth).fit(X, target, sample_weight=w))
            bad = self.h[m].predict(X) != target
            err = max(w @ bad, 1e-10)
            # SAMME as in the paper: twice the vote, and only wrong rows are scaled
            self.alpha[m] = np.log(1 - err) - np.log(err) + np.log(K - 1)
            w = w * np.exp(self.alpha[m] * bad)
            w = w / np.sum(w)

    def predict(self, X):
        onehot = np.eye(len(self.names))
        F = np.zeros((len(X), len(self.names)))
        for a, h in zip(self.alpha, self.h):
            F += a * onehot[h.predict(X)]
        return self.names[F.argmax(1)]
