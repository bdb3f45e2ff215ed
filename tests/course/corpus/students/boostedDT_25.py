# mistakes: k-is-rounds, one-tree-object
import numpy as np
from sklearn import tree


class BoostedDT:

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.base = tree.DecisionTreeClassifier(max_depth=maxTreeDepth)
        self.B = np.zeros(numBoostingIters)

    def fit(self, X, y):
        n, K = X.shape[0], self.B.shape[0]
        self.H = []
        self.Y = np.unique(y)
        w = np.full(n, 1.0 / n)
        for k in range(K):
            self.H.append(self.base.fit(X, y, sample_weight=w))
            z = self.H[k].predict(X) != y
            e = np.inner(w, z) + np.finfo(float).eps
            self.B[k] = np.log(np.sqrt((K - 1) * (1 - e) / e))
            w = w * np.exp(self.B[k]) ** np.where(z, 1, -1)
            w = w / np.linalg.norm(w, 1)

    def predict(self, X):
        P = np.stack([h.predict(X) for h in self.H])
        V = np.einsum('t,tnc->nc', self.B, (P[..., None] == self.Y) * 1.0)
        return self.Y[V.argmax(1)]
