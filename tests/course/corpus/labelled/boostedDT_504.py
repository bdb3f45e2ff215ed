# Wrong from: stopping
# Right: if e >= 1 - 1 / self.K:
import numpy as np
from sklearn import tree

class BoostedDT:

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.iters = numBoostingIters
        self.maxDepth = maxTreeDepth

    def fit(self, X, y):
        # work with labels 0..K-1 internally
        self.names, target = np.unique(y, return_inverse=True)
        self.K = len(self.names)
        self.models = []
        self.alphas = []
        D = np.ones(len(target)) / len(target)
        it = 0
        while it < self.iters:
            dt = tree.DecisionTreeClassifier(max_depth=self.maxDepth)
            dt.fit(X, target, sample_weight=D)
            miss = (dt.predict(X) != target).astype(float)
            e = (D * miss).sum()
            if e == 0:
                self.models = [dt]
                self.alphas = [1.0]
                break
            if e >= 0.5:  # here
                break
            alpha = 0.5 * (np.log((1 - e) / e) + np.log(self.K - 1))
            self.models.append(dt)
            self.alphas.append(alpha)
            D = D * np.exp(alpha * (2 * miss - 1))
            D = D / D.sum()
            it += 1

    def predict(self, X):
        n = X.shape[0]
        table = np.zeros((n, self.K))
        for m in range(len(self.models)):
            table[np.arange(n), self.models[m].predict(X)] += self.alphas[m]
        idx = table.argmax(1)
        return self.names[idx]
