# Wrong from: weights. The table of weights is updated from its first row, the uniform start, instead of from the current round's row.
import numpy as np
from sklearn.tree import DecisionTreeClassifier as DT


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        T, n = self.numBoostingIters, X.shape[0]
        self.C = np.unique(y)
        W = np.empty((T + 1, n))  # one row of weights per round
        W[0] = 1 / n
        self.h, self.beta = [], []
        for t in range(T):
            self.h.append(DT(max_depth=self.maxTreeDepth).fit(X, y, sample_weight=W[t]))
            agree = np.where(self.h[t].predict(X) == y, 1.0, -1.0)
            e = max(1e-10, W[t, agree < 0].sum())
            self.beta.append(np.log(np.sqrt((1 / e - 1) * (len(self.C) - 1))))
            W[t + 1] = W[0] * np.exp(-self.beta[t] * agree)  # here
            W[t + 1] /= W[t + 1].sum()

    def predict(self, X):
        P = np.stack([h.predict(X) for h in self.h])
        V = np.einsum("t,tnk->nk", np.array(self.beta), (P[:, :, None] == self.C) * 1.0)
        return self.C[V.argmax(axis=1)]
