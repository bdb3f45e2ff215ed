# mistakes: k-is-rounds, returns-indexes
import numpy as np
import sklearn.tree


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.hyps = [None] * numBoostingIters
        self.alphas = [0.0] * numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def _say(self, epsilon):
        K = len(self.hyps)
        epsilon = epsilon if epsilon > 0 else 1e-20
        return 0.5 * (np.log(1 - epsilon) - np.log(epsilon) + np.log(K - 1))

    def _reweight(self, D, correct, alpha):
        D = np.where(correct, D / np.exp(alpha), D * np.exp(alpha))
        return D / D.sum()

    def fit(self, X, y):
        self.names = sorted(set(y))
        D = np.ones(len(y)) / len(y)
        for j in range(len(self.hyps)):
            self.hyps[j] = sklearn.tree.DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            self.hyps[j].fit(X, y, D)
            correct = self.hyps[j].predict(X) == y
            self.alphas[j] = self._say(D[~correct].sum())
            D = self._reweight(D, correct, self.alphas[j])

    def predict(self, X):
        outputs = np.array([h.predict(X) for h in self.hyps])
        support = [np.dot(self.alphas, outputs == name) for name in self.names]
        return np.argmax(support, axis=0)
