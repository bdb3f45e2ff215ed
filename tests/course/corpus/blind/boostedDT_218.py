# Wrong from: votes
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
        self.models = []
        self.betas = []
        weights = np.full(n, 1.0 / n)
        for t in range(self.numBoostingIters):
            clf = tree.DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            clf.fit(X, y, sample_weight=weights)
            pred = clf.predict(X)
            epsilon = 1e-12
            for i in range(n):
                if pred[i] != y[i]:
                    epsilon += weights[i]
            beta = 0.5 * (np.log((1 - epsilon) / epsilon) + np.log(K - 1))
            for i in range(n):
                if pred[i] == y[i]:
                    weights[i] *= np.exp(-beta)
                else:
                    weights[i] *= np.exp(beta)
            weights /= np.sum(weights)
            self.models.append(clf)
            self.betas.append(beta)

    def predict(self, X):
        n = X.shape[0]
        votes = np.zeros((n, len(self.classes)))
        for t in range(len(self.models)):
            pred = self.models[t].predict(X)
            for i in range(n):
                k = np.where(self.classes == pred[i])[0][0]
                votes[i, k] += self.betas[k]  # here
        return self.classes[np.argmax(votes, axis=1)]
