# Wrong from: votes
# Right: tallies[i][label] = tallies[i].get(label, 0) + b
import math
import numpy as np
from sklearn import tree


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth
        self.ensemble = []

    def fit(self, X, y):
        y = np.ravel(y)
        n = len(y)
        self.ensemble = []
        numClasses = len(set(y))
        D = [1.0 / n] * n
        for it in range(self.numBoostingIters):
            clf = tree.DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=0)
            clf.fit(X, y, sample_weight=np.array(D))
            guesses = clf.predict(X)

            # weighted training error
            error = 0.0
            for i in range(n):
                if guesses[i] != y[i]:
                    error += D[i]
            if error == 0:
                error = 1e-12

            b = 0.5 * (math.log((1 - error) / error) + math.log(numClasses - 1))
            self.ensemble.append((clf, b))

            for i in range(n):
                if guesses[i] == y[i]:
                    D[i] = D[i] * math.exp(-b)
                else:
                    D[i] = D[i] * math.exp(b)
            total = sum(D)
            for i in range(n):
                D[i] = D[i] / total
        return self

    def predict(self, X):
        tallies = [{} for _ in range(len(X))]
        for clf, b in self.ensemble:
            for i, label in enumerate(clf.predict(X)):
                tallies[i][label] = tallies[i].get(label, 0) + 1  # here
        answer = []
        for tally in tallies:
            answer.append(max(sorted(tally), key=tally.get))
        return np.array(answer)
