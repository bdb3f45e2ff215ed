# mistakes: labels-as-indexes, k-is-max-label, double-update
import numpy as np
from sklearn import tree

def getBeta(err, numClasses):
    return np.log((1 - err) / err) + np.log(numClasses - 1)

class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        y = y.astype(int)
        self.numClasses = np.amax(y) + 1
        self.trees = [None] * self.numBoostingIters
        self.betas = np.zeros(self.numBoostingIters)
        D = np.full(len(y), 1 / len(y))
        for r in range(self.numBoostingIters):
            self.trees[r] = tree.DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            self.trees[r].fit(X, y, D)
            bad = self.trees[r].predict(X) != y
            err = np.dot(D, bad)
            if err == 0:
                err = 0.0000000001
            self.betas[r] = getBeta(err, self.numClasses)
            D[bad] *= np.exp(self.betas[r])
            D[~bad] *= np.exp(-self.betas[r])
            D /= np.sum(D)

    def predict(self, X):
        allPreds = np.array([t.predict(X) for t in self.trees])
        answer = []
        for col in allPreds.T:
            answer.append(np.bincount(col, weights=self.betas).argmax())
        return np.array(answer)
