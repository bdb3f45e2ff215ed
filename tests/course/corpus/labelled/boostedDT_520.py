# Wrong from: weights
# Right: w = w * np.exp(np.where(wrong, beta, -beta))
import numpy as np
from sklearn import tree


class BoostedDT:

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        n, d = X.shape
        self.classes = np.unique(y)
        K = len(self.classes)
        self.trees, self.betas = [], []
        w = np.ones(n) / n
        for t in range(self.numBoostingIters):
            h = tree.DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            h.fit(X, y, sample_weight=w)
            wrong = h.predict(X) != y
            epsilon = np.sum(w[wrong])
            if epsilon == 0:
                # a perfect tree is all we need
                self.trees, self.betas = [h], [1.0]
                break
            beta = 0.5 * (np.log((1 - epsilon) / epsilon) + np.log(K - 1))
            w = w + np.exp(np.where(wrong, beta, -beta))  # here
            w = w / np.sum(w)
            self.trees.append(h)
            self.betas.append(beta)

    def predict(self, X):
        votes = np.zeros((X.shape[0], len(self.classes)))
        for h, beta in zip(self.trees, self.betas):
            votes += beta * (h.predict(X)[:, None] == self.classes)
        best = np.argmax(votes, axis=1)
        return self.classes[best]
