# Wrong from: epsilon. The error adds up the weights of the rows that the tree gets right.
import numpy as np
from sklearn import tree


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        n = len(y)
        self.labels = list(np.unique(y))
        self.hypotheses = {}
        w = [1.0 / n] * n
        for t in range(self.numBoostingIters):
            h = tree.DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            h.fit(X, y, sample_weight=np.array(w))
            out = h.predict(X)
            epsilon = sum(w[i] for i in range(n) if out[i] == y[i])  # here
            epsilon = min(max(epsilon, 1e-10), 1 - 1e-10)
            beta = 0.5 * (np.log((1 - epsilon) / epsilon) + np.log(len(self.labels) - 1))
            for i in range(n):
                if out[i] == y[i]:
                    w[i] *= np.exp(-beta)
                else:
                    w[i] *= np.exp(beta)
            Z = sum(w)
            w = [wi / Z for wi in w]
            self.hypotheses[t] = (h, beta)

    def predict(self, X):
        score = np.zeros((len(self.labels), len(X)))
        for h, beta in self.hypotheses.values():
            for i, label in enumerate(h.predict(X)):
                score[self.labels.index(label), i] += beta
        return np.array([self.labels[k] for k in score.argmax(axis=0)])
