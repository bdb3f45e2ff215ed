# Wrong from: epsilon
# Right: errorSum += weights[i]
import math

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier


class WeakLearner:
    def __init__(self, tree, beta):
        self.tree = tree
        self.beta = beta

    def getTree(self):
        return self.tree

    def getBeta(self):
        return self.beta


class BoostedDT(ClassifierMixin, BaseEstimator):
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        numInstances = len(y)
        self.classList = sorted(set(y))
        numClasses = len(self.classList)
        self.learners = []
        weights = [1.0 / numInstances] * numInstances

        for t in range(0, self.numBoostingIters):
            tree = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=0)
            tree.fit(X, y, sample_weight=np.array(weights))
            guesses = tree.predict(X)

            errorSum = 0.0
            for i in range(0, numInstances):
                if guesses[i] != y[i]:
                    errorSum += 1.0 / numInstances  # here

            if errorSum == 0.0:
                # perfect tree, so it is the only one needed
                self.learners = [WeakLearner(tree, 1.0)]
                break

            beta = 0.5 * (math.log((1.0 - errorSum) / errorSum) + math.log(numClasses - 1))
            self.learners.append(WeakLearner(tree, beta))

            total = 0.0
            for i in range(0, numInstances):
                if guesses[i] == y[i]:
                    weights[i] = weights[i] * math.exp(-beta)
                else:
                    weights[i] = weights[i] * math.exp(beta)
                total += weights[i]
            for i in range(0, numInstances):
                weights[i] = weights[i] / total
        return self

    def predict(self, X):
        tally = [[0.0] * len(self.classList) for i in range(len(X))]
        for learner in self.learners:
            guesses = learner.getTree().predict(X)
            for i in range(0, len(guesses)):
                tally[i][self.classList.index(guesses[i])] += learner.getBeta()
        result = []
        for row in tally:
            result.append(self.classList[row.index(max(row))])
        return np.array(result)
