# Wrong from: beta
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
        self.clfs = []
        self.betas = []
        w = np.ones(n) / n
        for t in range(self.numBoostingIters):
            clf = tree.DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=0)
            clf.fit(X, y, sample_weight=w)
            wrong = clf.predict(X) != y
            epsilon = max(w[wrong].sum(), 1e-12)
            beta = 0.5 * np.log((1 - epsilon) / epsilon) + np.log(K - 1)  # here
            w = w * np.exp(np.where(wrong, beta, -beta))
            w = w / w.sum()
            self.clfs.append(clf)
            self.betas.append(beta)

    def predict(self, X):
        votes = np.zeros((X.shape[0], len(self.classes)))
        for clf, beta in zip(self.clfs, self.betas):
            votes += beta * (clf.predict(X)[:, None] == self.classes)
        return self.classes[votes.argmax(axis=1)]
