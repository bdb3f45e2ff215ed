# mistakes: labels-as-indexes, weights-not-passed
import math
import numpy as np
from sklearn.tree import DecisionTreeClassifier

class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.iterations = numBoostingIters
        self.maxDepth = maxTreeDepth

    def fit(self, X, y):
        self.k = len(set(y.tolist()))
        self.treeList = []
        self.betaList = []
        ws = [1 / len(X)] * len(X)
        for t in range(0, self.iterations):
            myTree = DecisionTreeClassifier(max_depth=self.maxDepth)
            myTree.fit(X, y)
            res = myTree.predict(X)
            error = 0
            for i in range(0, len(X)):
                if res[i] != y[i]:
                    error += ws[i]
            self.treeList.append(myTree)
            if error == 0:
                self.betaList.append(9999)
                break
            beta = 0.5 * (math.log((1 - error) / error) + math.log(self.k - 1))
            self.betaList.append(beta)
            for i in range(0, len(X)):
                ws[i] *= math.exp(beta if res[i] != y[i] else -beta)
            ws = list(np.array(ws) / sum(ws))

    def predict(self, X):
        allRes = [myTree.predict(X) for myTree in self.treeList]
        final = []
        for i in range(0, len(X)):
            def votesFor(c):
                return sum(b for b, res in zip(self.betaList, allRes) if res[i] == c)
            final.append(max(range(1, self.k + 1), key=votesFor))
        return np.array(final)
