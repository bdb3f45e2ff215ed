# Wrong from: votes. In predict the beta is looked up with the class index instead of the tree index.
import numpy as np
from sklearn import tree


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        self.classes = np.unique(y)
        self.K = len(self.classes)
        self.clfs = [None] * self.numBoostingIters
        self.betas = [None] * self.numBoostingIters
        logw = np.zeros(len(y))
        for i in range(self.numBoostingIters):
            w = np.exp(logw - logw.max())
            w /= w.sum()
            self.clfs[i] = tree.DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            self.clfs[i].fit(X, y, sample_weight=w)
            incorrect = np.not_equal(self.clfs[i].predict(X), y)
            error = np.maximum(np.sum(w * incorrect), 1e-10)
            self.betas[i] = .5 * (np.log((1 - error) / error) + np.log(self.K - 1))
            logw += np.where(incorrect, self.betas[i], -self.betas[i])

    def predict(self, X):
        preds = [clf.predict(X) for clf in self.clfs]
        sums = np.zeros((X.shape[0], self.K))
        for i in range(self.K):
            for j in range(len(preds)):
                sums[:, i] += self.betas[i] * (preds[j] == self.classes[i])  # here
        return self.classes[np.argmax(sums, axis=1)]
