# Wrong from: votes
# Right: table[rows, self.clfs[t].predict(X)] += self.beta[t]
import numpy as np
from sklearn import tree


class BoostedDT:

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.iters = numBoostingIters
        self.maxDepth = maxTreeDepth
        self.clfs = None
        self.beta = None

    def fit(self, X, y):
        # work with labels 0..K-1 and convert back in predict
        self.names, target = np.unique(np.ravel(y), return_inverse=True)
        n, d = X.shape
        self.K = self.names.shape[0]
        self.clfs = []
        self.beta = np.zeros(self.iters)
        sw = np.repeat(1.0 / n, n)

        for t in range(self.iters):
            dt = tree.DecisionTreeClassifier(max_depth=self.maxDepth, random_state=0)
            dt.fit(X, target, sample_weight=sw)
            self.clfs.append(dt)
            wrong = (dt.predict(X) != target).astype(float)
            e = max(sw.dot(wrong), 1e-12)
            self.beta[t] = 0.5 * np.log((1 - e) * (self.K - 1) / e)
            sw[wrong == 1] *= np.exp(self.beta[t])
            sw[wrong == 0] *= np.exp(-self.beta[t])
            sw /= sw.sum()
        return self

    def predict(self, X):
        rows = np.arange(X.shape[0])
        table = np.zeros((X.shape[0], self.K))
        for t in range(len(self.clfs)):
            table[rows, self.clfs[t].predict(X)] += self.beta[-1]  # here
        winners = table.argmax(axis=1)
        return self.names[winners]
