# Wrong from: epsilon. The 0/1 integer array of misses is used as an index, so the error adds up copies of the first two weights.
import numpy as np
from sklearn import tree


class BoostedDT:

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        self.classes = np.unique(y)
        K = self.classes.size
        self.clfs, self.betas = [], []
        D = np.ones(X.shape[0]) / X.shape[0]
        for t in range(self.numBoostingIters):
            clf = tree.DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            clf.fit(X, y, sample_weight=D)
            incorrect = (clf.predict(X) != y).astype(int)
            epsilon = np.sum(D[incorrect])  # here
            epsilon = np.clip(epsilon, 1e-10, 1 - 1e-10)
            beta = (np.log((1 - epsilon) / epsilon) + np.log(K - 1)) / 2
            D = D * np.exp(beta * (2 * incorrect - 1))
            D = D / D.sum()
            self.clfs.append(clf)
            self.betas.append(beta)

    def predict(self, X):
        guesses = np.array([clf.predict(X) for clf in self.clfs])
        support = [np.dot(self.betas, guesses == c) for c in self.classes]
        return self.classes[np.argmax(support, axis=0)]
