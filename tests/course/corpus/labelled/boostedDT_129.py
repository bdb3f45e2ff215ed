# Wrong from: epsilon
import numpy as np
from sklearn.tree import DecisionTreeClassifier


def weighted_error(truth, predicted, weights):
    mistakes = truth != predicted
    return np.mean(weights * mistakes)  # here


def normalize(vector):
    return vector / np.sum(vector)


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        self.classLabels = np.unique(y)
        numClasses = len(self.classLabels)
        self.treeList = []
        self.betaList = []
        instanceWeights = normalize(np.ones(len(y)))
        for iteration in range(self.numBoostingIters):
            newTree = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=0)
            newTree.fit(X, y, sample_weight=instanceWeights)
            predicted = newTree.predict(X)
            epsilon = max(weighted_error(y, predicted, instanceWeights), 1e-12)
            beta = 0.5 * (np.log((1 - epsilon) / epsilon) + np.log(numClasses - 1))
            direction = np.where(predicted == y, 1, -1)
            instanceWeights = normalize(instanceWeights * np.exp(-beta * direction))
            self.treeList.append(newTree)
            self.betaList.append(beta)

    def predict(self, X):
        classVotes = np.zeros((len(self.classLabels), len(X)))
        for t in range(len(self.treeList)):
            predicted = self.treeList[t].predict(X)
            for k in range(len(self.classLabels)):
                classVotes[k] += self.betaList[t] * (predicted == self.classLabels[k])
        return self.classLabels[np.argmax(classVotes, axis=0)]
